import { AsyncResource } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { inspect, types } from "node:util";
import {
  engineOf,
  GETTER,
  INSTANCE,
  isHandle,
  isObject,
  portOf,
  shapeOf,
  snapshot,
  targetOf,
} from "../engine/index.js";
import { privateFieldsOf } from "../engine/index.js";

type Member = readonly [key: unknown, value: unknown];

/** An object as it was at one moment, with its members by name, so that a difference has a path. */
export class Frozen {
  readonly kind: string;
  readonly members = new Map<string, unknown>();
  /** What to show for it. Its members may have changed since. */
  readonly original: object;

  constructor(original: object) {
    this.original = original;
    this.kind = (Object.getPrototypeOf(original) as object | null)?.constructor?.name ?? "Object";
  }
}

const FUNCTION = Symbol("a function");
const WHOLE = { depth: Infinity, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };
const EMITTERS_OWN = new Set<unknown>(Reflect.ownKeys(new EventEmitter()));

/** The fields that say what a platform object is, where the engine has no shape for it. */
const TELLING: Readonly<Record<string, readonly string[]>> = {
  "[object Error]": ["name", "message"],
  "[object Request]": ["method", "url"],
  "[object Response]": ["status", "headers"],
  "[object Blob]": ["type", "size"],
  "[object File]": ["name", "type", "size"],
};

const inPairs = (flat: readonly unknown[]): Member[] =>
  Array.from({ length: flat.length / 2 }, (_, at) => [flat[at * 2], flat[at * 2 + 1]]);

/** A subclass of a collection has no shape of its own, and holds what its base does. */
function itemsOf(value: object): Member[] {
  if (value instanceof Set) return Array.from(value, (item) => [item, item]);
  return value instanceof Map ? [...value] : [];
}

/** Whether an object is a way to wait for something. Through its async context it reaches the whole process. */
function isWait(value: object): boolean {
  const isTimer = "hasRef" in value && "refresh" in value;
  return isTimer || value instanceof Promise || value instanceof AsyncResource;
}

/** What a value that crosses a port holds. No getter is run, and a live handle holds nothing. */
function dataOf(value: object): Member[] {
  if (isHandle(value) || isWait(value)) return [];
  const shape = Array.isArray(value) || value instanceof Set ? undefined : shapeOf(value);
  const tag = Object.prototype.toString.call(value);
  const members = inPairs((shape ?? INSTANCE).read(value as never, []));
  if (tag === "[object Request]") {
    // A form's boundary is picked at random.
    const headers = [...(value as Request).headers].map(([name, text]) => [name, text.split("boundary=")[0]]);
    members.push(["headers", Object.fromEntries(headers)]);
  }
  const { toJSON } = value as { toJSON?: unknown };
  if (members.length === 0 && typeof toJSON === "function") members.push(["toJSON()", toJSON.call(value)]);
  return [
    ...(TELLING[tag] ?? []).map((key): Member => [key, Reflect.get(value, key)]),
    ...(shape ? [] : itemsOf(value)),
    ...members.filter(([key]) => typeof key !== "symbol"),
  ];
}

/** All that a piece of state holds: also its getters, its symbols and its private fields. The fakes are not entered. */
function stateOf(value: object): Member[] {
  const port = portOf(value);
  if (isWait(value) || engineOf(value) || (port && !port.traits.isUsers)) return [];
  const fields = inPairs(INSTANCE.read(value as never, []));
  const isOwn = ([key]: Member): boolean =>
    isHandle(value) ? typeof key === "string" && !EMITTERS_OWN.has(key) : typeof key === "symbol";
  const shape = shapeOf(value);
  // Platform objects keep their workings under symbols and in private fields.
  const isPlatforms = !shape && Symbol.toStringTag in value && itemsOf(value).length === 0;
  const hidden = isPlatforms || value instanceof Error ? [] : fields.filter(isOwn);
  const hasClass = shape === INSTANCE || (!shape && !isPlatforms);
  return [...dataOf(value), ...hidden, ...(hasClass ? privateFieldsOf(value) : [])].map(([key, member]) => [
    key,
    member === GETTER ? Reflect.get(value, key as string) : member,
  ]);
}

function isLeaf(value: object): boolean {
  return (
    types.isDate(value) ||
    types.isRegExp(value) ||
    types.isBoxedPrimitive(value) ||
    types.isAnyArrayBuffer(value) ||
    ArrayBuffer.isView(value)
  );
}

function frozen(root: unknown, membersOf: (value: object) => Member[]): unknown {
  const copies = new Map<object, Frozen>();
  function start(given: unknown): unknown {
    if (typeof given === "function") return FUNCTION;
    if (!isObject(given)) return typeof given === "symbol" ? String(given) : given;
    const value = targetOf(given) ?? given;
    if (value instanceof URL) return value.href;
    if (isLeaf(value)) return snapshot(value);
    return copies.get(value) ?? copies.set(value, new Frozen(value)).get(value);
  }
  const copy = start(root);
  // A Map's iterator also visits what is added on the way.
  for (const [value, { members }] of copies) {
    const repeats = new Map<string, number>();
    for (const [key, member] of membersOf(value)) {
      // Names make the order of a Map or a Set count for nothing, and equal items are told apart by number.
      const name = typeof key === "string" ? key : inspect(key, { ...WHOLE, sorted: true });
      const nth = (repeats.get(name) ?? 0) + 1;
      repeats.set(name, nth);
      members.set(nth > 1 ? `${name} (${nth})` : name, start(member));
    }
  }
  return copy;
}

/** An argument or a result as it is now, for `difference`. */
export const freeze = (value: unknown): unknown => frozen(value, dataOf);

/** What a `snapshot` step gave, as it is now, for `difference`. */
export const freezeState = (value: unknown): unknown => frozen(value, stateOf);

function hidesState(value: unknown): boolean {
  if (!(value instanceof Frozen) || value.members.size > 0) return false;
  const shape = shapeOf(value.original);
  return shape === undefined || shape === INSTANCE;
}

/** Whether frozen state, or one of its members, shows nothing of itself, and so is equal to any other. */
export function isOpaque(value: unknown): boolean {
  if (!(value instanceof Frozen)) return value === FUNCTION || value === undefined;
  const isLiteral = value.kind === "Object" || value.kind === "Array";
  return hidesState(value) || (isLiteral && [...value.members.values()].some(hidesState));
}
