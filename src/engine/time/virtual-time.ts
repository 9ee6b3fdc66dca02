import { captureStack } from "../text/call-site.js";
import { currentScope, type Scope, type ScopeHost } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { isEagerPromise, isObject } from "../values/objects.js";
import type { TimeLimits } from "./limits.js";
import { StallDetector } from "./stall-detector.js";
import { RealWork } from "./real-work.js";
import { count } from "../text/words.js";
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
  /** Asked whenever all is idle, if the driver ends on a condition. */
  readonly isDone?: (() => boolean) | undefined;
  resolve(): void;
  reject(error: unknown): void;
}

/** Real work that time was told to wait for. */
interface Hold {
  readonly label: string;
  /** How many of its callbacks into the program are under way. Time may move for those. */
  callbacks: number;
}

/** The scope of real work. */
interface RealScope extends Scope {
  readonly hold?: Hold;
}

/** What time needs from the rest of the engine. */
export interface TimeObserver {
  /** The fakes that a `run` leads to. */
  readonly host: ScopeHost;
  /** The whole test is on real things. */
  readonly isReal: boolean;
  /** As `EngineHooks#idle`. */
  idle(next: number, hasRealTimer: boolean): boolean;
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
  readonly timers = new TimerQueue();
  /** The labels of the real work that time was told to wait for. */
  readonly holds = new Set<Hold>();
  readonly turns = new Turns(() => this.#step());
  readonly #work: RealWork;
  readonly #observer: TimeObserver;
  readonly #stalls: StallDetector;
  readonly #timerLimit: number;
  /** Soonest to end first. */
  #drivers: Driver[] = [];
  #wallAtStart: number;
  /** Kept, not computed, so that the calls of one instant share one boxed number. */
  #now: number;
  #originsLeft = ORIGINS_KEPT;
  /** How many firings were followed by a new timer. */
  #rounds = 0;
  #hasFired = false;

  constructor(now: number, limits: Required<TimeLimits>, observer: TimeObserver) {
    this.#wallAtStart = this.#now = now;
    this.#observer = observer;
    this.#work = new RealWork(observer.host);
    this.#timerLimit = limits.timers;
    this.#stalls = new StallDetector(limits, this.turns);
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
  async holdFor<T>(label: string, work: PromiseLike<T>, hold: Hold = { label, callbacks: 0 }): Promise<T> {
    this.holds.add(hold);
    try {
      return await work;
    } finally {
      this.holds.delete(hold);
      this.turns.wake();
    }
  }

  /** Runs `work` on the real platform. Time stands still for a promise that it gives, and for each step of an async iterator. */
  runReal<T>(label: string, work: () => T): T {
    const hold = { label, callbacks: 0 };
    const scope: RealScope = { parent: currentScope(), host: this.#observer.host, isReal: true, hold };
    const result = runInScope(scope, work);
    if (isEagerPromise(result)) this.holdFor(label, result, hold).catch(() => {});
    const iterator = result as Partial<AsyncIterableIterator<unknown>>;
    if (isObject(result) && iterator[Symbol.asyncIterator] && iterator.next) {
      const next = iterator.next.bind(iterator);
      Reflect.set(result, "next", (value: undefined) => this.runReal(label, () => next(value)));
    }
    return result;
  }

  /** Runs a callback of real work, such as a transaction's body, as the program's own code again. */
  leaveReal<T>(callback: () => T): T {
    const { hold, parent } = (currentScope() ?? {}) as Partial<RealScope>;
    if (!hold) return callback();
    const resume = (): void => void hold.callbacks--;
    const result = runInScope(parent, callback);
    if (!isEagerPromise(result)) return result;
    hold.callbacks++;
    return result.finally(resume) as T;
  }

  /** Runs `fn`, and moves time to the next timer whenever all is idle, until `fn` settles. */
  run<T>(fn: () => T): Promise<Awaited<T>> {
    return new Promise((resolve, reject) => {
      const driver = this.#drive(Infinity, this.#timerLimit, () => {}, reject);
      const { host, isReal } = this.#observer;
      const parent = currentScope();
      void runInScope({ parent, host, isReal: isReal || parent?.isReal === true }, async () => {
        try {
          resolve(await fn());
        } catch (error) {
          reject(error);
        }
        this.#release(driver);
      });
    });
  }

  /** Moves time until all is idle and `isDone` says so. */
  runUntil(isDone: () => boolean): Promise<void> {
    return new Promise(
      (resolve, reject) => void this.#drive(Infinity, this.#timerLimit, resolve, reject, isDone),
    );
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

  #drive(
    until: number,
    rounds: number,
    resolve: () => void,
    reject: Driver["reject"],
    isDone?: () => boolean,
  ): Driver {
    const driver = { until, lastRound: this.#rounds + rounds, isDone, resolve, reject };
    if (!this.isDriven) this.#work.noteCaller();
    this.#drivers = [...this.#drivers, driver].sort((a, b) => a.until - b.until || 0);
    this.#stalls.reset();
    this.turns.wake();
    return driver;
  }

  #release(driver: Driver): void {
    this.#drivers = this.#drivers.filter((other) => other !== driver);
    if (!this.isDriven) this.#stalls.reset();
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
    const isHeld = this.holds.size > 0 && [...this.holds].some(({ callbacks }) => callbacks === 0);
    const isBusy = isHeld || work?.some((name) => name !== "real timer") === true;
    if (!isBusy && this.#observer.idle(next, Boolean(work?.length))) return true;
    const done = isBusy ? undefined : this.#drivers.find(({ isDone }) => isDone?.());
    if (done) {
      this.#release(done);
      done.resolve();
      return true;
    }
    if (isBusy || next === Infinity) {
      const complaint = this.#stalls.wait(work ?? [], isHeld);
      if (complaint) this.#giveUp(complaint);
      return false;
    }
    if (this.#rounds > driver.lastRound) {
      this.#giveUp(this.#endlessTimers(driver));
      return false;
    }
    if (next > this.elapsed) {
      this.elapsed = next;
      this.#now = this.#wallAtStart + next;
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
