import type { Call } from "./call.js";
import { failsAfter, failsBefore } from "./faults.js";
import type { Method } from "./method.js";
import type { Gate } from "./port.js";
import { Script } from "./script.js";
import { delayGate, type Held, Hold } from "./waits.js";

/** Any function. */
export type AnyFunction = (...args: never[]) => unknown;

/** The signatures of a function as a union of `[args, result]`, for up to six overloads. */
type Signatures<F> = F extends {
  (...args: infer A1): infer R1;
  (...args: infer A2): infer R2;
  (...args: infer A3): infer R3;
  (...args: infer A4): infer R4;
  (...args: infer A5): infer R5;
  (...args: infer A6): infer R6;
}
  ? [A1, R1] | [A2, R2] | [A3, R3] | [A4, R4] | [A5, R5] | [A6, R6]
  : never;

// With fewer than six overloads, TypeScript can fill the spare places with this.
type Real<S> = S extends [infer A, unknown]
  ? [unknown[], unknown] extends S
    ? unknown[] extends A
      ? never
      : S
    : S
  : never;
type Overloads<F> = [Real<Signatures<F>>] extends [never] ? [unknown[], unknown] : Real<Signatures<F>>;
type Args<F> = Overloads<F> extends [infer A extends unknown[], unknown] ? A : never;
type Result<F> = Overloads<F> extends [unknown, infer R] ? R : never;
type Resolved<R> = unknown extends R ? R : R extends PromiseLike<infer V> ? V : never;
type Returned<R> = R extends Promise<unknown> ? never : R;

/** A call to the method `F`. */
export type CallOf<F> = Call<Args<F>, Awaited<Result<F>>>;

export interface Times {
  /** Use this for so many calls, in the order given and before any standing script. By default, for every call. */
  readonly times?: number;
}

export interface AfterEffect {
  /** Let the call take effect first, so that only the caller's view is changed. */
  readonly afterEffect?: boolean;
}

interface CommonControls<F> {
  /** The calls so far, in order. */
  readonly calls: readonly CallOf<F>[];
  /** Computes the answer from the arguments, in place of the method. */
  answers(fn: (...args: Args<F>) => Result<F>, options?: Times): Controls<F>;
  /** Throws synchronously. */
  throws(error: unknown, options?: Times & AfterEffect): Controls<F>;
}

interface SyncControls<F> {
  /** Returns this value, in place of the method. */
  returns(...script: ValueAndTimes<Returned<Result<F>>>): Controls<F>;
}

interface AsyncControls<F> {
  /** Resolves with this value on a later turn, in place of the method. */
  resolves(...script: ValueAndTimes<Resolved<Result<F>>>): Controls<F>;
  /** Rejects on a later turn. */
  rejects(error: unknown, options?: Times & AfterEffect): Controls<F>;
  /**
   * Takes `ms` of virtual time; the call's abort signal cuts that short. The wait is before the
   * effect, except on ports that stand for a server, where it is the answer that is late.
   */
  delays(ms: number, options?: Times & AfterEffect): Controls<F>;
  /** Catches the next call until the test releases it. */
  holds(options?: AfterEffect): Held<CallOf<F>>;
}

type ValueAndTimes<V> = undefined extends V ? [value?: V, options?: Times] : [value: V, options?: Times];

/** Scripts one method and reads its calls. Only the controls that fit the method's type are offered. */
export type Controls<F> = CommonControls<F> &
  ([Returned<Result<F>>] extends [never] ? unknown : SyncControls<F>) &
  ([Resolved<Result<F>>] extends [never] ? unknown : AsyncControls<F>);

/** The scripts of one method. `Controls` is its typed face. */
export class MethodScript {
  readonly #method: Method;
  readonly #answers: Script<Gate>;
  readonly #delays: Script<Gate>;
  readonly #holds: Script<Gate>;

  constructor(method: Method) {
    const { problems } = method.port.engine;
    this.#method = method;
    this.#answers = new Script(problems, method.label);
    this.#delays = new Script(problems, method.label, "delay");
    this.#holds = new Script(problems, method.label, "hold");
  }

  get calls(): readonly Call[] {
    return [...this.#method.calls];
  }

  /** How many answers with `times` have been given. */
  get answersUsed(): number {
    return this.#answers.used;
  }

  gates(call: Call): Gate[] {
    return [this.#holds.next(), this.#delays.next(), this.#answers.next(call)].filter(
      (gate) => gate !== undefined,
    );
  }

  returns(value: unknown, options?: Times): this {
    return this.#answer(false, () => value, options);
  }

  resolves(value: unknown, options?: Times): this {
    return this.#answer(true, () => value, options);
  }

  answers(fn: (...args: unknown[]) => unknown, options?: Times): this {
    return this.#answer(isAsyncFunction(fn), (_proceed, _call, args) => fn(...args), options);
  }

  throws(error: unknown, options?: Times & AfterEffect): this {
    return this.#answer(false, failure(error, options), options);
  }

  rejects(error: unknown, options?: Times & AfterEffect): this {
    return this.#answer(true, failure(error, options), options);
  }

  delays(ms: number, options?: Times & AfterEffect): this {
    if (!(typeof ms === "number" && ms >= 0)) {
      throw new RangeError(`${this.#method.label}: delays() takes milliseconds from 0, and was given ${ms}.`);
    }
    const afterEffect = options?.afterEffect ?? this.#method.port.traits.delaysAnswer ?? false;
    this.#delays.add(delayGate(ms, afterEffect), options?.times);
    return this;
  }

  holds(options?: AfterEffect): Held {
    const hold = new Hold(this.#method, options?.afterEffect ?? false);
    this.#holds.add(hold.gate, 1);
    return hold.handle;
  }

  #answer(isAsync: boolean, pass: Gate["pass"], options: Times | undefined): this {
    this.#answers.add({ isAsync, pass }, options?.times);
    return this;
  }
}

function failure(error: unknown, options: AfterEffect | undefined): Gate["pass"] {
  return (options?.afterEffect ? failsAfter : failsBefore)("scripted", "scripted", () => error).strike;
}

/** Whether `fn` is written with `async`, so is known to give a promise before it is called. */
export function isAsyncFunction(fn: unknown): boolean {
  return (fn as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] === "AsyncFunction";
}
