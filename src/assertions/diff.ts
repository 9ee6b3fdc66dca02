import {
  clip,
  count,
  DETAILED,
  isSecret,
  nameBefore,
  nameOfField,
  showKey,
  fieldOf,
  type Fields,
  fieldsOf,
  formFor,
  isAsymmetric,
  isList,
  isObject,
  isPattern,
  itemsOf,
  keysOf,
  kindOf,
  type List,
  matches,
  type Redactor,
  stretch,
} from "../engine/index.js";
import { align, excerpts, firstDifference, type Run } from "./align.js";
import { extendPath, showLine } from "./print.js";

/** Past this many lines, a diff opens nothing more and says that it was cut. */
const MOST_LINES = 60;
/** How many of a run of like items, or of an object's equal fields, are shown. */
const MOST_ALIKE = 5;
/** A longer text is not split into lines. Only its first difference is shown. */
const LONGEST_SPLIT = 200_000;
/** How much is shown of a text that fails a pattern, since nothing tells which part is wrong. */
const LONGEST_UNMATCHED = 500;

const SIGNS = { same: " ", changed: " ", missing: "-", extra: "+" };

/** Where a value is. */
interface Place {
  /** Such as `[0].subject`. */
  readonly path: string;
  /** What goes before the value on its line: the indent, and the key if it has one. */
  readonly lead: string;
  readonly indent: string;
  /** What the value goes by, which may mark it as secret. */
  readonly name?: unknown;
}

/** How two values differ. Parts that match, patterns included, are shown as they were received. */
export class Diff {
  /** Each starts with "- " (expected), "+ " (received) or two spaces. */
  readonly lines: string[] = [];
  /** A sentence for each difference. */
  readonly notes: string[] = [];
  readonly #redactor: Redactor;

  constructor(expected: unknown, actual: unknown, redactor: Redactor) {
    this.#redactor = redactor;
    const { size } = redactor;
    const root = { path: "", lead: "", indent: "" };
    this.#differ(expected, actual, root);
    if (redactor.size === size) return;
    // Lines that were made before it was found may show it.
    this.lines.length = this.notes.length = 0;
    this.#differ(expected, actual, root);
  }

