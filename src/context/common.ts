/** What `stillport/context` has alike on every runtime. */
import { createSystemClock } from "../adapters/clock.js";
import { createNodeHttp } from "../adapters/http.js";
import { createConsoleLogger } from "../adapters/logger.js";
import type { Ai, Clock, Email, Http, Logger, Workflow } from "../ports/index.js";
import { builtIn } from "./define.js";

export { definePort, realOf } from "./define.js";
export { wirePorts, withPorts } from "./wire.js";

/** Language models: what `wirePorts` was given, or the test's fake. */
export const ai: Ai = /* @__PURE__ */ builtIn("ai");
/** Time: the system's, or the test's virtual clock. */
export const clock: Clock = /* @__PURE__ */ builtIn("clock", createSystemClock);
/** Outgoing mail: what `wirePorts` was given, or the test's fake. */
export const email: Email = /* @__PURE__ */ builtIn("email");
/** HTTP: the platform's `fetch`, or the test's routes. */
export const http: Http = /* @__PURE__ */ builtIn("http", createNodeHttp);
/** A log: the console, or the test's fake. */
export const logger: Logger = /* @__PURE__ */ builtIn("logger", createConsoleLogger);
/** The Workflow SDK: what `wirePorts` was given, or the test's fake. */
export const workflow: Workflow = /* @__PURE__ */ builtIn("workflow");
