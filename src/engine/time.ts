import { captureStack } from "./call-site.js";
import type { Limits } from "./limits.js";
import { Patience } from "./patience.js";
import { hasOpenConnection, RealWork } from "./real-work.js";
import { count } from "./render.js";
import { type Timer, TimerQueue } from "./timer-queue.js";
import { Turns } from "./turns.js";

/** How many timers made outside `run` remember their call site. A stack costs more than a sleep. */
const ORIGINS_KEPT = 50;

/** A `run` or an `advance` that is under way. */
interface Driver {
  /** The elapsed time at which an `advance` ends; Infinity for a `run`. */
  readonly until: number;
  /** The value of `#rounds` at which it gives up. */
  readonly lastRound: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** What time needs from the rest of the engine. */
export interface TimeObserver {
  /** Time is about to move. */
  moving(): void;
  /** A timer was made, and nothing is moving time. */
  undriven(): void;
  /** Words for all that is pending, to follow the first line of an error. */
  pending(): string;
}

export interface SleepOptions {
  readonly signal?: AbortSignal | undefined;
  /** The error for an aborted sleep. By default, the signal's reason. */
  readonly abortError?: ((signal: AbortSignal) => unknown) | undefined;
}

/** Virtual time. It moves only under `run` or `advance`, one timer at a time, when the code is idle. */
export class VirtualTime {
  /** Milliseconds that have passed. */
  elapsed = 0;
  /** How many timers have been made. */
  timersMade = 0;
  /** Whether time has moved while a real connection was open. */
  passedConnection = false;
  /** Whether time has moved while the code was waiting on a real timer. */
  passedRealTimer = false;
  /**
   * Asked when all is idle, before time moves to the elapsed time `next` (Infinity for none) or waits for work that it cannot see.
   * If it gives true, it has set something going, and time stays still for that turn.
   */
  onIdle: ((next: number, hasRealTimer: boolean) => boolean) | undefined;
  readonly timers = new TimerQueue();
  /** The labels of the real work that time was told to wait for. */
  readonly holds = new Set<{ readonly label: string }>();
  readonly turns = new Turns(() => this.#step());
  readonly #work = new RealWork();
  readonly #observer: TimeObserver;
  readonly #patience: Patience;
  readonly #timerLimit: number;
  /** Soonest to end first. */
  #drivers: Driver[] = [];
  #wallAtStart: number;
  /** Kept, not computed, so that the calls of one instant share one boxed number. */
  #now: number;
  #originsLeft = ORIGINS_KEPT;
  #moves = 0;
  /** How many firings were followed by a new timer. */
  #rounds = 0;
  #hasFired = false;

  constructor(now: number, limits: Required<Limits>, observer: TimeObserver) {
    this.#wallAtStart = this.#now = now;
    this.#observer = observer;
    this.#timerLimit = limits.timers;
    this.#patience = new Patience(limits, this.turns);
  }

  /** The wall clock, in epoch milliseconds. */
  get now(): number {
    return this.#now;
  }

  set now(time: number) {
    this.#wallAtStart = time - this.elapsed;
    this.#now = time;
  }

  get isDriven(): boolean {
    return this.#drivers.length > 0;
  }

  /** Calls `fire` after `ms`. It must not throw, and runs in no particular async context. */
  schedule(source: string, ms: number, fire: () => void): Timer {
    if (this.#hasFired) this.#rounds++;
    this.#hasFired = false;
    const origin = this.#needsOrigin() ? captureStack({}) : undefined;
    const timer = { source, ms, fire, due: this.elapsed + ms, id: this.timersMade++, origin, index: -1 };
    this.timers.add(timer);
    if (this.isDriven) this.turns.wake();
    else this.#observer.undriven();
    return timer;
  }

  /** Waits `ms`. `source` names the wait in reports. */
  sleep(source: string, ms: number, options?: SleepOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      const signal = options?.signal;
      if (!signal) return void this.schedule(source, ms, resolve);
      const fail = (): void => reject(options.abortError ? options.abortError(signal) : signal.reason);
      if (signal.aborted) return fail();
      const onAbort = (): void => {
        this.timers.remove(timer);
        fail();
      };
      signal.addEventListener("abort", onAbort, { once: true });
      const timer = this.schedule(source, ms, () => {
        signal.removeEventListener("abort", onAbort);
        resolve();
      });
    });
  }

