import type { IsUnion, LiteralToPrimitive, Primitive } from "type-fest";
import type { AnswerOf, AnyConstructor, AnyFunction } from "./controls.js";

type Callable = AnyFunction | AnyConstructor;

/** Objects that have methods, and are data all the same. */
type BuiltIn =
  | readonly unknown[]
  | Date
  | RegExp
  | URL
  | Error
  | ArrayBufferView
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  | PromiseLike<unknown>;

/** Counts down the depth to which groups are looked into. */
type Less = [never, 0, 1, 2, 3];

/** `true` among the results if `T` is a method, or a group that holds one. */
type HasMethod<T, Depth extends number> = T extends Callable
  ? true
  : T extends BuiltIn
    ? false
    : T extends object
      ? Depth extends 0
        ? false
        : { [K in keyof T]-?: HasMethod<T[K], Less[Depth]> }[keyof T]
      : false;

/** `true` among the results if `T` is data, or a group that holds some. */
type HasData<T, Depth extends number> = 0 extends 1 & T
  ? false
  : [NonNullable<T>] extends [Callable]
    ? false
    : true extends HasMethod<T, Depth>
      ? { [K in keyof T]-?: HasData<T[K], Less[Depth]> }[keyof T]
      : true;

type DataKey<T> = keyof {
  [
    K in keyof T as string extends K
      ? never
      : K extends symbol
        ? never
        : true extends HasData<T[K], 3>
          ? K
          : never
  ]: 0;
};

// Where the looser form covers the method, it stands alone, so that parameters need no annotations.
type GivenMethod<F> = F extends AnswerOf<F> ? AnswerOf<F> : F | AnswerOf<F>;

/** The type of a constant is its one value, and a test may want another. A union of values is a choice, and stays. */
type Widened<T, Depth extends number> = true extends IsUnion<T> | (Depth extends 0 ? true : false)
  ? T
  : T extends Primitive
    ? LiteralToPrimitive<T>
    : T extends readonly (infer Item)[]
      ? number extends T["length"]
        ? T
        : readonly (Item extends Primitive ? LiteralToPrimitive<Item> : Widened<Item, Less[Depth]>)[]
      : T extends BuiltIn | Callable
        ? T
        : { [K in keyof T]?: Widened<T[K], Less[Depth]> };

type GivenMember<T, IsWhole, IsPort> = [NonNullable<T>] extends [AnyFunction]
  ? GivenMethod<NonNullable<T>> | Extract<T, null | undefined>
  : | T
    | (T extends BuiltIn ? never : true extends HasMethod<T, 3> ? Given<T, IsWhole, IsPort> : never)
    | (IsPort extends false ? never : true extends HasMethod<T, 3> ? never : Widened<T, 4>);

/**
 * The members that a stub is given. Methods may be left out, and a group of them, such as `db.users`, may
 * be given in part. With `IsWhole`, all data must be there, if only as `undefined`. With `IsPort`,
 * nested settings may be given in part too.
 */
export type Given<T, IsWhole = true, IsPort = false> = T extends Callable
  ? T
  : { [K in keyof T]?: GivenMember<T[K], IsWhole, IsPort> } & (IsWhole extends true
      ? { [K in DataKey<T> & string]: unknown }
      : unknown);

/** The arguments of `journal.stub` after the name. `given` is needed only if the type has data. */
export type StubArguments<T, Options> = [T extends Callable ? never : DataKey<T>] extends [never]
  ? [given?: Given<T>, options?: Options]
  : [given: Given<T>, options?: Options];
