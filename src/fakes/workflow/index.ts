import type { Engine, PortTraits } from "../../engine/index.js";
import { checkFields, either, wholeNumberFrom } from "../../options/index.js";
import type { StepMetadata, Workflow, WorkflowMetadata } from "../../ports/workflow.js";
import { retryableError, sleepDelayOf } from "./delays.js";
import { type OpenHook, openHooksOf } from "./open-hooks.js";
import { realStep, sdk } from "./sdk.js";
import { stepProblemsOf } from "./step-problems.js";
import { Run } from "./step.js";

const DEFAULT_MAX_RETRIES = 3;

/** How a step is run. */
export interface StepOptions {
  /** How many times it is run again after its first attempt. Default: the function's own `maxRetries`, or 3. */
  readonly maxRetries?: number | undefined;
}

/** Metadata that a test can set, light steps and sleeps that need no compiler, and the hooks of real runs. */
export interface FakeWorkflow extends Workflow {
  /** Changes what `getStepMetadata()` gives to logic that is called directly. A `step` has its own metadata. */
  setStep(overrides: Partial<StepMetadata>): void;
  /** Changes what `getWorkflowMetadata()` gives, inside steps too. */
  setWorkflow(overrides: Partial<WorkflowMetadata>): void;
  /**
   * Gives `fn` back as a step, which runs as the runtime would run it: with retries on the virtual clock,
   * and with arguments, results and errors crossing by value. Each attempt is a call in the journal.
   */
  step<Args extends unknown[], Result>(
    name: string,
    fn: (...args: Args) => Result,
    options?: StepOptions,
  ): (...args: Args) => Promise<Awaited<Result>>;
  /** The hooks and webhooks that runs on the real runtime have open, oldest first. */
  openHooks(): OpenHook[];
  /** Gives the open hook with this token, or without one the oldest, once there is one and its run is idle. */
  waitForHook(token?: string): Promise<OpenHook>;
}

const TRAITS: PortTraits = {
  isBackground: true,
  keepsArguments: true,
  quiet: ["getStepMetadata", "getWorkflowMetadata"],
  showValue: () => "",
};

const NOT_IN_A_WORKFLOW = "`sleep()` can only be called inside a workflow function";

/** What the SDK's `sleep` rejects with in a step, on version 5. The SDK does not export the class. */
class NotInWorkflowContextError extends Error {
  readonly fatal = true;
  override readonly name = "NotInWorkflowContextError";

  constructor() {
    super(`${NOT_IN_A_WORKFLOW}\n╰▶ docs: https://workflow-sdk.dev/docs/api-reference/workflow/sleep`);
  }
}

function maxRetriesOf(fn: object, options: StepOptions = {}): number {
  const maxRetries = either(wholeNumberFrom(0), ["Infinity", (value) => value === Infinity]);
  checkFields("The options of workflow.step", options, { maxRetries });
  return options.maxRetries ?? (fn as StepOptions).maxRetries ?? DEFAULT_MAX_RETRIES;
}

export function createFakeWorkflow(engine: Engine): FakeWorkflow {
  const { time } = engine;
  let started: Run | undefined;
  function run(): Run {
    // Whichever method comes first gives the install hint.
    sdk();
    return (started ??= new Run(engine));
  }

  const effects: Workflow = {
    getStepMetadata: () => run().current ?? realStep()?.stepMetadata ?? run().metadata.step,
    getWorkflowMetadata: () => realStep()?.workflowMetadata ?? run().metadata.workflow,
    async sleep(duration) {
      if (run().current ?? realStep())
        throw sdk().major === 4 ? new Error(NOT_IN_A_WORKFLOW) : new NotInWorkflowContextError();
      await time.sleep("workflow.sleep", sleepDelayOf({ args: [duration], startedAt: time.now }));
    },
    retryableError: (message, options) => retryableError(message, Math.floor(time.now), options?.retryAfter),
    fatalError: (message) => new (sdk().FatalError)(message),
  };

  const controls: Omit<FakeWorkflow, keyof Workflow> = {
    setStep: (overrides) => run().metadata.setStep(overrides),
    setWorkflow: (overrides) => run().metadata.setWorkflow(overrides),
    openHooks: () => openHooksOf(engine).list(),
    waitForHook(token) {
      if (token !== undefined && typeof token !== "string")
        throw new TypeError("workflow.waitForHook takes the hook's token, or nothing for any hook.");
      // A run makes its hook as it starts its next steps, so those are still under way.
      return stepProblemsOf(engine)
        .unlessFailed(openHooksOf(engine).waitFor(token))
        .then((hook) => time.advance(0).then(() => hook));
    },
    step(name, fn, options) {
      if (typeof name !== "string" || name === "" || typeof fn !== "function")
        throw new TypeError(
          'workflow.step takes a name and a function, as in workflow.step("charge", charge).',
        );
      return run().step(name, fn as never, maxRetriesOf(fn, options)) as never;
    },
  };

  return engine.fake("workflow", effects, () => "prompt", TRAITS, controls);
}
