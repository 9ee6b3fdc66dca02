import { count, duration } from "../text/words.js";
import type { TimeLimits } from "./limits.js";
import { realNow, startRealTimer } from "./own-timers.js";
import type { Activity } from "./real-work.js";
import type { Turns } from "./turns.js";

const QUIET_POLL_MS = 50;
const IMMEDIATES_IN_A_ROW = 200_000;

/**
 * Waits in real time when virtual time cannot move, and decides when to stop waiting.
 * It adds up its own polls, and counts a late one for little, so a blocked event loop does not count.
 */
export class StallDetector {
  readonly #limits: Required<TimeLimits>;
  readonly #turns: Turns;
  #cancelPoll: (() => void) | undefined;
  #turnsUsed = 0;
  #waitedMs = 0;
  #quietMs = 0;
  #silentMs = 0;
  #signs = "";
  #immediates = 0;

  constructor(limits: Required<TimeLimits>, turns: Turns) {
    this.#limits = limits;
    this.#turns = turns;
  }

  /** How long it has waited for the same things, with no sign from them. */
  get silentMs(): number {
    return this.#silentMs;
  }

  reset(): void {
    this.#cancelPoll?.();
    this.#cancelPoll = undefined;
    this.#waitedMs = this.#quietMs = this.#silentMs = this.#immediates = 0;
  }

  /** Arranges another turn, or gives the reason to give up. `isExpecting` says that something is to come which needs no polling. */
  wait(busy: readonly Activity[], isExpecting: boolean): string | undefined {
    if (this.#turnsUsed !== this.#turns.used) this.reset();
    this.#turnsUsed = this.#turns.used;
    const signs = busy.map(({ name, events }) => `${name} ${events}`).join();
    if (signs !== this.#signs) [this.#signs, this.#silentMs] = [signs, 0];
    if (busy.some(({ name }) => name === "setImmediate")) return this.#waitForImmediates();
    const { stuckMs, realWorkMs } = this.#limits;
    if (this.#waitedMs >= realWorkMs) {
      const what = [...new Set(busy.map(({ name }) => name))].join(", ") || "a hold";
      return (
        `The clock gave up after waiting ${duration(realWorkMs)} of real time for real work (${what}). ` +
        "Work under clock.holdFor or { real: true } must not itself wait for the fake clock. If it is only slow, raise `limits.realWorkMs`."
      );
    }
    if (isExpecting || busy.length > 0) this.#quietMs = 0;
    if (this.#quietMs >= stuckMs) {
      return (
        `clock.run is stuck: its function has not settled, no timer is due, and nothing has happened for ${duration(stuckMs)} of real time. ` +
        "Settle the promise that it waits for, or release the held call. If it waits for real work, wrap that in clock.holdFor(promise)."
      );
    }
    this.#poll(busy.length > 0 ? 1 : Math.min(QUIET_POLL_MS, stuckMs));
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

  /** A poll for work that has just begun takes the place of a slower one. */
  #poll(ms: number): void {
    if (this.#cancelPoll && ms > 1) return;
    this.#cancelPoll?.();
    const start = realNow();
    this.#cancelPoll = startRealTimer(() => {
      const passed = Math.min(Math.max(realNow() - start, ms), ms + QUIET_POLL_MS);
      this.#cancelPoll = undefined;
      this.#waitedMs += passed;
      this.#quietMs += passed;
      this.#silentMs += passed;
      this.#turns.wake();
    }, ms);
  }
}