  get #isFull(): boolean {
    return this.lines.length >= MOST_LINES;
  }

  #print(value: unknown, name?: unknown): string {
    return showLine(value, this.#redactor, name);
  }

  #differ(expected: unknown, received: unknown, place: Place): void {
    const actual = formFor(expected, received);
    const isOpen = !this.#isFull && !isSecret(place.name, actual);
    if (isOpen && typeof actual === "string") {
      if (typeof expected === "string") return this.#text(expected, actual, place);
      const text = JSON.stringify(clip(actual, LONGEST_UNMATCHED, this.#redactor));
      return void this.#replace(this.#print(expected), text, place);
    }
    if (isOpen && isObject(expected) && isObject(actual) && this.#open(expected, actual, place)) return;
    this.#replace(this.#print(expected, place.name), this.#print(actual, place.name), place);
  }

  /** Shows where two objects differ, if they are of a kind that has parts. */
  #open(expected: object, actual: object, place: Place): boolean {
    const found = fieldsOf(actual);
    if (found && isAsymmetric(expected) && String(expected) === "ObjectContaining") {
      const sample = expected.sample as Fields;
      const differs = (key: string): boolean => !matches(sample[key], found[key]);
      return Object.keys(sample).some(differs) && this.#fields(sample, found, Object.keys(sample), place);
    }
    const items = itemsOf(expected);
    if (items && isList(actual)) {
      return this.#list(stretch(items, actual.length), actual, place, (at) => `${place.path}[${at}]`);
    }
    if (expected instanceof Uint8Array && actual instanceof Uint8Array) {
      const at = firstDifference(expected, actual);
      const side = (bytes: Uint8Array): string =>
        `<${count(bytes.length, "byte")}, ${at < bytes.length ? `with ${bytes[at]}` : "ending"} at offset ${at}>`;
      return this.#replace(side(expected), side(actual), place);
    }
    const wanted = !isPattern(expected) && kindOf(expected) === kindOf(actual) && fieldsOf(expected, true);
    if (!wanted || !found) return false;
    // They may differ only in a symbol's field, or in what they yield.
    const keys = keysOf(wanted, found);
    const differs = (key: string): boolean => !matches(fieldOf(wanted, key), fieldOf(found, key));
    return keys.some(differs) && this.#fields(wanted, found, keys, place);
  }

  #replace(expected: string, actual: string, { path, lead }: Place): true {
    // Masking or cutting can hide the difference.
    if (expected === actual) actual += " (another value)";
    this.lines.push(`- ${lead}${expected}`, `+ ${lead}${actual}`);
    this.notes.push(`${path && `${path}: `}expected ${expected}, received ${actual}`);
    return true;
  }

  #show(kind: Run["kind"], value: unknown, { path, lead, name }: Place): void {
    const text = this.#print(value, name);
    this.lines.push(`${SIGNS[kind]} ${lead}${text}`);
    if (kind === "missing") this.notes.push(`${path}: expected ${text}, received nothing`);
    if (kind === "extra") this.notes.push(`${path}: not expected, received ${text}`);
  }

  #fields(wanted: Fields, found: Fields, keys: string[], place: Place): true {
    const indent = `${place.indent}  `;
    const different = new Set(keys.filter((key) => !matches(fieldOf(wanted, key), fieldOf(found, key))));
    const equal = new Set(keys.filter((key) => !different.has(key) && fieldOf(found, key) !== undefined));
    let left = different.size;
    // An equal field may be left out of the diff, but the secret in it may turn up elsewhere.
    for (const key of [...equal].slice(0, MOST_LINES)) this.#print(found[key], key);
    this.lines.push(`  ${place.lead}{`);
    for (const key of keys) {
      if (!different.has(key) && !(equal.has(key) && equal.size <= MOST_ALIKE)) continue;
      if (this.#isFull && left < different.size) break;
      const [expected, actual] = [fieldOf(wanted, key), fieldOf(found, key)];
      const lead = `${indent}${showKey(key, this.#redactor)}: `;
      const inner = {
        path: extendPath(place.path, key, this.#redactor),
        lead,
        indent,
        name: nameOfField(key, (other) => found[other]),
      };
      if (equal.has(key)) this.#show("same", formFor(expected, actual), inner);
      else if (expected === undefined) this.#show("extra", actual, inner);
      else if (actual === undefined) this.#show("missing", expected, inner);
      else this.#differ(expected, actual, inner);
      if (different.has(key)) left--;
    }
    if (left > 0) this.lines.push(`  ${indent}… ${count(left, "more difference")}`);
    if (equal.size > MOST_ALIKE) this.lines.push(`  ${indent}… ${count(equal.size, "other")} as expected`);
    this.lines.push(`  ${place.indent}}`);
    return true;
  }

  #list(expected: List, actual: List, place: Place, pathOf: (at: number) => string): true {
    const indent = `${place.indent}  `;
    let hasDifference = false;
    this.lines.push(`  ${place.lead}[`);
    for (const run of align(expected, actual)) {
      if (this.#isFull && hasDifference) {
        this.lines.push(`  ${indent}… the rest is left out`);
        break;
      }
      const [list, start] = run.kind === "missing" ? [expected, run.expectedAt] : [actual, run.actualAt];
      const placeOf = (at: number): Place => ({
        path: pathOf(at),
        lead: indent,
        indent,
        name: nameBefore(list, at),
      });
      if (run.kind === "changed") this.#differ(expected.at(run.expectedAt), actual.at(start), placeOf(start));
      else {
        // An extra item is shown in the form of its expected neighbour.
        const styleOf = (offset: number): unknown =>
          expected.at(Math.min(run.expectedAt + offset, expected.length - 1));
        this.#run(run, indent, (offset) =>
          this.#show(run.kind, formFor(styleOf(offset), list.at(start + offset)), placeOf(start + offset)),
        );
      }
      hasDifference ||= run.kind !== "same";
    }
    this.lines.push(`  ${place.indent}]`);
    return true;
  }

  /** A long run keeps its first two items and its last two. */
  #run({ kind, size }: Run, indent: string, showItem: (offset: number) => void): void {
    const isLong = size > MOST_ALIKE;
    for (let offset = 0; offset < (isLong ? 2 : size); offset++) showItem(offset);
    if (!isLong) return;
    this.lines.push(`${SIGNS[kind]} ${indent}… ${count(size - 4, "more item")}`);
    showItem(size - 2);
    showItem(size - 1);
  }

  #text(expected: string, actual: string, place: Place): void {
    const { mask } = this.#redactor;
    if (Math.max(expected.length, actual.length) <= LONGEST_SPLIT) {
      // Each line keeps its break, so that a missing last one shows.
      const [wanted, found] = [mask(expected).split(/(?<=\n)/), mask(actual).split(/(?<=\n)/)];
      const lineAt = (at: number): string => `${place.path} line ${at + 1}`.trimStart();
      if (wanted.length + found.length > 2 && !matches(wanted, found)) {
        return void this.#list(wanted, found, place, lineAt);
      }
    }
    const { at, sides } = excerpts(expected, actual, DETAILED.text, mask);
    const path = at < DETAILED.text ? place.path : `${place.path} at offset ${at}`.trimStart();
    this.#replace(JSON.stringify(sides[0]), JSON.stringify(sides[1]), { ...place, path });
  }
}
