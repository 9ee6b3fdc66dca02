import type { IsEqual, IsUnion } from "type-fest";
import type { Call } from "../pipeline/call.js";
import type { Expected } from "../values/match.js";
import type { Held } from "../pipeline/waits.js";

/** Any function. */
export type AnyFunction = (...args: never[]) => unknown;

/** Any class. */
export type AnyConstructor = abstract new (...args: never) => unknown;

/** The signatures of a function as a union of `[args, result]`, for up to six overloads. */
type Signatures<F> = F extends {
  (...args: infer A1): infer R1;
  (...args: infer A2): infer R2;
  (...args: infer A3): infer R3;
  (...args: infer A4): infer R4;
  (...args: infer A5): infer R5;
  (...args: infer A6): infer R6;
}
  ? IsEqual<[A1, R1], [A6, R6]> extends true
    ? OnlySignature<F>
    : [A1, R1] | [A2, R2] | [A3, R3] | [A4, R4] | [A5, R5] | [A6, R6]
  : // A generic function may fit no list of overloads.
    OnlySignature<F>;

type OnlySignature<F> = F extends (...args: infer A) => infer R ? [A, R] : never;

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
type ExpectedArgs<A> = A extends unknown[] ? { [K in keyof A]: Expected<A[K]> } : never;

/** The methods by which query builders go on: Drizzle's, Supabase's and Kysely's. */
type QueryBuilder = { [Name in "from" | "values" | "set" | "select" | "execute"]: Record<Name, AnyFunction> };

/** What a query gives depends on the calls that follow, so its builder can be answered with anything. */
type Resolved<R> = unknown extends R
  ? R
  : R extends { then: AnyFunction }
    ? Awaited<R>
    : R extends QueryBuilder[keyof QueryBuilder]
      ? R extends Iterable<unknown>
        ? never
        : unknown
      : never;
type Returned<R> = R extends Promise<unknown> ? never : R;

type Including = { include: unknown } | { with: unknown; columns: unknown };

type WithRelations<R> = R extends readonly (infer Row)[]
  ? WithRelations<Row>[]
  : R extends object
    ? R & Record<string, unknown>
    : R;

/** A query that takes Prisma's `include` or Drizzle's `with` may give more than its model's columns. */
type Answer<F> = [Extract<Required<Args<F>[0]>, Including>] extends [never]
  ? Resolved<Result<F>>
  : Resolved<Result<F>> | WithRelations<Resolved<Result<F>>>;

type At<A, Index extends number> = A extends unknown[]
  ? `${Index}` extends keyof A
    ? A[Index]
    : number extends A["length"]
      ? A[number]
      : undefined
  : never;

/** Overloads as one list, since a function must name every parameter to fit a union of lists. */
type Merged<A extends unknown[]> =
  true extends IsUnion<A> ? [At<A, 0>, At<A, 1>, At<A, 2>, At<A, 3>, At<A, 4>, At<A, 5>] : A;

/**
 * A function that can answer the calls to `F`, with no need to repeat its overloads or type parameters.
 * It is declared as a method, so that it may take less than `F` does, as in a class that implements `F`.
 */
export type AnswerOf<F> = {
  answer(...args: Merged<Args<F>>): Result<F> | ([Answer<F>] extends [never] ? never : Promise<Answer<F>>);
}["answer"];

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
  /** The same controls, for calls with these arguments. Asymmetric matchers and `P` patterns work. They go before scripts with no `when`. */
  when(...args: ExpectedArgs<Args<F>>): Controls<F>;
  /** Computes the answer from the arguments, in place of the method. */
  answers(fn: AnswerOf<F>, options?: Times): Controls<F>;
  /** Throws synchronously. */
  throws(error: unknown, options?: Times & AfterEffect): Controls<F>;
}

interface SyncControls<F> {
  /** Returns this value, in place of the method. */
  returns(...script: ValueAndTimes<Returned<Result<F>>>): Controls<F>;
}

interface AsyncControls<F> {
  /** Resolves with this value on a later turn, in place of the method. */
  resolves(...script: ValueAndTimes<Answer<F>>): Controls<F>;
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
