/** What an expected value is and asks for. The comparison itself is in match.ts. */
import type { P } from "ts-pattern";
import type { Matcher } from "ts-pattern/types";
import { isObject } from "./objects.js";

/** Vitest's `expect.any(String)` and its family, or any object with their method. */
export interface AsymmetricMatcher {
  asymmetricMatch(value: unknown, testers?: never): boolean;
}

/** Leaves a value of type `T` open: an asymmetric matcher, or one of ts-pattern's `P` patterns. */
// oxlint-disable-next-line typescript/no-explicit-any -- ts-pattern's own type for "any kind of pattern"
export type Pattern<T> = AsymmetricMatcher | Matcher<T, unknown, any, any>;

type Whole = Date | RegExp | URL | URLSearchParams | Uint8Array | Error | ((...args: never[]) => unknown);

type Parts<T> = T extends Whole
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Expected<Item>[]
    : T extends object
      ? { readonly [K in keyof T]: Expected<T[K]> }
      : T;

/** A value of type `T` in which any part, at any depth, may be a pattern. */
export type Expected<T> = unknown extends T ? unknown : Parts<T> | Pattern<T>;

// ts-pattern registers its symbols, so its patterns can be run without loading it.
const P_MATCHER: typeof P.matcher = Symbol.for("@ts-pattern/matcher") as typeof P.matcher;
const P_SPREAD = Symbol.for("@ts-pattern/isVariadic");

/** On a received value: a function from the expected value to the form in which the two are compared. */
export const FORM: unique symbol = Symbol("form");

export type Fields = Record<PropertyKey, unknown>;

/** A list whose items are made when they are read, so that a failure does not pay for a million of them. */
export class LazyList {
  readonly length: number;
  readonly at: (index: number) => unknown;

  constructor(length: number, at: (index: number) => unknown) {
    this.length = length;
    this.at = at;
  }
}

export type List = Pick<LazyList, "length" | "at">;

export function isList(value: unknown): value is List {
  return Array.isArray(value) || value instanceof LazyList;
}

/** The first index below `length` for which `isIt` holds. */
export function firstOf(length: number, isIt: (at: number) => boolean): number | undefined {
  for (let at = 0; at < length; at++) if (isIt(at)) return at;
  return undefined;
}

// The `in` comes first because a stub answers every name with a method.
export function isAsymmetric(value: unknown): value is AsymmetricMatcher & Fields {
  return isObject(value) && "asymmetricMatch" in value && typeof value.asymmetricMatch === "function";
}

export function isPattern(value: unknown): value is Pattern<unknown> {
  return isAsymmetric(value) || (isObject(value) && P_MATCHER in value);
}

/** The type that an asymmetric matcher is made for, such as "string". */
function typeFor(pattern: object): string | undefined {
  return (pattern as { getExpectedType?: () => string }).getExpectedType?.();
}

/** Whether `expected` is a string, or a pattern that is made for strings. */
export function wantsText(expected: unknown): boolean {
  if (!isPattern(expected)) return typeof expected === "string";
  return "startsWith" in expected || typeFor(expected) === "string";
}

/** Whether `expected` is a list, or a pattern that is made for lists. */
export function wantsList(expected: unknown): boolean {
  if (!isPattern(expected)) return Array.isArray(expected);
  return Symbol.iterator in expected || typeFor(expected) === "array";
}

/** Whether `expected` is `expect.objectContaining` or its negation. */
export function wantsFields(expected: unknown): boolean {
  return isAsymmetric(expected) && /^Object(?:Not)?Containing$/.test(String(expected));
}

/** Whether `expected` is a pattern that does not say what type it is made for, such as `P.not(…)`. */
export function isOpaque(expected: unknown): boolean {
  return isPattern(expected) && !wantsText(expected) && !wantsList(expected) && !wantsFields(expected);
}

/** The items that `expect.arrayContaining` or its negation was given. Undefined for anything else. */
export function membersOf(expected: unknown): readonly unknown[] | undefined {
  const isIt = isAsymmetric(expected) && /^Array(?:Not)?Containing$/.test(String(expected));
  return isIt ? (expected["sample"] as unknown[]) : undefined;
}

/** Whether an item of an expected list is a `...P.array(x)`. */
export const isSpread = (item: unknown): boolean => isObject(item) && P_SPREAD in item;

export function formFor(expected: unknown, actual: unknown): unknown {
  return isObject(actual) && FORM in actual
    ? (actual[FORM] as (expected: unknown) => unknown)(expected)
    : actual;
}

/** The items of an expected list, where `P.array(x)` is `[...P.array(x)]`. Undefined for anything else. */
export function itemsOf(expected: object): readonly unknown[] | undefined {
  if (Array.isArray(expected)) return expected;
  // Spreading the pattern would mark the test's own object.
  return P_MATCHER in expected && Symbol.iterator in expected
    ? [{ ...expected, [P_SPREAD]: true }]
    : undefined;
}

/** `expected` with its `...P.array(x)`, if it has one, stretched over as many items as `length` leaves for it. */
export function stretch(expected: readonly unknown[], length: number): List {
  const start = expected.findIndex(isSpread);
  if (start < 0) return expected;
  if (expected.findLastIndex(isSpread) !== start) {
    throw new TypeError("A list can hold only one `...P.array()`.");
  }
  const size = Math.max(length - expected.length + 1, 0);
  const item = { [P_MATCHER]: () => ({ match: (value: unknown) => runP(expected[start], [value]) }) };
  return new LazyList(expected.length - 1 + size, (at) =>
    at < start ? expected[at] : at < start + size ? item : expected[at - size + 1],
  );
}

export function runP(pattern: unknown, value: unknown): { matched: boolean } {
  return (pattern as Matcher<unknown, unknown>)[P_MATCHER]().match(value);
}

/** An item of which a test must state all that is `given`, and may state what is `filled` in. */
export function entry(given: object, filled: object): Fields {
  const item: Fields = { ...given };
  for (const key of Reflect.ownKeys(filled)) {
    if (!Object.hasOwn(item, key)) Object.defineProperty(item, key, { value: (filled as Fields)[key] });
  }
  return item;
}

export const hasFields = (value: object): boolean => Object.keys(value).length > 0;

/** The fields that a test states, in a plain object or in `expect.objectContaining`. None for any other pattern. */
export function stated(expected: unknown): Fields {
  if (wantsFields(expected)) return stated((expected as Fields)["sample"]);
  return isObject(expected) && !isPattern(expected) ? (expected as Fields) : {};
}
