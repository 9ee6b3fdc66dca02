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
  #timer: VirtualTimer | undefined;
  #isCleared = false;
  #hasRef = true;
  #id: number | undefined;

  /** `source` names it in reports. It waits from its first `refresh`. */
  constructor(engine: Engine, source: string, callback: unknown, ms: number, args: unknown[] = []) {
    if (typeof callback !== "function") {
      const message = `The "callback" argument must be of type function. Received ${typeof callback}`;
      throw withCode(new TypeError(message), "ERR_INVALID_ARG_TYPE");
    }
    this.#engine = engine;
    this.#source = source;
    this.#callback = callback as (...args: unknown[]) => unknown;
    this.#args = args;
    this.#ms = ms;
  }

  /** The virtual timer that this is, or is the id of. */
  static find(given: unknown): CallbackTimer | undefined {
    const timer = typeof given === "object" ? given : byId.get(String(given))?.deref();
    return timer instanceof CallbackTimer ? timer : undefined;
  }

  /** Clears a timer, given itself or its id. Like Node, it ignores anything else. */
  static clear(given: unknown): void {
    CallbackTimer.find(given)?.close();
  }

  /** A getter, so that printing a timer does not print all the fakes. */
  get engine(): Engine {
    return this.#engine;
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
    this.#isCleared = true;
    this.cancel();
    if (this.#id) byId.delete(String(this.#id));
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
    if (this.#isCleared) return this;
    this.cancel();
    this.wait(this.#fire);
    return this;
  }

  protected wait(fire: () => void): void {
    this.#timer = this.engine.time.schedule(
      this.#source,
      this.#ms,
      fire,
      this.#source === "clock.setInterval",
    );
  }

  protected cancel(): void {
    if (this.#timer) this.engine.time.timers.remove(this.#timer);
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
    this.engine.problems.reportThrown(`The callback of ${this.#source}(${this.#ms})`, error);
  }
}
