import { inspect } from "node:util";
import { callSite, type Engine, isThenable, type PortTraits, withGetter } from "../../engine/index.js";
import type { Clock } from "../../ports/clock.js";
import { AbortError, timeoutError } from "../node-errors.js";
import { CallbackTimer } from "./callback-timer.js";

/** A moment: epoch milliseconds, a Date, or a string that `Date` reads. */
export type Moment = number | Date | string;

/** A timer that has not fired. */
export interface PendingTimer {
  /** The call that made it, such as `clock.sleep` or `clock.setInterval`. */
  readonly source: string;
  /** The delay that it was made with. */
  readonly ms: number;
  /** Milliseconds until it fires. */
  readonly dueIn: number;
  /** Where it was made. Known for a test's first 50 timers outside `run`. */
  readonly site?: string;
}

/** A clock whose time moves only when the test says so. It drives every other fake too. */
export interface FakeClock extends Clock {
  /** Runs `fn`, moves time to the next timer whenever all is idle, and gives `fn`'s result as soon as it settles. */
  run<T>(fn: () => T): Promise<Awaited<T>>;
  /** Moves time by `ms`, one timer at a time, and resolves when all is idle. */
  advance(ms: number): Promise<void>;
  /** Sets the wall clock. Timers and `monotonic()` are not affected. */
  set(time: Moment): void;
  /**
   * Runs `work` as real work: it uses the real platform and may leave the machine, and time stands still
   * until it settles. Given a promise that has already started, it only keeps time still.
   */
  holdFor<T>(work: (() => T) | PromiseLike<T>): Promise<Awaited<T>>;
  /** The timers that have not fired, soonest first. */
  readonly pending: readonly PendingTimer[];
}

/** Epoch milliseconds. `what` names the option in the error for a bad one. */
export function toEpoch(time: Moment, what: string): number {
  const epoch = time === null ? Number.NaN : new Date(time).getTime();
  if (!Number.isNaN(epoch)) return epoch;
  throw new RangeError(
    `${what} is not a time: ${inspect(time)}. Give a Date, epoch milliseconds or an ISO 8601 string.`,
  );
}

const waitDelay = (ms: number): number => (ms >= 1 ? Math.trunc(ms) : 1);
const timerDelay = (ms = 1): number => (ms > 2 ** 31 - 1 ? 1 : waitDelay(ms));
const abortError = (signal: AbortSignal): Error => new AbortError(signal);

const TRAITS: PortTraits = {
  isBackground: true,
  keepsArguments: true,
  quiet: ["now", "monotonic"],
  abortError,
  showArgs: ({ method, args }) =>
    method.startsWith("clear") ? "" : String(args[method.startsWith("set") ? 1 : 0] ?? ""),
  showValue: () => "",
};

export function createFakeClock(engine: Engine): FakeClock {
  const { time } = engine;
  const effects: Clock = {
    now: () => Math.floor(time.now),
    monotonic: () => time.monotonic,
    sleep: (ms, options) =>
      time.sleep("clock.sleep", waitDelay(ms), options && { signal: options.signal, abortError }),
    timeout(ms) {
      const controller = new AbortController();
      new CallbackTimer(
        engine,
        "clock.timeout",
        () => controller.abort(timeoutError()),
        waitDelay(ms),
      ).refresh();
      return controller.signal;
    },
    setTimeout: (callback, ms, ...args) =>
      new CallbackTimer(engine, "clock.setTimeout", callback, timerDelay(ms), args).refresh(),
    clearTimeout: CallbackTimer.clear,
    setInterval: (callback, ms, ...args) =>
      new CallbackTimer(engine, "clock.setInterval", callback, timerDelay(ms), args).refresh(),
    clearInterval: CallbackTimer.clear,
  };

  const clock = engine.fake("clock", effects, () => "prompt", TRAITS, {
    async run<T>(fn: () => T): Promise<Awaited<T>> {
      if (typeof fn === "function") return await time.run(fn);
      throw new TypeError(
        "clock.run takes a function, as in clock.run(() => job()). For a job that has started, use clock.run(() => promise).",
      );
    },
    async advance(ms: number): Promise<void> {
      if (Number.isFinite(ms) && ms >= 0) return time.advance(ms);
      throw new RangeError(
        `clock.advance takes a finite number of milliseconds from 0, and was given ${inspect(ms)}. To turn the wall clock back, use clock.set(time).`,
      );
    },
    set(moment: Moment): void {
      time.now = toEpoch(moment, "The argument of clock.set");
    },
    holdFor<T>(work: (() => T) | PromiseLike<T>): Promise<Awaited<T>> {
      if (typeof work !== "function" && !isThenable(work))
        throw new TypeError(
          "clock.holdFor takes a function or a promise, as in clock.holdFor(() => query()).",
        );
      return time.holds.runRealOnce("clock.holdFor", () =>
        typeof work === "function" ? work() : work,
      ) as Promise<Awaited<T>>;
    },
  });
  return withGetter(clock, "pending", () =>
    time.timers.sorted().map(({ source, ms, due, origin }): PendingTimer => {
      const timer = { source, ms, dueIn: due - time.elapsed };
      // Not enumerable, so that a test can compare timers without knowing its own line numbers.
      return origin ? Object.defineProperty(timer, "site", { get: () => callSite(origin.stack) }) : timer;
    }),
  );
}
