/**
 * The runtime's own timers, which are kept out of the journal.
 *
 * The runtime learns that a stream's lock was released by polling it many times a second, which is its only
 * use of `setInterval`. On virtual time, one open stream would turn a week's sleep into millions of timers,
 * and hide a run that is stuck. So its polls run after each step and each write instead.
 */
import { setImmediate } from "node:timers";
import { type Engine, queueImmediates } from "../../../engine/index.js";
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

/** A fan-out of n steps starts n² ticks at once, and Node need not hold an immediate for each. */
const TICKS_IN_A_ROUND = 1000;

/** The ticks that wait for a round. An engine has a list only while its rounds go on. */
const ticksOf = new WeakMap<Engine, Tick[]>();

/**
 * `setTimeout(fn, 0)`, by which a replay polls for the end of its own immediates. The bridge's would fire dozens
 * of times between two of those, and so take virtual time in a long run. This one waits for the event loop to go round.
 */
class Tick extends CallbackTimer {
  fire: (() => void) | undefined;

  protected override wait(fire: () => void): void {
    this.fire = fire;
    if (!ticksOf.has(this.engine)) {
      ticksOf.set(this.engine, []);
      setImmediate(fireTicks, this.engine, [], 0);
    }
    ticksOf.get(this.engine)!.push(this);
  }

  protected override cancel(): void {
    this.fire = undefined;
  }
}

/** One round, with a turn for each tick. The immediate of the next round holds the clock until they have fired. */
function fireTicks(engine: Engine, due: readonly Tick[], at: number): void {
  if (at === due.length) [due, at] = [ticksOf.get(engine)!.splice(0), 0];
  const count = Math.min(due.length - at, TICKS_IN_A_ROUND);
  if (count === 0) return void ticksOf.delete(engine);
  queueImmediates(() => due[at++]!.fire?.(), count);
  setImmediate(fireTicks, engine, due, at + count);
}

/** Runs the runtime's polls, once the code that is running now has come to rest. */
export function pollSoon(engine: Engine): void {
  const polls = pollsOf.get(engine);
  if (polls?.size) void engine.time.turns.next().then(() => polls.forEach((fire) => fire()));
}

export function startTimer(engine: Engine, callback: () => void, ms: number, repeats: boolean): Timer {
  const Kind = repeats ? Poll : ms < 1 ? Tick : CallbackTimer;
  return new Kind(engine, SOURCE, callback, ms).refresh();
}
