import type { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import { join } from "node:path";
import type {
  FatalStepError,
  RetryableStepError,
  StepMetadata,
  WorkflowDuration,
  WorkflowMetadata,
} from "../../ports/workflow.js";

/** The parts of the user's own copy of the Workflow SDK that the fake needs. */
export interface Sdk {
  readonly version: string;
  readonly major: 4 | 5;
  readonly FatalError: { new (message: string): FatalStepError; is(value: unknown): boolean };
  readonly RetryableError: {
    new (message: string, options?: { retryAfter?: WorkflowDuration | undefined }): RetryableStepError;
    is(value: unknown): value is RetryableStepError;
  };
  readonly SerializationError: new (message: string, options: { hint: string; cause: unknown }) => Error;
  /** The SDK's reader of durations such as "30s". */
  readonly ms: (words: string) => number;
  /** Loads a package or a file as the SDK's core would. */
  readonly require: NodeJS.Require;
}

/**
 * Loads the SDK's errors as the file `from` would get them from `workflow`, which itself takes a
 * second to load. Each package is resolved from the one that depends on it, as pnpm requires.
 */
export function loadSdkFrom(from: string): Sdk {
  let entry: string;
  try {
    entry = createRequire(from).resolve("workflow");
  } catch (cause) {
    throw new Error('The workflow port needs the "workflow" package. Install it: npm install workflow', {
      cause,
    });
  }
  const fromEntry = createRequire(entry);
  const { version } = fromEntry(join(entry, "../../package.json")) as { version: string };
  const major = Number.parseInt(version, 10);
  if (major !== 4 && major !== 5)
    throw new Error(
      `Stillport works with workflow 4 and 5, and ${version} is installed. Install one of those: npm install workflow@5`,
    );
  const require = createRequire(fromEntry.resolve("@workflow/core"));
  return { ...(require("@workflow/errors") as Sdk), version, major, ms: require("ms") as Sdk["ms"], require };
}

let loaded: Sdk | undefined;

/** The SDK, loaded on first use. */
export function sdk(): Sdk {
  return (loaded ??= loadSdkFrom(import.meta.url));
}

/** What the runtime knows of one attempt of a step. */
export interface StepContext {
  readonly stepMetadata: StepMetadata;
  readonly workflowMetadata: WorkflowMetadata;
}

/** Where the SDK's compiled code looks for the context of a step. */
const STEP_CONTEXT: unique symbol = Symbol.for("WORKFLOW_STEP_CONTEXT_STORAGE");

/** The attempt that the caller is in, if the real runtime is running it. It loads nothing. */
export function realStep(): StepContext | undefined {
  return (globalThis as { [STEP_CONTEXT]?: AsyncLocalStorage<StepContext> })[STEP_CONTEXT]?.getStore();
}
