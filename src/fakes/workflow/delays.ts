import { types } from "node:util";
import type { Call, VirtualTime } from "../../engine/index.js";
import type { RetryableStepError, WorkflowDuration } from "../../ports/workflow.js";
import { sdk } from "./sdk.js";

/** Marks an error whose `retryAfter` is on the virtual clock; the value is the delay that was asked for. */
const ASKED = Symbol.for("stillport.retryAfter");
const DEFAULT_RETRY = 1000;
const DAY = 86_400_000;

/** Milliseconds from `now` to the end of a duration. One that the SDK refuses throws the SDK's error. */
export function toMilliseconds(duration: WorkflowDuration, now: number): number {
  const { RetryableError, ms } = sdk();
  // The constructor is the SDK's one public way to check a duration. It would read undefined as its default.
  const { retryAfter } = new RetryableError("", { retryAfter: duration ?? (null as never) });
  if (typeof duration === "number") return duration;
  return (typeof duration === "string" ? new Date(now + ms(duration)) : retryAfter).getTime() - now;
}

/** The SDK's RetryableError, with its `retryAfter` on the virtual clock. */
export function retryableError(
  message: string,
  now: number,
  retryAfter: WorkflowDuration = DEFAULT_RETRY,
): RetryableStepError {
  const asked = toMilliseconds(retryAfter, now);
  return withRetryDelay(new (sdk().RetryableError)(message, { retryAfter: new Date(now + asked) }), asked);
}

/** Notes on `error` the delay that was asked for, out of sight of equality checks and printers. */
export function withRetryDelay<T extends Error>(error: T, asked: number | undefined): T {
  return Object.defineProperty(error, ASKED, { value: asked });
}

/**
 * The exact milliseconds that a fake's `retryableError` was asked for, before the runtime's rounding.
 * Undefined for any other value.
 */
export function retryDelayOf(error: unknown): number | undefined {
  return (error as { [ASKED]?: number } | null | undefined)?.[ASKED];
}

/**
 * The milliseconds until `due` on the real clock, if that is where it was read. Without the bridge, code
 * makes a date from `Date.now()` or from `clock.now()`. Nearness tells the two apart, provided that the
 * clocks are not close together.
 */
function onRealClock(due: Date, virtual: number): number | undefined {
  // oxlint-disable-next-line no-restricted-properties -- this is the clock that the code may have read
  const real = Date.now();
  return Math.abs(+due - real) < Math.abs(+due - virtual) ? +due - real : undefined;
}

/** The milliseconds that a journaled `workflow.sleep` waits. It throws for a duration that the SDK refuses. */
export function sleepDelayOf({ args, startedAt }: Pick<Call, "args" | "startedAt">): number {
  const [duration] = args as [WorkflowDuration];
  const ms = Math.trunc(toMilliseconds(duration, Math.floor(startedAt)));
  const real = types.isDate(duration) ? onRealClock(duration, startedAt) : undefined;
  // A date that is still to come on the virtual clock is taken at its word, unless it is within a day of the real time.
  const isReal = real !== undefined && real > -1000 && (ms < -DAY || (ms > DAY + real && real < DAY));
  return Math.max(0, isReal ? Math.ceil(real / 1000) * 1000 : ms);
}

/** The milliseconds until an error's `retryAfter`. The SDK's own constructor reads the real clock, unless it is given a Date. */
function untilRetry(error: RetryableStepError, time: VirtualTime): number {
  const virtual = +error.retryAfter - Math.floor(time.now);
  if (retryDelayOf(error) !== undefined) return virtual;
  // oxlint-disable-next-line no-restricted-properties -- the SDK's constructor read this clock
  const real = Date.now();
  const areApart = Math.abs(time.now - time.elapsed - real) > DAY;
  return areApart ? (onRealClock(error.retryAfter, time.now) ?? virtual) : +error.retryAfter - real;
}

/** How long the runtime waits to retry a step that threw `error`: whole seconds, and at least one. */
export function retryWait(error: unknown, time: VirtualTime): number {
  // An error of another library may share the name, and have no date.
  if (!sdk().RetryableError.is(error) || !(error.retryAfter instanceof Date)) return DEFAULT_RETRY;
  const seconds = Math.ceil(untilRetry(error, time) / 1000);
  return seconds > 1 ? seconds * 1000 : DEFAULT_RETRY;
}
