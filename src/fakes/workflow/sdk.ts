import { createRequire } from "node:module";
import type { FatalStepError, RetryableStepError, WorkflowDuration } from "../../ports/workflow.js";

/** The parts of the user's own copy of the Workflow SDK that the fake needs. */
export interface Sdk {
  readonly FatalError: { new (message: string): FatalStepError; is(value: unknown): boolean };
  readonly RetryableError: {
    new (message: string, options?: { retryAfter?: WorkflowDuration | undefined }): RetryableStepError;
    is(value: unknown): value is RetryableStepError;
  };
  readonly SerializationError: new (message: string, options: { hint: string; cause: unknown }) => Error;
  /** The SDK's reader of durations such as "30s". */
  readonly ms: (words: string) => number;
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
  const require = createRequire(createRequire(entry).resolve("@workflow/core"));
  return { ...(require("@workflow/errors") as Omit<Sdk, "ms">), ms: require("ms") as Sdk["ms"] };
}

let loaded: Sdk | undefined;

/** The SDK, loaded on first use. */
export function sdk(): Sdk {
  return (loaded ??= loadSdkFrom(import.meta.url));
}
