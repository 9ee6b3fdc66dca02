import { EventEmitter } from "node:events";
import { inspect, isDeepStrictEqual, types } from "node:util";
import { clip, isObject, isSecretName, type Redactor, show, snapshot } from "../engine/index.js";
import type { Run } from "./run.js";

/** An object as it was at one moment. */
class Frozen {
  readonly kind: string;
  readonly members = new Map<string, unknown>();
  /** What to show for it. Its members may have changed since. */
  readonly original: object;

  constructor(original: object) {
    this.original = original;
    this.kind = (Object.getPrototypeOf(original) as object | null)?.constructor?.name ?? "Object";
  }
}

const keyOf = (value: unknown): string =>
  typeof value === "string" ? value : inspect(value, { depth: 10, sorted: true, breakLength: Infinity });

function isLeaf(value: object): boolean {
  return (
    types.isDate(value) || types.isRegExp(value) || ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)
  );
}

/** What an object holds, by name. The order of a Map or a Set does not count, and live handles hold nothing. */
function membersOf(value: object, kind: string): Iterable<readonly [string, unknown]> {
  if (value instanceof EventEmitter || value instanceof Promise) return [];
  if (value instanceof Map) return Array.from(value, ([key, member]) => [keyOf(key), member] as const);
  if (value instanceof Set) return Array.from(value, (member) => [keyOf(member), true] as const);
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([, { enumerable }]) => enumerable)
    .map(([key, field]) => [key, field.value as unknown] as const);
  const pick = (...keys: string[]): (readonly [string, unknown])[] =>
    keys.map((key) => [key, Reflect.get(value, key) as unknown]);
  if (value instanceof Error) return [...pick("name", "message"), ...fields];
  if (kind === "Request") {
    // A form's boundary is picked at random.
    const headers = [...(value as Request).headers].map(([name, text]) => [
      name,
      text.replace(/boundary=.*/, ""),
    ]);
    return [...pick("method", "url"), ["headers", Object.fromEntries(headers)]];
  }
  if (kind === "Response") return pick("status", "headers");
  if (kind === "URL") return pick("href");
  if (kind === "Blob" || kind === "File") return pick("name", "type", "size");
  if (Array.isArray(value) || kind === "Object") return fields;
  if (kind === "Headers") return value as Headers;
  if (Symbol.iterator in value && "entries" in value)
    return Object.entries([...(value as Iterable<unknown>)]);
  const { toJSON } = value as { toJSON?: unknown };
  return fields.length === 0 && typeof toJSON === "function" ? [["toJSON()", toJSON.call(value)]] : fields;
}

/** A deep copy for `difference`. Unlike the journal's snapshot, it looks inside class instances. */
export function freeze(root: unknown): unknown {
  const copies = new Map<object, Frozen>();
  function start(value: unknown): unknown {
    if (typeof value === "function") return freeze;
    if (typeof value === "symbol") return String(value);
    if (!isObject(value)) return value;
    if (isLeaf(value)) return snapshot(value);
    if (!copies.has(value)) copies.set(value, new Frozen(value));
    return copies.get(value);
  }
  const copy = start(root);
  // A Map's iterator also visits what is added on the way.
  for (const [value, { kind, members }] of copies) {
    for (const [key, member] of membersOf(value, kind)) members.set(key, start(member));
  }
  return copy;
}

function hidesState(value: unknown): boolean {
  return (
    value instanceof Frozen &&
    value.members.size === 0 &&
    !["Object", "Array", "Map", "Set"].includes(value.kind)
  );
}

/** Whether a frozen value, or one of its members, shows nothing of its state, and so is equal to any other. */
export function isOpaque(value: unknown): boolean {
  return value instanceof Frozen ? [value, ...value.members.values()].some(hidesState) : value === freeze;
}

interface Place {
  readonly keys: readonly string[];
  readonly sides: readonly [unknown, unknown];
}

const ABSENT = Symbol("absent");

function firstDifference(left: unknown, right: unknown): Place | undefined {
  const seen = new Map<Frozen, Frozen>();
  const stack: Place[] = [{ keys: [], sides: [left, right] }];
  for (let place = stack.pop(); place; place = stack.pop()) {
    const [a, b] = place.sides;
    if (!(a instanceof Frozen && b instanceof Frozen)) {
      if (!isDeepStrictEqual(a, b)) return place;
    } else if (a.kind !== b.kind) return place;
    else if (seen.get(a) !== b) {
      seen.set(a, b);
      const member = ({ members }: Frozen, key: string): unknown =>
        members.has(key) ? members.get(key) : ABSENT;
      for (const key of [...new Set([...a.members.keys(), ...b.members.keys()])].toReversed())
        stack.push({ keys: [...place.keys, key], sides: [member(a, key), member(b, key)] });
    }
  }
  return undefined;
}

/** Long texts are shown from a little before the place where they part. Masking comes first, as a cut could split a secret. */
function fromParting(sides: readonly unknown[], redactor: readonly Redactor[]): readonly unknown[] {
  if (!sides.every((side) => typeof side === "string")) return sides;
  const [a, b] = sides.map((side, at) => redactor[at]!.mask(side)) as [string, string];
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same < 40 ? [a, b] : [a, b].map((text) => `…${text.slice(same - 20)}`);
}

function showKey(key: string): string {
  if (/^[a-z_$][\w$()]*$/i.test(key)) return `.${key}`;
  return `[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`;
}

/**
 * Where two frozen values first differ, in words. `name` starts the path, and each value is masked by
 * the secrets of the run that it came from.
 */
export function difference(
  name: string,
  values: readonly unknown[],
  runs: readonly [Run, Run],
): string | undefined {
  const place = firstDifference(values[0], values[1]);
  if (!place) return undefined;
  const redactor = runs.map((run) => run.learnSecrets());
  const secretName = place.keys.find(isSecretName);
  const [first, second] = fromParting(place.sides, redactor).map((side, at) => {
    const value = side instanceof Frozen ? side.original : side;
    return side === ABSENT
      ? "absent"
      : clip(show(value, redactor[at]!, { name: secretName, depth: 2 }), 140, redactor[at]!);
  });
  return `${name}${clip(place.keys.map(showKey).join(""), 120, redactor[0]!)} was ${first}, then ${second}`;
}
