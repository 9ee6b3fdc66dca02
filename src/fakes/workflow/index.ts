import type { Engine, PortTraits } from "../../engine/index.js";
import type { StepMetadata, Workflow, WorkflowMetadata } from "../../ports/workflow.js";
import { loadZod } from "../load.js";
import { retryableError, sleepDelayOf } from "./delays.js";
import { checked } from "./metadata.js";
import { sdk } from "./sdk.js";
import { Run } from "./step.js";

const DEFAULT_MAX_RETRIES = 3;

/** How a step is run. */
export interface StepOptions {
  /** How many times it is run again after its first attempt. Default: the function's own `maxRetries`, or 3. */
  readonly maxRetries?: number | undefined;
}

/** One workflow run, with no runtime: metadata that a test can set, and sleeps and retries on the virtual clock. */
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
}

const TRAITS: PortTraits = {
  isBackground: true,
  keepsArguments: true,
  quiet: ["getStepMetadata", "getWorkflowMetadata"],
  showValue: () => "",
};

/** What the SDK's `sleep` rejects with in a step. The SDK does not export the class. */
class NotInWorkflowContextError extends Error {
  readonly fatal = true;
  override readonly name = "NotInWorkflowContextError";

  constructor() {
    super(
      "`sleep()` can only be called inside a workflow function\n╰▶ docs: https://workflow-sdk.dev/docs/api-reference/workflow/sleep",
    );
  }
}

function maxRetriesOf(fn: object, options: StepOptions | undefined): number {
  const own = (fn as StepOptions).maxRetries;
  if (options === undefined) return own ?? DEFAULT_MAX_RETRIES;
  const z = loadZod();
  const schema = z.strictObject({ maxRetries: z.int().min(0).or(z.literal(Infinity)).optional() });
  return checked("step", schema, options).maxRetries ?? own ?? DEFAULT_MAX_RETRIES;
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
    getStepMetadata: () => run().current ?? run().metadata.step,
    getWorkflowMetadata: () => run().metadata.workflow,
    async sleep(duration) {
      if (run().current) throw new NotInWorkflowContextError();
      await time.sleep("workflow.sleep", sleepDelayOf({ args: [duration], startedAt: time.now }));
    },
    retryableError: (message, options) => retryableError(message, Math.floor(time.now), options?.retryAfter),
    fatalError: (message) => new (sdk().FatalError)(message),
  };

  const controls: Omit<FakeWorkflow, keyof Workflow> = {
    setStep: (overrides) => run().metadata.setStep(overrides),
    setWorkflow: (overrides) => run().metadata.setWorkflow(overrides),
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
