import { clock, logger } from "stillport/context";
import { getStepMetadata, RetryableError } from "workflow";

const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 15 * 60_000;

/**
 * The error by which a step asks to run again. The wait doubles with each attempt, and is never shorter than
 * a `Retry-After` header asked, in seconds or as a date, up to a quarter of an hour.
 */
export function tryLater(message: string, header = ""): RetryableError {
  const { attempt } = getStepMetadata();
  logger.warn("Attempt %d failed: %s", attempt, message);
  const asked = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - clock.now();
  const retryAfter = Math.min(
    Math.max(FIRST_BACKOFF_MS * 2 ** (attempt - 1), asked || 0),
    LONGEST_BACKOFF_MS,
  );
  return new RetryableError(message, { retryAfter });
}

/** An error's message, and its cause's: "fetch failed" says little alone. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}
