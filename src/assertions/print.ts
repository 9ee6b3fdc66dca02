import { PORT } from "../engine/brand.js";
import { clip, show } from "../engine/render.js";
import { isSecretName, MASK, type Secrets } from "../engine/secrets.js";
import { isObject } from "../engine/snapshot.js";
import { type Fields, fieldsOf, formFor, isAsymmetric, isList, isPattern, type List } from "./match.js";

/** A string longer than this is cut. */
export const LONGEST_TEXT = 100;
const LONGEST_LINE = 300;
const MOST_MEMBERS = 8;
const DEPTH = 4;

const SOURCE_FILE = /\/[^/]*\.(?:[cm]?[jt]sx?|md|html|css)$/;
const KEY_FILE = /\.(?:pem|key)$|\/id_[a-z\d]+$/;

/** Whether a value that goes by `name` must be masked. A path is a name too, but `/src/token.ts` holds no token. */
export function isSecret(name: string | undefined, value: unknown): boolean {
  if (name === undefined || !(typeof value === "string" || isObject(value))) return false;
  return (isSecretName(name) || KEY_FILE.test(name)) && !SOURCE_FILE.test(name);
}

/** The word that names an item of a list, as in `["--token", value]`, `["token", value]` or `["token:", value]`. */
export function nameBefore(list: List, at: number): string | undefined {
  const before = Array.isArray(list) ? (list[at - 1] as unknown) : undefined;
  if (typeof before !== "string") return undefined;
  const isPair = list.length === 2 && /^[\w-]+$/.test(before);
  return isPair ? before : /^--?([\w-]+)$|([\w-]+)[:=] ?$/.exec(before.slice(-100))?.slice(1).join("");
}

const isIdentifier = (key: string): boolean => /^[A-Za-z_$][\w$]*$/.test(key);

/** Shows values on one line, cut to length and with secrets masked. */
export class Printer {
  readonly secrets: Secrets;
  /** Whether it has found a secret by its name, which text that it gave earlier may hold unmasked. */
  hasFoundSecret = false;

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

  /** `name` is what the value goes by. A secret that is found by its name is masked everywhere from then on. */
  value(value: unknown, name?: string): string {
    const text = this.#value(value, name, DEPTH);
    return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}…` : text;
  }

  /** A key as it is written in an object literal. */
  key(key: string): string {
    const masked = clip(key, LONGEST_TEXT, this.secrets);
    return isIdentifier(masked) ? masked : JSON.stringify(masked);
  }

  /** `path` with one more step, such as `[0].headers["x-id"]`. */
  path(path: string, step: string | number): string {
    const key = typeof step === "number" ? String(step) : this.key(step);
    if (!isIdentifier(key)) return `${path}[${key}]`;
    return path ? `${path}.${key}` : key;
  }

  #value(received: unknown, name: string | undefined, depth: number): string {
    const value = formFor(undefined, received);
    if (isPattern(value)) return this.#pattern(value, name, depth);
    if (isSecret(name, value)) {
      if (typeof value === "string") this.secrets.add(value);
      this.hasFoundSecret = true;
      return MASK;
    }
    if (typeof value === "string") return JSON.stringify(clip(value, LONGEST_TEXT, this.secrets));
    if (isList(value)) {
      const item = (at: number): string => this.#value(value.at(at), nameBefore(value, at), depth - 1);
      return `[${members(value.length, depth, item)}]`;
    }
    const fields = isObject(value) && !(PORT in value) && !(value instanceof Error) && fieldsOf(value);
    return fields ? this.#fields(fields, depth) : show(value, this.secrets);
  }

  #fields(fields: Fields, depth: number): string {
    const keys = Object.keys(fields).filter((key) => fields[key] !== undefined);
    const field = (at: number): string => {
      const key = keys[at]!;
      return `${this.key(key)}: ${this.#value(fields[key], key, depth - 1)}`;
    };
    return keys.length === 0 ? "{}" : `{ ${members(keys.length, depth, field)} }`;
  }

  #pattern(pattern: object, name: string | undefined, depth: number): string {
    if (!isAsymmetric(pattern)) return "<P pattern>";
    const { sample } = pattern;
    const label = pattern.toString === Object.prototype.toString ? "Matcher" : pattern.toString();
    if (sample === undefined) return `<${label}>`;
    return `<${label} ${typeof sample === "function" ? sample.name : this.#value(sample, name, depth - 1)}>`;
  }
}

function members(size: number, depth: number, member: (at: number) => string): string {
  if (size > 0 && depth <= 0) return "…";
  const shown = Array.from({ length: Math.min(size, MOST_MEMBERS) }, (_, at) => member(at));
  if (size > MOST_MEMBERS) shown.push(`… ${size - MOST_MEMBERS} more`);
  return shown.join(", ");
}
