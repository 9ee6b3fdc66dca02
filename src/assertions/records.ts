import type { Engine } from "../engine/engine.js";
import { isObject } from "../engine/snapshot.js";
import {
  type Expected,
  type Fields,
  FORM,
  isAsymmetric,
  isPattern,
  LazyList,
  type Pattern,
} from "./match.js";
import { compare, describe, Misuse, type Verdict } from "./verdict.js";

/** The whole list, in order; or one pattern for all of it, such as `expect.arrayContaining([…])`. */
export type ExpectedList<Item> = readonly Expected<Item>[] | Pattern<Item[]>;

/** One kind of thing that a fake keeps a list of. */
export interface RecordKind<Item> {
  readonly matcher: string;
  /** A plural, such as "The mails sent". */
  readonly what: string;
  /** An expected list, to show in the error for a bad one. */
  readonly example: string;
  /** The fields that an expected item may have. */
  readonly fields?: readonly string[];
  /** Whether `expected` is an item in the kind's short form. */
  isShort?(expected: unknown): boolean;
  /** What `item` is compared as, given what is expected of it. */
  view(item: Item, expected: unknown): unknown;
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

/** An item that nothing could match is refused, because under `.not` it would always pass. */
function requireItem(item: unknown, { matcher, example, fields, isShort }: RecordKind<never>): void {
  if (isPattern(item) || isShort?.(item)) return;
  if (!fields || !isObject(item) || Array.isArray(item)) {
    throw new Misuse(
      `${matcher} takes a list such as ${example}, and one of its items is ${describe(item)}.`,
    );
  }
  const unknown = Object.keys(item).find((key) => !fields.includes(key));
  if (unknown !== undefined) {
    throw new Misuse(`${matcher} knows no field "${unknown}". The fields are ${fields.join(", ")}.`);
  }
}

/** Compares all of `items`, in order, with `expected`. */
export function checkRecords<Item>(
  kind: RecordKind<Item>,
  engine: Engine,
  items: readonly Item[],
  expected: unknown,
): Verdict {
  if (Array.isArray(expected)) for (const item of expected) requireItem(item, kind);
  else if (!isPattern(expected)) {
    throw new Misuse(
      `${kind.matcher} takes the whole list, such as ${kind.example}, and was given ${describe(expected)}.`,
    );
  }
  const list = new LazyList(items.length, (at) => ({
    [FORM]: (wanted: unknown) => kind.view(items[at]!, wanted),
  }));
  return compare(kind.what, expected, list, engine.secrets);
}
