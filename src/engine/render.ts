import { PORT } from "./brand.js";
import { isSecretName, isSecretNumber, MASK, type Secrets } from "./secrets.js";

const LONGEST_STRING = 60;
/** Masking reads this far past the cut, so that a secret which straddles it is still recognised. */
const MASKING_MARGIN = 2000;
const MOST_MEMBERS = 5;

/** Such as "1 call" or "2,000 calls". */
export function count(amount: number, noun: string): string {
  const plural = noun.endsWith("y") && !noun.endsWith("ay") ? `${noun.slice(0, -1)}ies` : `${noun}s`;
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

/** Such as "250ms", "1.5s" or "1d 2h". */
export function duration(ms: number): string {
  if (ms === Infinity) return "for ever";
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  const parts: string[] = [];
  for (const [unit, size] of UNITS) {
    if (ms >= size) parts.push(`${Math.floor(ms / size)}${unit}`);
    ms %= size;
  }
  if (ms > 0) parts.push(`${Number((ms / 1000).toFixed(3))}s`);
  return parts.join(" ");
}

/** Masks `text`, and cuts it to `length`. */
export function clip(text: string, length: number, secrets: Secrets): string {
  const masked = secrets.mask(text.slice(0, length + MASKING_MARGIN));
  const isCut = masked.length > length || text.length > length + MASKING_MARGIN;
  return isCut ? `${masked.slice(0, length - 1)}…` : masked;
}

function members<T>(items: Iterable<T>, size: number, showItem: (item: T) => string): string {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === MOST_MEMBERS) break;
    shown.push(showItem(item));
  }
  if (size > shown.length) shown.push(`… ${size - shown.length} more`);
  return shown.join(", ");
}

/** Shows a value that goes by `name`, masked if that is the name of a secret. */
export function showNamed(name: unknown, value: unknown, secrets: Secrets, depth?: number): string {
  const isText = typeof value === "string" || (typeof value === "object" && value !== null);
  const isSecret = isText ? isSecretName : typeof value === "number" ? isSecretNumber : undefined;
  if (typeof name !== "string" || !isSecret?.(name)) return show(value, secrets, depth);
  if (typeof value === "string") secrets.add(value);
  return MASK;
}

function showObject(value: object, secrets: Secrets, depth: number): string {
  if (PORT in value) return `[${(value[PORT] as { name: string }).name}]`;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof URL || value instanceof URLSearchParams || value instanceof RegExp) {
    return clip(String(value), LONGEST_STRING, secrets);
  }
  if (value instanceof Error) return `${value.name}: ${clip(value.message.split("\n", 1)[0]!, 100, secrets)}`;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer)
    return `<${count(value.byteLength, "byte")}>`;
  const item = (member: unknown): string => show(member, secrets, depth - 1);
  if (Array.isArray(value)) {
    if (depth === 0 && value.length > 0) return "[…]";
    // Headers and entries come as pairs of name and value.
    if (value.length === 2)
      return `[${item(value[0])}, ${showNamed(value[0], value[1], secrets, depth - 1)}]`;
    return `[${members(value, value.length, item)}]`;
  }
  const className = (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? "Object";
  const prefix = className === "Object" ? "" : `${className} `;
  if (depth === 0) return `${prefix}{…}`;
  if (value instanceof Set) return `${prefix}{ ${members(value, value.size, item)} }`;
  const fields: [unknown, unknown][] =
    value instanceof Map || className === "Headers"
      ? [...(value as Map<unknown, unknown>)]
      : dataFields(value);
  if (fields.length === 0) return className === "Object" ? "{}" : className;
  const field = ([key, member]: [unknown, unknown]): string =>
    `${typeof key === "string" ? clip(key, LONGEST_STRING, secrets) : item(key)}: ${showNamed(key, member, secrets, depth - 1)}`;
  return `${prefix}{ ${members(fields, fields.length, field)} }`;
}

/** Own fields that hold a value. Showing an object never runs its getters. */
function dataFields(value: object): [string, unknown][] {
  return Object.keys(value)
    .map((key): [string, unknown] => [key, Object.getOwnPropertyDescriptor(value, key)?.value])
    .filter(([, member]) => member !== undefined);
}

/** A value in a few words on one line, with secrets masked. The same value always gives the same words. */
export function show(value: unknown, secrets: Secrets, depth = 3): string {
  if (typeof value === "string") return JSON.stringify(clip(value, LONGEST_STRING, secrets));
  if (typeof value === "function") return "[function]";
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "object" && value !== null ? showObject(value, secrets, depth) : String(value);
}
