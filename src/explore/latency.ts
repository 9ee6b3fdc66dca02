import {
  delayGate,
  type Entry,
  type Proceed,
  queueImmediates,
  startRealTimer,
  type Timer,
  type VirtualTime,
} from "../engine/index.js";
import type { Delay, Overlap } from "./plan.js";

const POLL_MS = 2;
/** After this much real time with nothing moving, a statement is taken to wait for a lock. */
const BLOCKED_MS = { byTransaction: 8, otherwise: 100 };

/** The latency that one run adds to its calls. */
export class Latency {
  /** Readings of the clock leave it out. */
  isHidden = false;
  readonly #time: VirtualTime;
  readonly #timers = new Set<Timer>();
  /** The wait of a call that is to overlap the next one. */
  #waiting: { readonly timer: Timer; readonly over: Promise<unknown> } | undefined;
  /** The real calls that seem to wait for a lock. */
  #blocked: readonly { readonly callbacks: number }[] = [];
  #stopPolling: (() => void) | undefined;

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  /** Delays a call before its effect, after it, or both. */
  delay(call: Entry, { before, after }: Delay, effect: Proceed): unknown {
    const late: Proceed = after > 0 ? () => this.#wait(call, after, true, effect) : effect;
    return before > 0 ? this.#wait(call, before, false, late) : late();
  }

  /**
   * Starts a call together with the next one that is to overlap. No delay can do that: a real call holds
   * the clock, and so has always ended before a delayed one starts.
   */
  async overlap(call: Entry, step: Overlap, effect: Proceed): Promise<unknown> {
    const other = this.#waiting;
    if (other && this.#timers.has(other.timer)) {
      this.#end(other.timer);
      // Both go on from the same promise, so that only their lags set them apart.
      await other.over.catch(() => {});
    } else {
      let timer!: Timer;
      const over = this.#wait(
        call,
        step.wait,
        false,
        () => {},
        (own) => (timer = own),
      );
      this.#waiting = { timer, over };
      await over.then();
    }
    if (step.unit === "turns") await this.#time.holdFor("an overlap", turns(step.lag));
    else for (let tick = 0; tick < step.lag; tick++) await undefined;
    return effect();
  }

  /** Call just before time moves to `timer`. A heartbeat during a delay is part of that delay. */
  beforeFiring(timer: Timer): void {
    const isLatency = this.#timers.has(timer) || (timer.repeats && this.#timers.size > 0);
    if (this.isHidden && isLatency) this.#time.hide(timer.due - this.#time.elapsed);
  }

  stop(): void {
    this.#stopPolling?.();
  }

  async #wait(
    call: Entry,
    ms: number,
    isAfter: boolean,
    effect: Proceed,
    onTimer?: (timer: Timer) => void,
  ): Promise<unknown> {
    let own: Timer | undefined;
    const gate = delayGate(ms, isAfter, (timer) => {
      this.#timers.add((own = timer));
      onTimer?.(timer);
      if (this.#blocked.some((hold) => this.#isHolding(hold))) this.#end(timer);
      else if (!this.#stopPolling) this.#poll(0);
    });
    const forget = (): unknown => own && this.#timers.delete(own);
    try {
      return await gate.pass(() => (forget(), effect()), call, []);
    } finally {
      forget();
    }
  }

  #end(timer: Timer): void {
    this.#timers.delete(timer);
    this.#time.timers.remove(timer);
    timer.fire();
  }

  #isHolding(hold: { readonly callbacks: number }): boolean {
    return hold.callbacks === 0 && this.#time.holds.has(hold as never);
  }

  /**
   * A statement that waits for a lock holds the clock, while the lock's owner may be waiting for a delay.
   * Then the delays end early, which only gives another schedule that could really happen.
   */
  #poll(stillMs: number): void {
    const time = this.#time;
    const { used } = time.turns;
    this.#stopPolling = startRealTimer(() => {
      const holds = [...time.holds];
      const limit = BLOCKED_MS[holds.some(({ callbacks }) => callbacks > 0) ? "byTransaction" : "otherwise"];
      if (time.turns.used !== used) return this.#poll(0);
      if (stillMs < limit) return this.#poll(stillMs + POLL_MS);
      this.#blocked = holds.filter((hold) => this.#isHolding(hold));
      for (const timer of [...this.#timers].sort((a, b) => a.due - b.due)) this.#end(timer);
      this.#poll(0);
    }, POLL_MS);
  }
}

/** Resolves after so many trips round the event loop, in which sockets are read. */
async function turns(count: number): Promise<void> {
  for (let turn = 0; turn < count; turn++) await new Promise<void>((resolve) => queueImmediates(resolve, 1));
}
