import {
  type Engine,
  type Expected,
  FORM,
  isObject,
  isPattern,
  LazyList,
  type Pattern,
} from "../engine/index.js";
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
  return compare(kind.what, expected, list, engine.redactor);
}