  /** Keeps time still until `work` settles. */
  async holdFor<T>(label: string, work: PromiseLike<T>): Promise<T> {
    const hold = { label };
    this.holds.add(hold);
    try {
      return await work;
    } finally {
      this.holds.delete(hold);
      this.turns.wake();
    }
  }

  /** Runs `fn`, and moves time to the next timer whenever all is idle, until `fn` settles. */
  run<T>(fn: () => T): Promise<Awaited<T>> {
    return new Promise((resolve, reject) => {
      const driver = this.#drive(Infinity, this.#timerLimit, () => {}, reject);
      void this.#work.scope(async () => {
        try {
          resolve(await fn());
        } catch (error) {
          reject(error);
        }
        this.#release(driver);
      });
    });
  }

  /** Moves time by `ms`, firing the timers on the way, and resolves when all is idle. */
  advance(ms: number): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#drive(this.elapsed + ms, this.#timerLimit * 10, resolve, reject);
    });
  }

  /** Ends every `run` and `advance`: with `error`, or without it by leaving them unsettled. */
  stop(error?: Error): void {
    for (const driver of this.#drivers) {
      this.#release(driver);
      if (error) driver.reject(error);
    }
  }

  #drive(until: number, rounds: number, resolve: () => void, reject: Driver["reject"]): Driver {
    const driver = { until, lastRound: this.#rounds + rounds, resolve, reject };
    if (!this.isDriven) this.#work.noteCaller();
    this.#drivers = [...this.#drivers, driver].sort((a, b) => a.until - b.until || 0);
    this.#patience.reset();
    this.turns.wake();
    return driver;
  }

  #release(driver: Driver): void {
    this.#drivers = this.#drivers.filter((other) => other !== driver);
    if (!this.isDriven) this.#patience.reset();
  }

  /** A timer's origin is reported if nobody moves time to it, or if it is part of an endless loop. */
  #needsOrigin(): boolean {
    const driver = this.#drivers[0];
    if (driver && this.#rounds >= driver.lastRound) return true;
    return driver?.until !== Infinity && this.#originsLeft-- > 0;
  }

  /** Takes one step, on a turn that no call needs. Gives false if there is none to take. */
  #step(): boolean {
    const driver = this.#drivers[0];
    if (!driver) return false;
    const work = this.#work.open();
    const timer = this.timers.first();
    const next = Math.min(timer?.due ?? Infinity, driver.until);
    const isBusy = this.holds.size > 0 || work?.some((name) => name !== "real timer") === true;
    if (!isBusy && this.onIdle?.(next, Boolean(work?.length))) return true;
    if (isBusy || next === Infinity) {
      const complaint = this.#patience.wait(work ?? [], this.holds.size > 0);
      if (complaint) this.#giveUp(complaint);
      return false;
    }
    if (this.#rounds > driver.lastRound) {
      this.#giveUp(this.#endlessTimers(driver));
      return false;
    }
    if (next > this.elapsed) {
      this.passedRealTimer ||= Boolean(work?.length);
      this.#moveTo(next);
    }
    if (timer?.due === next) {
      this.timers.remove(timer);
      this.#hasFired = true;
      timer.fire();
    } else {
      this.#release(driver);
      driver.resolve();
    }
    return true;
  }

  #moveTo(elapsed: number): void {
    this.#observer.moving();
    // Asking the process costs more than a timer, so a long run asks only now and then.
    if (this.#moves++ < 64 || this.#moves % 1024 === 0) this.passedConnection ||= hasOpenConnection();
    this.elapsed = elapsed;
    this.#now = this.#wallAtStart + elapsed;
  }

  #endlessTimers({ until }: Driver): string {
    const advice = "If the work really is that long, raise `limits.timers`.";
    return until === Infinity
      ? `clock.run gave up: one timer led to another ${count(this.#timerLimit, "time")}, and its function has not ` +
          `settled. The code polls or retries for ever. Give it what it waits for, or run a loop that never ends for a set time with clock.advance(ms). ${advice}`
      : `clock.advance gave up: one timer led to another ${count(this.#timerLimit * 10, "time")}. ` +
          `Advance by less, or lengthen the interval. ${advice}`;
  }

  #giveUp(complaint: string): void {
    this.stop(new StalledError(`${complaint}\n${this.#observer.pending()}`.trimEnd()));
  }
}

/** `run` or `advance` gave up on code that is stuck or never ends. */
export class StalledError extends Error {
  override readonly name = "StalledError";
}
