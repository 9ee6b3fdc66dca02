/** Refuses what nothing could match, because under `.not` it would always pass. */
import {
  type Fields,
  isAsymmetric,
  isObject,
  isPattern,
  isPlainObject,
  isSpread,
  membersOf,
  verdictOf,
  wantsFields,
  isOpaque,
  stated,
  wantsList,
  wantsText,
} from "../engine/index.js";
import { ANYTHING, type FieldRule, isRecord } from "../options/index.js";
import { describe, Misuse } from "./verdict.js";

/** What a test may say of one kind of record. */
export interface Vocabulary {
  readonly matcher: string;
  /** An expected list, to show in the error for a bad one. */
  readonly example: string;
  /** The fields that an expected item may have. */
  readonly fields?: Readonly<Record<string, FieldRule>>;
  /** What may stand for a whole item, such as the line of a request. */
  readonly short?: FieldRule;
  /** Why no record can be the one that `item` states in full, as when it lacks a field that all of them have. */
  objection?(item: Fields): string | undefined;
  /** The same for an item in the short form. */
  objectionInShort?(item: never): string | undefined;
}

/** A string for which `fits` holds, or a pattern that one could satisfy. */
export function aText(wanted = "a string", fits: (text: string) => boolean = () => true): FieldRule {
  return [wanted, (value) => (typeof value === "string" ? fits(value) : wantsText(value) || isOpaque(value))];
}

export function aList([wanted, fits]: FieldRule): FieldRule {
  return [
    `a list in which each item is ${wanted}`,
    (value) => {
      const items = Array.isArray(value) ? value : membersOf(value);
      if (items) return items.every((item) => fits(item) || isSpread(item));
      return wantsList(value) || isOpaque(value);
    },
  ];
}

export function anObjectOf([wanted, fits]: FieldRule): FieldRule {
  return [
    `an object in which each value is ${wanted}`,
    (value) =>
      (isPattern(value) ? wantsFields(value) || isOpaque(value) : isPlainObject(value)) &&
      Object.values(stated(value)).every((member) => member === undefined || fits(member)),
  ];
}

const MIXED = "an asymmetric matcher means nothing inside a `P` pattern. Use a `P` pattern in its place.";

export const STATE_PART = "An item states the whole record. To state a part, use expect.objectContaining().";

export const AN_OBJECT: FieldRule = ["an object", anObjectOf(ANYTHING)[1]];

export const A_NUMBER: FieldRule = ["a number", (value) => typeof value === "number" || isOpaque(value)];

export function notAList(given: string, { matcher, example }: Vocabulary): Misuse {
  return new Misuse(`${matcher} takes the whole list, such as ${example}, and was given ${given}.`);
}

export function notAnItem(given: string, { matcher, example, short }: Vocabulary): Misuse {
  const form = short ? ` In short, an item is ${short[0]}.` : "";
  return new Misuse(`${matcher} takes a list such as ${example}, and one of its items is ${given}.${form}`);
}

function unknownField(name: string, { matcher, fields = {} }: Vocabulary): Misuse {
  return new Misuse(`${matcher} knows no field "${name}". The fields are ${Object.keys(fields).join(", ")}.`);
}

/**
 * Whether an opaque pattern reads any part of `value`, a record or a list of them. Such a pattern hides its
 * fields, so it is run on stand-ins, and refused if it asks one for a field that no record has.
 */
export function looksInto(pattern: unknown, value: unknown, kind: Vocabulary): boolean {
  let isRead = false;
  let misuse: Misuse | undefined;
  const watch = (part: unknown): unknown =>
    isObject(part) ? new Proxy(Array.isArray(part) ? part.map(watch) : part, { get, has }) : part;

  function get(part: object, name: string | symbol): unknown {
    isRead = true;
    return Reflect.get(part, name);
  }

  function has(part: object, name: string | symbol): boolean {
    if (name in part || typeof name === "symbol" || isAsymmetric(pattern)) return name in part;
    // Which of an asymmetric matcher's own fields is asked for first depends on the Vitest.
    if (name === "$$typeof" || name === "sample") misuse ??= new Misuse(`${kind.matcher}: ${MIXED}`);
    else if (Array.isArray(part)) misuse ??= notAList("a pattern for one item", kind);
    else if (!Object.hasOwn(kind.fields!, name)) misuse ??= unknownField(name, kind);
    return false;
  }

  verdictOf(pattern, watch(value));
  if (misuse) throw misuse;
  return isRead;
}

function requireItem(item: unknown, kind: Vocabulary, isNegated: boolean): void {
  const { matcher, fields, short } = kind;
  if (isOpaque(item)) return;
  const isShort = short?.[1](item);
  if (!isShort && !(fields && (isPattern(item) ? wantsFields(item) : isRecord(item))))
    throw notAnItem(describe(item), kind);
  for (const [name, value] of isShort ? [] : Object.entries(stated(item))) {
    if (!Object.hasOwn(fields!, name)) throw unknownField(name, kind);
    const [wanted, fits] = fields![name]!;
    if (value !== undefined && !fits(value))
      throw new Misuse(`${matcher} can never match this "${name}", which must be ${wanted}.`);
  }
  // Where the statement must hold, it fails by itself, and a diff says more.
  if (!isNegated || isPattern(item)) return;
  const objection = isShort ? kind.objectionInShort?.(item as never) : kind.objection?.(item as Fields);
  if (objection) throw new Misuse(`${matcher} can never match this item: ${objection}`);
}

/** Throws unless some list of records could be `expected`. `isNegated` says that it is expected not to match. */
export function requireList(expected: unknown, kind: Vocabulary, isNegated: boolean): void {
  const members = membersOf(expected);
  if (members?.length === 0)
    throw new Misuse(
      `${kind.matcher} was given arrayContaining([]), which checks nothing. For none, write [].`,
    );
  if (!wantsList(expected) && !isOpaque(expected) && !(wantsFields(expected) && isAboutList(expected)))
    throw notAList(describe(expected), kind);
  for (const item of members ?? (Array.isArray(expected) ? expected : []))
    if (!isSpread(item)) requireItem(item, kind, isNegated);
}

const isAboutList = (pattern: unknown): boolean =>
  Object.keys(stated(pattern)).every((key) => /^(?:length|\d+)$/.test(key));
