export type { FakeWorkflow, StepOptions } from "./index.js";
export type { OpenHook } from "./open-hooks.js";
