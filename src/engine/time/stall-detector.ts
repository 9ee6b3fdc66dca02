import type { TimeLimits } from "./limits.js";
import { hasOpenConnection, startRealTimer, type WorkName } from "./real-work.js";
import { count, duration } from "../text/words.js";
import type { Turns } from "./turns.js";

const QUIET_POLL_MS = 50;
const IMMEDIATES_IN_A_ROW = 200_000;

/**
 * Waits in real time when virtual time cannot move, and decides when to stop waiting.
 * It adds up its own polls and never reads the real clock, so a blocked event loop does not count.
 */
export class StallDetector {
  readonly #limits: Required<TimeLimits>;
  readonly #turns: Turns;
  #cancelPoll: (() => void) | undefined;
  #turnsUsed = 0;
  #waitedMs = 0;
  #quietMs = 0;
  #immediates = 0;

  constructor(limits: Required<TimeLimits>, turns: Turns) {
    this.#limits = limits;
    this.#turns = turns;
  }

  reset(): void {
    this.#cancelPoll?.();
    this.#cancelPoll = undefined;
    this.#waitedMs = this.#quietMs = this.#immediates = 0;
  }

  /** Arranges another turn, or gives the reason to give up. */
  wait(work: readonly WorkName[], isHeld: boolean): string | undefined {
    if (this.#turnsUsed !== this.#turns.used) this.reset();
    this.#turnsUsed = this.#turns.used;
    if (work.includes("setImmediate")) return this.#waitForImmediates();
    const { stuckMs, realWorkMs } = this.#limits;
    if (this.#waitedMs >= realWorkMs) {
      const what = [...work, ...(isHeld ? ["a hold"] : [])].join(", ") || "a connection or child process";
      return (
        `The clock gave up after waiting ${duration(realWorkMs)} of real time for real work (${what}). ` +
        "Work under clock.holdFor or { real: true } must not itself wait for the fake clock. If it is only slow, raise `limits.realWorkMs`."
      );
    }
    if (isHeld || work.length > 0 || hasOpenConnection()) this.#quietMs = 0;
    if (this.#quietMs >= stuckMs) {
      return (
        `clock.run is stuck: its function has not settled, no timer is due, and nothing has happened for ${duration(stuckMs)} of real time. ` +
        "Settle the promise that it waits for, or release the held call. If it waits for real work, wrap that in clock.holdFor(promise)."
      );
    }
    this.#poll(work.some((name) => name !== "real timer") ? 1 : Math.min(QUIET_POLL_MS, stuckMs));
    return undefined;
  }

  #waitForImmediates(): string | undefined {
    this.#quietMs = 0;
    if (++this.#immediates > IMMEDIATES_IN_A_ROW) {
      return (
        `The clock gave up: the code has called setImmediate ${count(IMMEDIATES_IN_A_ROW, "time")} without resting, so time can never move. ` +
        "Poll with clock.sleep(ms) instead."
      );
    }
    this.#turns.wake();
    return undefined;
  }

  #poll(ms: number): void {
    this.#cancelPoll ??= startRealTimer(() => {
      this.#cancelPoll = undefined;
      this.#waitedMs += ms;
      this.#quietMs += ms;
      this.#turns.wake();
    }, ms);
  }
}
