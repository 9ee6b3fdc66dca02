import { captureStack } from "../text/call-site.js";
import { currentScope, type ScopeHost } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { Holds } from "./holds.js";
import type { TimeLimits } from "./limits.js";
import { hasTouchedReal } from "./origin.js";
import { type ClockControls, RealThings } from "./real-things.js";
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
  /** Reports that the clock met something real which it cannot wait for, and gives the error. */
  problem(message: string): Error;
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
  readonly holds: Holds;
  readonly turns = new Turns(() => this.#step());
  readonly #real: RealThings;
  #hidden = 0;
  readonly #observer: TimeObserver;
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
    this.holds = new Holds(observer.host, observer.isReal, () => this.turns.wake());
    this.#timerLimit = limits.timers;
    const controls: ClockControls = {
      moveTowards: (elapsed) => this.#moveTo(Math.min(elapsed, this.#next())),
      refuse: (problem) => this.stop(observer.problem(problem)),
      giveUp: (complaint) => this.#giveUp(complaint),
    };
    this.#real = new RealThings(this, controls, observer.host, limits);
  }

  /** The wall clock, in epoch milliseconds. */
  get now(): number {
    return this.#now;
  }

  set now(time: number) {
    this.#wallAtStart = time - this.elapsed;
    this.#now = time;
  }

  /** Whether its code has started anything real, which need not end in the same order twice. */
  get hasSeenRealWork(): boolean {
    return this.holds.hasRunReal || this.#observer.isReal || hasTouchedReal(this.#observer.host);
  }

  /** What a program reads for durations: the elapsed time, less what was hidden. */
  get monotonic(): number {
    return this.elapsed - this.#hidden;
  }

  /** Takes `ms` that have passed out of the program's readings of both clocks. Timers are not affected. */
  hide(ms: number): void {
    this.#hidden += ms;
    this.now -= ms;
  }

  get isDriven(): boolean {
    return this.#drivers.length > 0;
  }

  /** Notes that a call with a signal has begun, so that a real timer may be its time limit. */
  noteAbortableCall(signal: AbortSignal, isInFlight: () => boolean): void {
    const problem = this.#real.noteAbortableCall(signal, isInFlight);
    if (problem) this.#observer.problem(problem);
  }

  /** Words for each real thing that the clock is waiting for. */
  describeReal(): string[] {
    return this.isDriven ? this.#real.describe() : [];
  }

  /** Calls `fire` after `ms`. It must not throw, and runs in no particular async context. */
  schedule(source: string, ms: number, fire: () => void, repeats = false): Timer {
    if (this.#hasFired) this.#rounds++;
    this.#hasFired = false;
    const origin = this.#needsOrigin() ? captureStack({}) : undefined;
    const timer = {
      source,
      ms,
      fire,
      repeats,
      due: this.elapsed + ms,
      id: this.timersMade++,
      origin,
      index: -1,
    };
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
  holdFor<T>(label: string, work: PromiseLike<T>): Promise<T> {
    return this.holds.until({ label, callbacks: 0 }, work);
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
    this.#real.begin(!this.isDriven);
    this.#drivers = [...this.#drivers, driver].sort((a, b) => a.until - b.until || 0);
    this.turns.wake();
    return driver;
  }

  #release(driver: Driver): void {
    this.#drivers = this.#drivers.filter((other) => other !== driver);
    if (!this.isDriven) this.#real.end();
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
    const timer = this.timers.first();
    const next = this.#next();
    const real = this.#real.look(next);
    if (real === "waiting") return false;
    if (this.#observer.idle(next, real !== undefined)) return true;
    const done = real ? undefined : this.#drivers.find(({ isDone }) => isDone?.());
    if (done) {
      this.#release(done);
      done.resolve();
      return true;
    }
    if (real && real.due <= next) return this.#real.waitForTimer(real, next);
    if (next === Infinity) {
      this.#real.waitForAnything();
      return false;
    }
    if (this.#rounds > driver.lastRound) {
      this.#giveUp(this.#endlessTimers(driver));
      return false;
    }
    if (next > this.elapsed && this.#real.refuseRuntime()) return false;
    this.#moveTo(next);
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

  /** The elapsed time of the first timer, or at which the first driver ends. */
  #next(): number {
    return Math.min(this.timers.first()?.due ?? Infinity, this.#drivers[0]!.until);
  }

  /** Gives how far it moved, which is never back. */
  #moveTo(elapsed: number): number {
    const passed = elapsed - this.elapsed;
    if (passed <= 0) return 0;
    this.elapsed = elapsed;
    this.#now = this.#wallAtStart + elapsed;
    return passed;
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
