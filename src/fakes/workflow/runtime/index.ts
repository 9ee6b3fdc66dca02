/**
 * The SDK's own runtime, on a World in memory for each test. The Vite plugin imports this file into code
 * that uses the SDK, and nothing else does. Importing it sets the runtime up.
 */
import * as original from "workflow";
import * as api from "workflow/api";
import { setWorld } from "workflow/runtime";
import type { Workflow } from "../../../ports/workflow.js";
import { realStep } from "../sdk.js";
import { keepRunningStepsIn, warmUp } from "./internals.js";
import { adaptRun } from "./run-class.js";
import { asRuntime, currentEngine } from "./scope.js";
import { journalSteps } from "./steps.js";
import { worldApi } from "./world-api.js";
import { currentWorld } from "./world.js";

export { registerWorkflows } from "./delivery.js";
export { start } from "./start.js";

/** Outside a step, the test's fake answers, so that a step can be called directly. */
function metadataSource(): Pick<Workflow, "getStepMetadata" | "getWorkflowMetadata"> {
  const ports = realStep() ? undefined : (currentEngine()?.ports as { workflow: Workflow } | undefined);
  return ports?.workflow ?? original;
}

export const getStepMetadata: Workflow["getStepMetadata"] = () => metadataSource().getStepMetadata();
export const getWorkflowMetadata: Workflow["getWorkflowMetadata"] = () =>
  metadataSource().getWorkflowMetadata();

// These start timers and draw ids, which are the runtime's and not the test's.
export const getWritable: typeof original.getWritable = (options) =>
  asRuntime(() => original.getWritable(options));
export const getHookByToken: typeof api.getHookByToken = (token) =>
  asRuntime(() => api.getHookByToken(token));
export const resumeWebhook: typeof api.resumeWebhook = (...args) =>
  asRuntime(() => api.resumeWebhook(...args));
export const resumeHook: typeof api.resumeHook = (...args) => asRuntime(() => api.resumeHook(...args));
export const defineHook = (...args: Parameters<typeof original.defineHook>): object => {
  const hook = original.defineHook(...args);
  return {
    ...hook,
    resume: (token: string, payload: unknown) => asRuntime(() => hook.resume(token, payload)),
  };
};

/** Gives a package's own exports the ids that the compiler gave to its copy of them. */
export function copyIds(copy: Record<string, object>, packaged: Record<string, object>): void {
  for (const [name, compiled] of Object.entries(copy)) {
    const target = packaged[name];
    if (typeof target !== "function") continue;
    for (const id of ["classId", "stepId", "workflowId"]) {
      const descriptor = Object.getOwnPropertyDescriptor(compiled, id);
      if (descriptor && !Object.hasOwn(target, id)) Object.defineProperty(target, id, descriptor);
    }
    if (target === api.Run) adaptRun(compiled as typeof api.Run);
  }
}

setWorld(worldApi as unknown as Parameters<typeof setWorld>[0]);
keepRunningStepsIn(() => currentWorld().queue.runningSteps);
adaptRun(api.Run);
journalSteps();
await warmUp();
