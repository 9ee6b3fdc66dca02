import { isDeepStrictEqual } from "node:util";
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
  const isSpread = (item: unknown): boolean => isObject(item) && P_SPREAD in item;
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

function runP(pattern: unknown, value: unknown): { matched: boolean } {
  return (pattern as Matcher<unknown, unknown>)[P_MATCHER]().match(value);
}

/** Vitest's containers take testers for their members, which is how a `P` pattern works inside one. */
const TESTERS = [(expected: unknown, actual: unknown): boolean => matches(expected, actual)] as never;

function satisfies(pattern: Pattern<unknown>, actual: unknown): boolean {
  if (!(actual instanceof LazyList)) {
    return isAsymmetric(pattern) ? pattern.asymmetricMatch(actual, TESTERS) : runP(pattern, actual).matched;
  }
  if (isAsymmetric(pattern) && /^Array(Not)?Containing$/.test(String(pattern))) {
    // Done here, so that each item is compared in the form that its expected one has.
    const isThere = (item: unknown): boolean =>
      firstOf(actual.length, (at) => matches(item, actual.at(at))) !== undefined;
    return (pattern.sample as unknown[]).every(isThere) !== pattern.inverse;
  }
  return satisfies(
    pattern,
    Array.from({ length: actual.length }, (_, at) => formFor(undefined, actual.at(at))),
  );
}

/** Such as "Object", "Date" or "Headers". An instance of a user's class is an "Object". */
export function kindOf(value: object): string {
  return isList(value) ? "Array" : Object.prototype.toString.call(value).slice(8, -1);
}

/** As with `toEqual`, a cause counts only if the expected error has one. */
function errorFields(error: Error, isExpected: boolean): Fields {
  const { name, message, cause } = error;
  const fields = {
    ...error,
    name,
    message,
    ...(error instanceof AggregateError && { errors: error.errors }),
  };
  return Object.defineProperty(fields, "cause", { value: cause, ...(isExpected && { enumerable: true }) });
}

/** What an object is compared by, if it is compared field by field. */
export function fieldsOf(value: object, isExpected = false): Fields | undefined {
  if (value instanceof Error) return errorFields(value, isExpected && value.cause !== undefined);
  const kind = kindOf(value);
  if (kind === "Headers") return Object.fromEntries(value as Headers);
  return kind === "Object" ? (value as Fields) : undefined;
}

/** The keys of both. A received field that is not enumerable counts only if it is expected. */
export function keysOf(expected: Fields, actual: Fields): string[] {
  return [...new Set([...Object.keys(expected), ...Object.keys(actual)])];
}

/** A field, but not one that every object inherits: data may have a key named `constructor`. */
export function fieldOf(fields: Fields, key: string): unknown {
  return key in Object.prototype && !Object.hasOwn(fields, key) ? undefined : fields[key];
}

/** Whether each expected item can be given a received item of its own. */
function pairsOff(expected: unknown[], actual: unknown[], open: object[]): boolean {
  const partners = new Map<number, number>();
  const place = (item: number, tried: Set<number>): boolean =>
    actual.some((candidate, at) => {
      if (tried.has(at) || !matches(expected[item], candidate, open)) return false;
      tried.add(at);
      const rival = partners.get(at);
      if (rival !== undefined && !place(rival, tried)) return false;
      partners.set(at, item);
      return true;
    });
  return expected.length === actual.length && expected.every((_, item) => place(item, new Set()));
}

function listMatches(expected: unknown[], actual: List, open: object[]): boolean {
  const items = stretch(expected, actual.length);
  const differs = (at: number): boolean => !matches(items.at(at), actual.at(at), open);
  return items.length === actual.length && firstOf(items.length, differs) === undefined;
}

function objectMatches(expected: object, actual: object, open: object[]): boolean {
  const kind = kindOf(expected);
  if (kind !== kindOf(actual)) return false;
  if (Array.isArray(expected)) return listMatches(expected, actual as List, open);
  if (expected instanceof Uint8Array) return Buffer.compare(expected, actual as Uint8Array) === 0;
  if (kind === "URL" || kind === "URLSearchParams") return String(expected) === String(actual);
  const wanted = fieldsOf(expected, true);
  const found = fieldsOf(actual);
  if (wanted && found) {
    return keysOf(wanted, found).every((key) => matches(fieldOf(wanted, key), fieldOf(found, key), open));
  }
  if (isDeepStrictEqual(expected, actual)) return true;
  const isUnordered = expected instanceof Map || expected instanceof Set;
  return isUnordered && pairsOff([...expected], [...(actual as Set<unknown>)], open);
}

/**
 * Whether `received` is what `expected` says. As with `toEqual`, an undefined field is an absent one.
 * `open` holds the pairs that are being compared, so that cycles end.
 */
export function matches(expected: unknown, received: unknown, open: object[] = []): boolean {
  const actual = formFor(expected, received);
  if (expected === actual) return true;
  if (isPattern(expected)) return satisfies(expected, actual);
  if (!isObject(expected) || !isObject(actual)) return Object.is(expected, actual);
  for (let at = 0; at < open.length; at += 2)
    if (open[at] === expected && open[at + 1] === actual) return true;
  open.push(expected, actual);
  const isMatch = objectMatches(expected, actual, open);
  open.length -= 2;
  return isMatch;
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
  if (isAsymmetric(expected)) return stated(expected["sample"]);
  return isObject(expected) && !isPattern(expected) ? (expected as Fields) : {};
}
