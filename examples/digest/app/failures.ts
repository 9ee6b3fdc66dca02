import type { Ports } from "stillport";

/** The Workflow SDK's default: a step has four attempts. */
export const MAX_RETRIES = 3;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 15 * 60_000;

/** A failure that waiting will not mend. Any other error is taken to be transient. */
export class PermanentError extends Error {
  override readonly name = "PermanentError";
}

/** A service that asks to be tried later. */
export class BusyError extends Error {
  override readonly name = "BusyError";
  /** The `Retry-After` header: seconds or a date. */
  readonly retryAfter: string | undefined;

  constructor(message: string, retryAfter?: string) {
    super(message);
    this.retryAfter = retryAfter;
  }
}

/** Doubles with each attempt, and is never sooner than the service asked, up to a quarter of an hour. */
export function backoffMs(attempt: number, retryAfter = "", now = 0): number {
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  return Math.min(Math.max(FIRST_BACKOFF_MS * 2 ** (attempt - 1), asked || 0), LONGEST_BACKOFF_MS);
}

/** An error's message, and its cause's: "fetch failed" says little alone. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}

/**
 * Runs one attempt of a step, and tells the runtime what to do about a failure. Only words cross to the
 * runtime, because it cannot serialize every error that a driver throws.
 */
export async function withBackoff<Value>(
  { clock, logger, workflow }: Pick<Ports, "clock" | "logger" | "workflow">,
  work: () => Promise<Value>,
): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    const { attempt } = workflow.getStepMetadata();
    const message = describe(error);
    logger.warn("Attempt %d failed: %s", attempt, message);
    if (error instanceof PermanentError) throw workflow.fatalError(message);
    const asked = error instanceof BusyError ? error.retryAfter : undefined;
    throw workflow.retryableError(message, { retryAfter: backoffMs(attempt, asked, clock.now()) });
  }
}
