export type { FakeWorkflow, StepOptions } from "./index.js";
