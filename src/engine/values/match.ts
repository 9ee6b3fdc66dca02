import { isDeepStrictEqual } from "node:util";
import { isObject } from "./objects.js";
import {
  type Fields,
  firstOf,
  formFor,
  isAsymmetric,
  isList,
  isPattern,
  itemsOf,
  LazyList,
  type List,
  membersOf,
  type Pattern,
  runP,
  stated,
  stretch,
  wantsFields,
} from "./patterns.js";

export * from "./patterns.js";

/** Vitest's two containers are opened here, so that a `P` pattern works inside one, and each member has its own form. */
function satisfies(pattern: Pattern<unknown>, actual: unknown): boolean {
  if (isList(actual)) {
    const isThere = (item: unknown): boolean =>
      firstOf(actual.length, (at) => matches(item, actual.at(at))) !== undefined;
    const members = membersOf(pattern);
    if (members) return members.every(isThere) !== Reflect.get(pattern, "inverse");
    const items = itemsOf(pattern);
    if (items) return listMatches(items, actual, []);
  }
  const whole =
    actual instanceof LazyList
      ? Array.from({ length: actual.length }, (_, at) => formFor(undefined, actual.at(at)))
      : actual;
  if (wantsFields(pattern) && isObject(whole)) {
    const sample = stated(pattern);
    const isThere = (key: PropertyKey): boolean =>
      key in whole && matches(sample[key], (whole as Fields)[key]);
    return [...Object.keys(sample), ...symbolsOf(sample)].every(isThere) !== Reflect.get(pattern, "inverse");
  }
  return isAsymmetric(pattern) ? pattern.asymmetricMatch(whole) : runP(pattern, whole).matched;
}

/** What `pattern` says of `value`. Undefined if it throws, as a predicate may on a value of another type. */
export function verdictOf(pattern: unknown, value: unknown): boolean | undefined {
  try {
    return matches(pattern, value);
  } catch {
    return undefined;
  }
}

/**
 * Which of a value's forms an opaque pattern is about: the first that it tells from a `blank`, or else
 * the first of all. `P.not("a")` holds of any object, so to try it only on one would check nothing.
 */
export function tellingForm(pattern: unknown, forms: readonly unknown[], blank: unknown = true): unknown {
  const indifferent = verdictOf(pattern, blank);
  return forms.find((form) => verdictOf(pattern, form) !== indifferent) ?? forms[0];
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

/** A field of its own. As with `toEqual`, one that it inherits does not count. */
export function fieldOf(fields: Fields, key: PropertyKey): unknown {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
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

function listMatches(expected: readonly unknown[], actual: List, open: object[]): boolean {
  const items = stretch(expected, actual.length);
  const differs = (at: number): boolean => !matches(items.at(at), actual.at(at), open);
  return items.length === actual.length && firstOf(items.length, differs) === undefined;
}

/** Kinds of object that keep all that they are in hidden slots, and say it as text. */
const KNOWN_BY_TEXT = /^(?:URL|URLSearchParams|Temporal\..+)$/;

const isIterable = (value: object): value is Iterable<unknown> => Symbol.iterator in value;

const symbolsOf = (fields: Fields): symbol[] =>
  Object.getOwnPropertySymbols(fields).filter((key) =>
    Object.prototype.propertyIsEnumerable.call(fields, key),
  );

/** Whether two iterables are of one class and give the same items. An iterator is not read, as that would use it up. */
function yieldAlike(expected: Iterable<unknown>, actual: Iterable<unknown>, open: object[]): boolean {
  if (
    expected.constructor !== actual.constructor ||
    ("next" in expected && Object.is(expected[Symbol.iterator](), expected))
  )
    return false;
  return listMatches([...expected], [...actual], open);
}

function objectMatches(expected: object, actual: object, open: object[]): boolean {
  const kind = kindOf(expected);
  if (kind !== kindOf(actual)) return false;
  if (Array.isArray(expected)) return listMatches(expected, actual as List, open);
  if (kind === "Uint8Array") return Buffer.compare(expected as Uint8Array, actual as Uint8Array) === 0;
  if (KNOWN_BY_TEXT.test(kind)) return String(expected) === String(actual);
  if (expected instanceof Map || expected instanceof Set)
    return (
      isDeepStrictEqual(expected, actual) || pairsOff([...expected], [...(actual as Set<unknown>)], open)
    );
  if (isIterable(expected) && isIterable(actual)) {
    if (!yieldAlike(expected, actual, open)) return false;
    if (kind !== "Object") return true;
  }
  const wanted = fieldsOf(expected, true);
  const found = fieldsOf(actual);
  if (!wanted || !found) return isDeepStrictEqual(expected, actual);
  const keys = [...keysOf(wanted, found), ...symbolsOf(wanted), ...symbolsOf(found)];
  return keys.every((key) => matches(fieldOf(wanted, key), fieldOf(found, key), open));
}

/**
 * Whether `received` is what `expected` says. As with `toEqual`, an undefined field is an absent one.
 * `open` holds the pairs that are being compared, so that cycles end.
 */
export function matches(expected: unknown, received: unknown, open: object[] = []): boolean {
  const actual = formFor(expected, received);
  if (Object.is(expected, actual)) return true;
  if (isPattern(expected)) return satisfies(expected, actual);
  if (!isObject(expected) || !isObject(actual)) return false;
  for (let at = 0; at < open.length; at += 2)
    if (open[at] === expected && open[at + 1] === actual) return true;
  open.push(expected, actual);
  const isMatch = objectMatches(expected, actual, open);
  open.length -= 2;
  return isMatch;
}
