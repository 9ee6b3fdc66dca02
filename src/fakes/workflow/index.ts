import type { Engine } from "../../engine/engine.js";
import type { Workflow } from "../../ports/workflow.js";

export interface FakeWorkflow extends Workflow {}

export function createFakeWorkflow(engine: Engine): FakeWorkflow {
  return engine.fake("workflow", {}, () => "deferred", {}, {});
}
