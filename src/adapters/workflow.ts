// The SDK bundles this file into its sandbox, so it may import nothing else, and only statically.
import { FatalError, getStepMetadata, getWorkflowMetadata, RetryableError, sleep } from "workflow";
import type { Workflow } from "../ports/workflow.js";

/** The Workflow SDK itself. It works inside `"use step"` and `"use workflow"` functions. */
export function createSdkWorkflow(): Workflow {
  return {
    getStepMetadata,
    getWorkflowMetadata,
    sleep,
    retryableError: (message, options) => new RetryableError(message, options),
    fatalError: (message) => new FatalError(message),
  };
}
