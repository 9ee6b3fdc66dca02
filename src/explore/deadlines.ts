import type { Timer } from "../engine/index.js";
import type { Run } from "./run.js";

/** With more timers than this they are read only now and then, so that the cost of a call stays level. */
const TIMERS_READ_FOR_A_CALL = 100;

/** What a timer has in common with its counterpart in another run. */
const kindOf = ({ source, ms }: Timer): string => `${source}(${ms})`;

/** Calls `onFire` with each timer that is about to fire. */
function watchFirings(run: Run, onFire: (timer: Timer) => void): void {
  run.onMove = (next) => {
    const timer = run.engine.time.timers.first();
    if (timer?.due === next) onFire(timer);
  };
}

/**
 * The timeouts that a clean run beat: timers that were pending when a call was answered, and never fired.
 * A run that added latency makes time out shows no race, so it must not be reported as one.
 */
export class Deadlines {
  readonly #beaten = new Map<Timer, { calls: number; spareMs: number }>();
  readonly #fired = new Set<string>();

  /** Learns from `clean` as it runs. */
  learn(clean: Run): void {
    const { time } = clean.engine;
    let answers = 0;
    clean.program.onAnswer = () => {
      if (++answers * TIMERS_READ_FOR_A_CALL < time.timers.size) return;
      for (const timer of time.timers.sorted()) {
        if (timer.source === "clock.setInterval") continue;
        const calls = (this.#beaten.get(timer)?.calls ?? 0) + answers;
        this.#beaten.set(timer, { calls, spareMs: timer.due - time.elapsed });
      }
      answers = 0;
    };
    watchFirings(clean, (timer) => {
      this.#beaten.delete(timer);
      this.#fired.add(kindOf(timer));
    });
  }

  /** The latency, up to `most`, that every call can take with no timeout firing. */
  safeLatency(clean: Run, most: number): number {
    for (const { calls, spareMs } of this.#beaten.values()) most = Math.min(most, spareMs / (calls + 1));
    for (const { entry } of clean.program.calls) {
      const ownLimit = entry.owner.port.traits.deadline?.(entry)?.ms ?? Infinity;
      if (ownLimit > entry.duration) most = Math.min(most, (ownLimit - entry.duration) / 2);
    }
    return Math.max(most, 0.01);
  }

  /** Gives a function that sets a run to become void if one of the timeouts fires in it. */
  guard(): (run: Run) => void {
    const kinds = new Set([...this.#beaten.keys()].map(kindOf));
    return (run) =>
      watchFirings(run, (timer) => {
        const kind = kindOf(timer);
        // A call's own time limit has a timer only while the call is delayed.
        const isTimeout = kinds.has(kind) || timer.source.endsWith("'s timeout");
        run.isVoid ||= isTimeout && !this.#fired.has(kind);
      });
  }
}
