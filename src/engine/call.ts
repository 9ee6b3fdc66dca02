import type { Method } from "./method.js";

/** How something ended. */
export type Outcome<Value = unknown> =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly error: unknown };

/** One call in the journal. Arguments and result are as they were at that moment. */
export interface Call<Args extends readonly unknown[] = readonly unknown[], Value = unknown> {
  /** The name of the port, such as `email`. */
  readonly port: string;
  /** The name of the method, such as `send`. Empty for a port that is itself a function. */
  readonly method: string;
  readonly args: Args;
  /** Undefined while the call is in flight. For an async method, what its promise gave. */
  readonly outcome: Outcome<Value> | undefined;
  /** The virtual wall clock at the start, in epoch milliseconds. */
  readonly startedAt: number;
  /** The same at the end. Undefined while the call is in flight. */
  readonly endedAt: number | undefined;
}

/** A call, with what only the engine needs kept out of equality checks and diffs. */
export class Entry implements Call {
  readonly port: string;
  readonly method: string;
  readonly args: unknown[];
  outcome: Outcome | undefined = undefined;
  readonly startedAt: number;
  endedAt: number | undefined = undefined;
  readonly #owner: Method;
  readonly #index: number;
  readonly #start: number;
  #duration = 0;
  #isAsync = false;

  constructor(owner: Method, args: unknown[]) {
    const { time, calls } = owner.port.engine;
    this.port = owner.port.name;
    this.method = owner.name;
    this.args = args;
    this.startedAt = time.now;
    this.#owner = owner;
    this.#index = calls.length;
    this.#start = time.elapsed;
  }

  get owner(): Method {
    return this.#owner;
  }

  /** Its place in the journal. */
  get index(): number {
    return this.#index;
  }

  /** Elapsed virtual time at the start, which `clock.set` does not disturb. */
  get start(): number {
    return this.#start;
  }

  get duration(): number {
    return this.#duration;
  }

  /** Whether the caller was given a promise. */
  get isAsync(): boolean {
    return this.#isAsync;
  }

  set isAsync(isAsync: boolean) {
    this.#isAsync = isAsync;
  }

  end(outcome: Outcome): void {
    const { time } = this.#owner.port.engine;
    this.outcome = outcome;
    this.endedAt = time.now;
    this.#duration = time.elapsed - this.#start;
  }
}
