import {
  type Engine,
  entry,
  type Expected,
  type Fields,
  FORM,
  isObject,
  isOpaque,
  isPattern,
  LazyList,
  membersOf,
  type Pattern,
  stated,
  tellingForm,
  verdictOf,
  wantsList,
  wantsText,
} from "../engine/index.js";
import { notAList, notAnItem, looksInto, requireList, type Vocabulary } from "./expectation.js";
import { showLine } from "./print.js";
import { compare, type Verdict } from "./verdict.js";

/** The whole list, in order; or one pattern for all of it, such as `expect.arrayContaining([…])`. */
export type ExpectedList<Item> = readonly Expected<Item>[] | Pattern<Item[]>;

/** One kind of thing that a fake keeps a list of. */
export interface RecordKind<Item> extends Vocabulary {
  /** A plural, such as "The mails sent". */
  readonly what: string;
  /** `item` with all its fields, in the forms and spellings that `expected` has. */
  inFull(this: void, item: Item, expected?: unknown): unknown;
  /** The fields of `item` that `expected` spells in another way, in its spelling. Used only to rule an item out. */
  respelt?(this: void, item: Item, expected: unknown): Fields;
  inShort?(this: void, item: Item, expected?: unknown): string | readonly string[];
  /** More of `item` than the short form shows, as text. What a test says is not there must not be here either. */
  atLength?(this: void, item: Item): string;
}

/** What no pattern for a record or for text has anything to say about. */
const BLANK = true;

/** Every string in `value`, at any depth. */
function textsIn(value: unknown): string[] {
  const parts = new Set([value]);
  for (const part of parts)
    if (isObject(part) && !ArrayBuffer.isView(part))
      for (const member of Object.values(part)) parts.add(member);
  return [...parts].filter((part) => typeof part === "string");
}

/** Gives each record in the form that a test's words about it are meant for. */
class Forms<Item> {
  /** The first record, or list of them, in which a pattern found something only at length. */
  telling: unknown;
  readonly #kind: RecordKind<Item>;
  readonly #isNegated: boolean;
  /** The items of an `arrayContaining` that must not match. */
  readonly #banned: readonly unknown[];

  constructor(kind: RecordKind<Item>, isNegated: boolean, expected: unknown) {
    this.#kind = kind;
    this.#isNegated = isNegated;
    this.#banned = (isNegated && membersOf(expected)) || [];
  }

  ofItem(item: Item, expected: unknown): unknown {
    const { inFull, inShort, atLength } = this.#kind;
    if (isOpaque(expected)) return this.#forPattern(expected, (form) => form(item), false);
    if (!inShort || !(wantsText(expected) || wantsList(expected))) return this.#inFull(item, expected);
    const short = inShort(item, expected);
    if (!atLength || !isPattern(expected) || !this.#rulesOut(expected, BLANK)) return short;
    const form = tellingForm(expected, [short, atLength(item)], BLANK);
    if (form !== short) this.telling ??= inFull(item);
    return form;
  }

  /** For a pattern of the whole list that does not show its items, such as `P.not(P.array(…))`. */
  ofList(items: readonly Item[], pattern: unknown): unknown {
    return this.#forPattern(pattern, (form) => items.map((item) => form(item)), true);
  }

  /** A record that is ruled out may not escape by having more fields than were stated, or by its spelling. */
  #inFull(item: Item, expected: unknown): unknown {
    const { inFull, respelt } = this.#kind;
    const full = inFull(item, expected);
    const isRuledOut = isPattern(expected)
      ? this.#rulesOut(expected, BLANK)
      : this.#banned.includes(expected);
    if (!isRuledOut || !isObject(full)) return full;
    const said = Object.entries(full).filter(([name]) => name in stated(expected));
    return entry({ ...Object.fromEntries(said), ...respelt?.(item, expected) }, full);
  }

  /** `each` gives what the pattern is for, a record or a list of them, in some form. */
  #forPattern(
    pattern: unknown,
    each: (form: (item: Item) => unknown) => unknown,
    isWholeList: boolean,
  ): unknown {
    const kind = this.#kind;
    const [blank, full] = [each(() => BLANK), each(kind.inFull)];
    const short = kind.inShort && each(kind.inShort);
    const long = kind.atLength && this.#rulesOut(pattern, blank) ? [each(kind.atLength)] : [];
    if (!looksInto(pattern, full, kind) && typeof short !== "string") {
      const isAboutText = tellingForm(pattern, [BLANK, ...textsIn([full, short, long])], BLANK) !== BLANK;
      if (isAboutText) throw (isWholeList ? notAList : notAnItem)("a pattern for text", kind);
    }
    const form = tellingForm(pattern, [full, ...(short === undefined ? [] : [short]), ...long], blank);
    if (form !== full && form !== short) this.telling ??= full;
    return form;
  }

  /** Whether the statement holds where `pattern` finds nothing, so that it says that something is not there. */
  #rulesOut(pattern: unknown, blank: unknown): boolean {
    return (verdictOf(pattern, blank) === true) !== this.#isNegated;
  }
}

/** Compares all of `items`, in order, with `expected`. `isNot` says that they are expected to differ. */
export function checkRecords<Item>(
  kind: RecordKind<Item>,
  engine: Engine,
  items: readonly Item[],
  expected: unknown,
  isNot: boolean,
): Verdict {
  const isNegated = isNot !== (membersOf(expected) !== undefined && (expected as Fields)["inverse"] === true);
  requireList(expected, kind, isNegated);
  const { what, atLength, ...rest } = kind;

  function judge(forms: Forms<Item>): Verdict {
    const list = isOpaque(expected)
      ? forms.ofList(items, expected)
      : new LazyList(items.length, (at) => ({
          [FORM]: (wanted: unknown) => forms.ofItem(items[at]!, wanted),
        }));
    return compare(what, expected, list, engine.redactor);
  }

  // Text at length no longer shows which of its parts are secret, so it is judged and never printed.
  const shown = judge(new Forms({ what, ...rest }, isNegated, expected));
  if (!atLength || shown.pass === isNot) return shown;
  const forms = new Forms(kind, isNegated, expected);
  if (judge(forms).pass === shown.pass) return shown;
  const where = (): string => showLine(forms.telling, engine.redactor);
  return {
    pass: isNot,
    explain: () => ({ message: `${what} hold text that is ruled out, in the arguments of ${where()}` }),
  };
}
