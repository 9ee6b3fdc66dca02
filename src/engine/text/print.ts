import { PORT } from "../values/brand.js";
import { formFor, isAsymmetric, isList, isPattern, type List } from "../values/match.js";
import { isObject } from "../values/objects.js";
import { showKnown } from "./known-values.js";
import { MASK, type Redactor } from "./redactor.js";
import { isSecret, nameBefore, nameOfField, secretInWord } from "./secret-names.js";
import { count } from "./words.js";

/** Masking reads this far past the cut, so that a secret which straddles it is still recognised. */
const MASKING_MARGIN = 2000;
/** One printing looks at no more values than this, however wide its style. */
const MOST_VALUES = 5000;

/** How much of a value is shown. */
export interface PrintStyle {
  readonly depth: number;
  readonly members: number;
  /** The longest string. */
  readonly text: number;
}

/** For a line of a timeline. */
const BRIEF: PrintStyle = { depth: 3, members: 5, text: 60 };
/** For a line of a diff. */
export const DETAILED: PrintStyle = { depth: 4, members: 8, text: 100 };
const SEARCHING: PrintStyle = { depth: 8, members: 200, text: 1 };

/** Masks `text`, and cuts it to `length`. */
export function clip(text: string, length: number, redactor: Redactor): string {
  const masked = redactor.mask(text.slice(0, length + MASKING_MARGIN));
  const isCut = masked.length > length || text.length > length + MASKING_MARGIN;
  return isCut ? `${masked.slice(0, length - 1)}…` : masked;
}

export const isIdentifier = (key: string): boolean => /^[A-Za-z_$][\w$]*$/.test(key);

/** A key as it is written in an object literal. */
export function showKey(key: string, redactor: Redactor): string {
  const masked = clip(key, DETAILED.text, redactor);
  return isIdentifier(masked) ? masked : JSON.stringify(masked);
}

/** Own fields that hold a value. Showing an object never runs its getters. */
function dataFields(value: object): [string, unknown][] {
  return Object.keys(value)
    .map((key): [string, unknown] => [key, Object.getOwnPropertyDescriptor(value, key)?.value])
    .filter(([, member]) => member !== undefined);
}

/** One value on one line. `util.inspect` cannot do this job: it has no way to mask a value by its name. */
class Printing {
  readonly #redactor: Redactor;
  readonly #style: PrintStyle;
  #left = MOST_VALUES;

  constructor(redactor: Redactor, style: PrintStyle) {
    this.#redactor = redactor;
    this.#style = style;
  }

  value(given: unknown, name: unknown, depth: number): string {
    const value = formFor(undefined, given);
    if (--this.#left < 0) return "…";
    if (isPattern(value)) return this.#pattern(value, name, depth);
    if (isSecret(name, value)) {
      // A secret that is found by its name is masked everywhere from then on.
      if (!isObject(value)) this.#redactor.add(String(value));
      return MASK;
    }
    if (typeof value === "string") return JSON.stringify(this.#clip(value));
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value !== "function" && !isObject(value)) return String(value);
    if (PORT in value) return `[${(value[PORT] as { name: string }).name}]`;
    return typeof value === "function" ? "[function]" : this.#object(value, depth);
  }

  #clip(text: string): string {
    return this.#style === SEARCHING ? "" : clip(text, this.#style.text, this.#redactor);
  }

  #object(value: object, depth: number): string {
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
    if (value instanceof URL || value instanceof URLSearchParams || value instanceof RegExp)
      return this.#clip(String(value));
    if (value instanceof Error)
      return `${value.name}: ${clip(value.message.split("\n", 1)[0]!, DETAILED.text, this.#redactor)}`;
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer)
      return `<${count(value.byteLength, "byte")}>`;
    if (isList(value)) return depth <= 0 && value.length > 0 ? "[…]" : `[${this.#items(value, depth)}]`;
    const className = (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? "Object";
    const prefix = className === "Object" ? "" : `${className} `;
    if (depth <= 0) return `${prefix}{…}`;
    if (value instanceof Set) return `${prefix}{ ${this.#items([...value], depth)} }`;
    const isKeyed = value instanceof Map || className === "Headers";
    const fields = new Map<unknown, unknown>(isKeyed ? (value as Map<unknown, unknown>) : dataFields(value));
    if (["then", "catch"].every((key) => typeof fields.get(key) === "function")) return "[query]";
    const known =
      prefix && showKnown(value, className, fields, (part, name) => this.value(part, name, depth));
    if (prefix && known !== undefined) return known;
    if (fields.size === 0) return prefix ? className : "{}";
    const keys = [...fields.keys()];
    const field = (at: number): string => {
      const key = keys[at];
      const shown =
        typeof key === "string" ? showKey(key, this.#redactor) : this.value(key, undefined, depth - 1);
      return `${shown}: ${this.value(
        fields.get(key),
        nameOfField(key, (other) => fields.get(other)),
        depth - 1,
      )}`;
    };
    return `${prefix}{ ${this.#members(keys.length, field)} }`;
  }

  #items(list: List, depth: number): string {
    return this.#members(list.length, (at) => {
      const item: unknown = list.at(at);
      const name = nameBefore(list, at);
      const secret = Array.isArray(list) && !isSecret(name, item) ? secretInWord(list, at) : undefined;
      if (secret) this.#redactor.add(secret);
      return this.value(secret ? (item as string).slice(0, -secret.length) + MASK : item, name, depth - 1);
    });
  }

  #members(size: number, member: (at: number) => string): string {
    const most = this.#style.members;
    const shown = Array.from({ length: Math.min(size, most) }, (_, at) => member(at));
    if (size > most) shown.push(`… ${size - most} more`);
    return shown.join(", ");
  }

  #pattern(pattern: object, name: unknown, depth: number): string {
    if (!isAsymmetric(pattern)) return "<P pattern>";
    const { sample } = pattern;
    const label = pattern.toString === Object.prototype.toString ? "Matcher" : pattern.toString();
    if (sample === undefined) return `<${label}>`;
    return `<${label} ${typeof sample === "function" ? sample.name : this.value(sample, name, depth - 1)}>`;
  }
}

/**
 * A value in a few words on one line, with secrets masked. The same value always gives the same words.
 * `name` is what the value goes by, which may mark it as a secret.
 */
export function show(
  value: unknown,
  redactor: Redactor,
  { name, style = BRIEF, depth = style.depth }: { name?: unknown; style?: PrintStyle; depth?: number } = {},
): string {
  return new Printing(redactor, style).value(value, name, depth);
}

/** Tells `redactor` of the secrets that the names in `value` reveal, for text that someone else prints. */
export function learnSecrets(value: unknown, redactor: Redactor): void {
  show(value, redactor, { style: SEARCHING });
}
