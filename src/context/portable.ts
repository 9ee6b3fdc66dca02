/**
 * `stillport/context` for runtimes other than Node, such as an edge runtime or a workflow's sandbox.
 * It imports no Node module, so a port whose default adapter needs one must be wired.
 */
import type { Env, FileSystem, Random, Subprocess } from "../ports/index.js";
import { builtIn } from "./define.js";

export * from "./common.js";

export const env: Env = /* @__PURE__ */ builtIn("env");
export const fs: FileSystem = /* @__PURE__ */ builtIn("fs");
export const random: Random = /* @__PURE__ */ builtIn("random");
export const subprocess: Subprocess = /* @__PURE__ */ builtIn("subprocess");
