import { Kept, type Snapshot } from "../values/snapshot.js";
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

/** A further call on what a method gave, as `from(users)` is in `db.select().from(users)`. */
export interface Link {
  readonly name: string;
  readonly args: Snapshot<unknown[]>;
}

/** What few calls have. */
export interface CallDetails {
  /** It was made with `new`. */
  readonly isNew?: boolean;
  /** The chain of calls that led from the method's result to this one. */
  readonly links?: readonly Link[];
  /** It gave a query that has not run, or something to build one with, so it had no effect. */
  readonly isBuilder?: boolean;
  /** A script answered it in place of the effect. */
  readonly isAnswered?: boolean;
  /** A stream made it by itself, or it was scripted never to end, so it is no missing `await` if it is open at the end. */
  readonly isBackground?: boolean;
}

const NO_DETAILS: CallDetails = {};

/** The commonest outcome, shared so that the journal keeps less. */
const NO_VALUE = Object.freeze({ ok: true, value: undefined } as const);

/** The outcome of a call that gave `value`. */
export function success(value: Snapshot<unknown>): Outcome {
  if (value === undefined) return NO_VALUE;
  // V8 learns to put a filled literal in old space, where a dead outcome would keep all its fakes alive.
  const outcome: { ok?: true; value?: unknown } = {};
  outcome.ok = true;
  if (value instanceof Kept) Object.defineProperty(outcome, "value", { get: value.read, enumerable: true });
  else outcome.value = value;
  return outcome as Outcome;
}

/** A call, with what only the engine needs kept out of equality checks and diffs. */
export class Entry implements Call {
  readonly port: string;
  readonly method: string;
  declare readonly args: unknown[];
  outcome: Outcome | undefined = undefined;
  readonly startedAt: number;
  endedAt: number | undefined = undefined;
  readonly #owner: Method;
  readonly #index: number;
  readonly #start: number;
  #duration = 0;
  #isAsync = false;
  #details: CallDetails;

  constructor(owner: Method, args: Snapshot<unknown[]>, details = NO_DETAILS) {
    const { time, callsMade } = owner.port.engine;
    this.port = owner.port.name;
    this.method = owner.name;
    if (args instanceof Kept) Object.defineProperty(this, "args", { get: args.read, enumerable: true });
    else this.args = args;
    this.startedAt = time.now;
    this.#owner = owner;
    this.#index = callsMade;
    this.#start = time.elapsed;
    this.#details = details;
  }

  get owner(): Method {
    return this.#owner;
  }

  /** Such as `email.send`. For a chain, its last link follows: `db.selectFrom.execute`. */
  get label(): string {
    const last = this.#details.links?.at(-1);
    return last ? `${this.#owner.label}.${last.name}` : this.#owner.label;
  }

  /** How many calls were made before it. */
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

  get details(): CallDetails {
    return this.#details;
  }

  markAsync(): void {
    this.#isAsync = true;
  }

  note(details: CallDetails): void {
    this.#details = { ...this.#details, ...details };
  }

  end(outcome: Outcome): void {
    const { time } = this.#owner.port.engine;
    this.outcome = outcome;
    this.endedAt = time.now;
    this.#duration = time.elapsed - this.#start;
  }
}

/** Calls in the order of starting, from which any can be withdrawn at a constant cost. */
export class CallLog {
  #calls: Entry[] = [];
  #withdrawn: Set<Entry> | undefined;

  get list(): readonly Entry[] {
    const withdrawn = this.#withdrawn;
    if (withdrawn) this.#calls = this.#calls.filter((call) => !withdrawn.has(call));
    this.#withdrawn = undefined;
    return this.#calls;
  }

  add(call: Entry): void {
    this.#calls.push(call);
  }

  withdraw(call: Entry): void {
    if (this.#calls.at(-1) === call) this.#calls.pop();
    else (this.#withdrawn ??= new Set()).add(call);
  }
}
