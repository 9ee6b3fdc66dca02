type Unit =
  | `${"millisecond" | "msec" | "second" | "sec" | "minute" | "min" | "hour" | "hr" | "day" | "week" | "year" | "yr"}${"" | "s"}`
  | "ms"
  | "s"
  | "m"
  | "h"
  | "d"
  | "w"
  | "y";

/** A wait: milliseconds, words such as `"30s"` or `"2 days"`, or the Date at which it ends. */
export type WorkflowDuration =
  | number
  | Date
  | `${number}`
  | `${number}${"" | " "}${Unit | Uppercase<Unit> | Capitalize<Unit>}`;

/** What the runtime knows of the step that is running. */
export interface StepMetadata {
  stepName: string;
  /** The same on every attempt, so it serves as an idempotency key. */
  stepId: string;
  /** When the first attempt started. */
  stepStartedAt: Date;
  /** From 1. */
  attempt: number;
}

/** What the runtime knows of the workflow run. */
export interface WorkflowMetadata {
  workflowName: string;
  workflowRunId: string;
  workflowStartedAt: Date;
  /** Where the workflow can be triggered. */
  url: string;
  /** Version 4 of the SDK has none. */
  features?: {
    /** Whether the run's arguments and results are encrypted at rest. */
    encryption: boolean;
  };
}

/** An instance of the SDK's `RetryableError`. */
export interface RetryableStepError extends Error {
  /** When the step may run again. */
  retryAfter: Date;
}

/** An instance of the SDK's `FatalError`. */
export interface FatalStepError extends Error {
  fatal: boolean;
}

/** The Workflow SDK (the `workflow` package), as steps and workflow functions use it. */
export interface Workflow {
  /** Works in a step only. */
  getStepMetadata(): StepMetadata;
  /** Works in a step or a workflow function. */
  getWorkflowMetadata(): WorkflowMetadata;
  /** Suspends the run. Works in a workflow function only: in a step it rejects, and the step is not retried. */
  sleep(duration: WorkflowDuration): Promise<void>;
  /** The error for a step to throw so that it runs again, after `retryAfter` (default 1 s). */
  retryableError(
    message: string,
    options?: { retryAfter?: WorkflowDuration | undefined },
  ): RetryableStepError;
  /** The error for a step to throw so that it fails with no retry. */
  fatalError(message: string): FatalStepError;
}
