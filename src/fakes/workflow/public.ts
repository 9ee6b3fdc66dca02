export type { FakeWorkflow } from "./index.js";
