import { AsyncResource } from "node:async_hooks";
import type { Engine, Timer as VirtualTimer } from "../../engine/index.js";
import type { Timer } from "../../ports/clock.js";
import { withCode } from "../node-errors.js";

/** A timer that calls back, in the async context in which it was made. */
export class CallbackTimer implements Timer {
  readonly #engine: Engine;
  readonly #source: string;
  readonly #callback: (...args: unknown[]) => unknown;
  readonly #args: unknown[];
  readonly #ms: number;
  readonly #context = new AsyncResource("StillportTimer");
  /** Undefined once cleared. */
  #timer: VirtualTimer | undefined;
  #hasRef = true;

  constructor(
    engine: Engine,
    method: "setTimeout" | "setInterval" | "timeout",
    callback: unknown,
    ms: number,
    args: unknown[],
  ) {
    if (typeof callback !== "function") {
      const message = `The "callback" argument must be of type function. Received ${typeof callback}`;
      throw withCode(new TypeError(message), "ERR_INVALID_ARG_TYPE");
    }
    this.#engine = engine;
    this.#source = `clock.${method}`;
    this.#callback = callback as (...args: unknown[]) => unknown;
    this.#args = args;
    this.#ms = ms;
    this.#timer = engine.time.schedule(this.#source, ms, this.#fire);
  }

  /** Clears `timer`. Like Node, it ignores anything that is not a timer. */
  static clear(timer: unknown): void {
    if (!(timer instanceof CallbackTimer) || !timer.#timer) return;
    timer.#engine.time.timers.remove(timer.#timer);
    timer.#timer = undefined;
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  refresh(): this {
    if (!this.#timer) return this;
    const { time } = this.#engine;
    time.timers.remove(this.#timer);
    this.#timer = time.schedule(this.#source, this.#ms, this.#fire);
    return this;
  }

  readonly #fire = (): void => {
    try {
      const result = this.#context.runInAsyncScope(this.#callback, this, ...this.#args);
      if (result instanceof Promise) result.catch((error: unknown) => this.#report(error));
    } catch (error) {
      this.#report(error);
    }
    if (this.#source === "clock.setInterval") this.refresh();
  };

  /** In production this would be an uncaught exception. */
  #report(error: unknown): void {
    this.#engine.problems.reportThrown(`The callback of ${this.#source}(${this.#ms})`, error);
  }
}
