/**
 * The runtime's own timers, which are kept out of the journal.
 *
 * The runtime learns that a stream's lock was released by polling it many times a second, which is its only
 * use of `setInterval`. On virtual time, one open stream would turn a week's sleep into millions of timers,
 * and hide a run that is stuck. So its polls run after each step and each write instead.
 */
import type { Engine } from "../../../engine/index.js";
import type { Timer } from "../../../ports/clock.js";
import { CallbackTimer } from "../../clock/callback-timer.js";

const SOURCE = "workflow runtime";

const pollsOf = new WeakMap<Engine, Map<Poll, () => void>>();

class Poll extends CallbackTimer {
  protected override wait(fire: () => void): void {
    pollsOf.set(this.engine, (pollsOf.get(this.engine) ?? new Map<Poll, () => void>()).set(this, fire));
  }

  protected override cancel(): void {
    pollsOf.get(this.engine)?.delete(this);
  }
}

/** Runs the runtime's polls, once the code that is running now has come to rest. */
export function pollSoon(engine: Engine): void {
  const polls = pollsOf.get(engine);
  if (polls?.size) void engine.time.turns.next().then(() => polls.forEach((fire) => fire()));
}

export function startTimer(engine: Engine, callback: () => void, ms: number, repeats: boolean): Timer {
  return new (repeats ? Poll : CallbackTimer)(engine, SOURCE, callback, ms).refresh();
}
