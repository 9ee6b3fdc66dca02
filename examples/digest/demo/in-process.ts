import { AsyncLocalStorage } from "node:async_hooks";
import type { StepMetadata } from "stillport";
import { RetryableError } from "workflow";
import { MAX_RETRIES } from "../app/failures.js";
import type { Steps } from "../app/orchestration.js";
import { createSteps, type DigestPorts, mapSteps, type Settings } from "../app/steps.js";

/**
 * Runs the steps in this process and retries them as they ask, so that the demo needs no server.
 * Nothing here outlasts a restart: for that, server/ gives the same steps to the Workflow runtime.
 */
export function stepsInProcess(ports: DigestPorts, settings: Settings): Steps {
  const { clock, random } = ports;
  const running = new AsyncLocalStorage<StepMetadata>();
  const workflow = { ...ports.workflow, getStepMetadata: () => running.getStore()! };
  return mapSteps(
    createSteps({ ...ports, workflow }, settings),
    (stepName, step) =>
      async (...args: unknown[]) => {
        const metadata = { stepName, stepId: random.uuid(), stepStartedAt: new Date(clock.now()) };
        for (let attempt = 1; ; attempt++) {
          try {
            return await running.run({ ...metadata, attempt }, step, ...args);
          } catch (error) {
            if (!RetryableError.is(error) || attempt > MAX_RETRIES) throw error;
            await clock.sleep(error.retryAfter.getTime() - clock.now());
          }
        }
      },
  );
}
