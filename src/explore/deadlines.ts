import type { Entry, Timer } from "../engine/index.js";
import type { Run } from "./run.js";

/** With more timers than this they are read only now and then, so that the cost of a call stays level. */
const TIMERS_READ_FOR_A_CALL = 100;

/** What a timer has in common with its counterpart in another run. */
const kindOf = ({ source, ms }: Timer): string => `${source}(${ms})`;

const ownLimitOf = (call: Entry): number => call.owner.port.traits.deadline?.(call)?.ms ?? Infinity;

const timedOut = ({ program }: Run): string[] =>
  // Virtual time is a sum of fractions, so a duration may fall just short of its limit.
  program.calls.filter(({ entry }) => entry.duration + 1e-6 >= ownLimitOf(entry)).map(({ label }) => label);

/**
 * The timeouts that a clean run beat: timers that were pending when a call was answered, and never fired.
 * A run that added latency makes time out shows no race, so it must not be reported as one.
 */
export class Deadlines {
  readonly #beaten = new Map<Timer, { calls: number; spareMs: number }>();
  readonly #fired = new Set<string>();
  /** The methods of calls that met their own time limit in the clean run. */
  #timedOut = new Set<string>();

  /** Learns from `clean` as it runs. */
  learn(clean: Run): void {
    const { time } = clean.engine;
    let answers = 0;
    clean.program.onAnswer = () => {
      if (++answers * TIMERS_READ_FOR_A_CALL < time.timers.size) return;
      for (const timer of time.timers.sorted()) {
        if (timer.repeats) continue;
        const calls = (this.#beaten.get(timer)?.calls ?? 0) + answers;
        this.#beaten.set(timer, { calls, spareMs: timer.due - time.elapsed });
      }
      answers = 0;
    };
    clean.onFiring = (timer) => {
      this.#beaten.delete(timer);
      this.#fired.add(kindOf(timer));
    };
  }

  /** The latency, up to `most`, that every call can take with no timeout firing. */
  safeLatency(clean: Run, most: number): number {
    this.#timedOut = new Set(timedOut(clean));
    for (const { calls, spareMs } of this.#beaten.values()) most = Math.min(most, spareMs / (calls + 1));
    for (const { entry } of clean.program.calls) {
      const ownLimit = ownLimitOf(entry);
      if (ownLimit > entry.duration) most = Math.min(most, (ownLimit - entry.duration) / 2);
    }
    return Math.max(most, 0.01);
  }

  /** Sets `run` to become void if one of the timeouts fires in it. */
  guard(run: Run): void {
    const kinds = new Set([...this.#beaten.keys()].map(kindOf));
    // Named, because a function that is assigned where it is written keeps the run until a full collection.
    const voidIfBeaten = (timer: Timer): boolean =>
      (run.isVoid ||= kinds.has(kindOf(timer)) && !this.#fired.has(kindOf(timer)));
    run.onFiring = voidIfBeaten;
  }

  /** Whether a call of `run` met its own time limit, as it had not in the clean run. */
  hasTimedOut(run: Run): boolean {
    return timedOut(run).some((label) => !this.#timedOut.has(label));
  }
}
