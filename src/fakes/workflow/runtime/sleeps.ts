/** Makes each sleep of a compiled workflow a `workflow.sleep` call in the journal of the test that runs it. */
import { type Engine, methodOf } from "../../../engine/index.js";
import type { Workflow } from "../../../ports/workflow.js";
import { asUser } from "./scope.js";

/** Begins the call, and gives the way to end it. The runtime does the waiting, so the call only tells of it. */
export function journalSleep(engine: Engine, until: Date): () => void {
  const sleep = methodOf((engine.ports as { workflow: Workflow }).workflow.sleep)!;
  const args = [Math.max(0, +until - Date.now())];
  let wake!: () => void;
  const woken = new Promise<void>((resolve) => (wake = resolve));
  asUser(async () => sleep.call(args, args, () => woken)).catch(() => {});
  return wake;
}
