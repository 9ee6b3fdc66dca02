import { AsyncResource } from "node:async_hooks";
import type { Engine, Timer as VirtualTimer } from "../../engine/index.js";
import type { Timer } from "../../ports/clock.js";
import { withCode } from "../node-errors.js";

/** The pending timers whose ids have been asked for. Ids are unique in the process, and far above Node's own. */
const byId = new Map<string, WeakRef<CallbackTimer>>();
let lastId = 2 ** 40;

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
  #id: number | undefined;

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

  /** Clears a timer, given itself or its id. Like Node, it ignores anything else. */
  static clear(given: unknown): void {
    const timer = typeof given === "object" ? given : byId.get(String(given))?.deref();
    if (!(timer instanceof CallbackTimer) || !timer.#timer) return;
    timer.#engine.time.timers.remove(timer.#timer);
    timer.#timer = undefined;
    byId.delete(String(timer.#id));
  }

  [Symbol.toPrimitive](): number {
    this.#id ??= ++lastId;
    byId.set(String(this.#id), new WeakRef(this));
    return this.#id;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  close(): this {
    CallbackTimer.clear(this);
    return this;
  }

  /** Node's type has it. */
  _onTimeout(...args: unknown[]): void {
    this.#callback(...args);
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
    if (this.#id && this.#source !== "clock.setInterval") byId.delete(String(this.#id));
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
