import type { Engine, Entry } from "../engine/index.js";
import type { ActCall, Program } from "./program.js";

/** Asked whenever all is idle, with the elapsed time of the next timer. Says whether the wait is over. */
export type Watch = (next: number, hasRealTimer: boolean) => boolean;

/** While other timers keep time moving, a hang is declared only after both of these have gone by. */
const HANG_MS = 3_600_000;
const HANG_TIMERS = 5_000;

/** How long calls that outlive the act are given to land. */
const DRAIN_MS = 60_000;

/** How many timers the retries of such calls may make. */
const RETRY_TIMERS = 100;

/** How many of the timers that an act leaves are fired. */
const LEFT_TIMERS = 1_000;

/**
 * Says when an unanswered call has stopped the act for good: at once if no timer is left, or after a
 * long while if a heartbeat goes on. A timer that was pending when the call hung is always waited for.
 */
export function watchForHang({ time }: Engine, program: Program): Watch {
  let watched: ActCall | undefined;
  let lastMoment = 0;
  let lastTimer = 0;
  return (next, hasRealTimer) => {
    const { hung } = program;
    if (!hung) return false;
    if (next === Infinity) return !hasRealTimer;
    if (hung !== watched) {
      watched = hung;
      const latest = time.timers.sorted().findLast(({ due }) => due < Infinity);
      lastMoment = Math.max(time.elapsed + HANG_MS, latest?.due ?? 0);
      lastTimer = time.timersMade + HANG_TIMERS;
    }
    return next > lastMoment && time.timersMade > lastTimer;
  };
}

/** Whether a failed answer has led to a timer that is due by `until`, so that it may be retried and escape later. */
function mayRetry({ time }: Engine, { failingFrom }: Program, until: number): boolean {
  if (failingFrom === undefined || time.timersMade > failingFrom + RETRY_TIMERS) return false;
  return time.timers.sorted().some(({ id, due, repeats }) => id >= failingFrom && due <= until && !repeats);
}

/**
 * Says when the calls from `first` on have landed, or never will. With `withSleeps`, code that is asleep
 * counts too: after `Promise.all` rejects, its other branches still have their clean-up to do.
 */
export function watchForDrain(engine: Engine, program: Program, first: number, withSleeps: boolean): Watch {
  const lastMoment = engine.time.elapsed + DRAIN_MS;
  const isWaitedFor = (call: Entry): boolean =>
    call.index >= first &&
    !call.outcome &&
    (withSleeps || !call.owner.port.traits.isBackground) &&
    call !== program.hung?.entry;
  let at = 0;
  return (next) => {
    const { calls } = engine;
    while (at < calls.length && !isWaitedFor(calls[at]!)) at++;
    return (at >= calls.length || next > lastMoment) && !mayRetry(engine, program, lastMoment + HANG_MS);
  };
}

/** Says when no timer is left, or a heartbeat has gone on for long enough: to `until`, or else for many timers. */
export function watchForTimers(until: number | undefined): Watch {
  let fired = 0;
  return (next, hasRealTimer) => {
    if (next === Infinity) return !hasRealTimer;
    return until === undefined ? ++fired > LEFT_TIMERS : next > until;
  };
}
