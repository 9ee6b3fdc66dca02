import { types } from "node:util";
import { PORT } from "./brand.js";
import { isHandle, isInstance } from "./objects.js";

/** How one sort of object is taken apart into a flat list of members, and put together again. */
export interface Shape<T = never> {
  /** Reads the members, and runs none of the user's code. `before` are those that were last read. */
  read(value: T, before: readonly unknown[]): unknown[];
  /** A copy. With `fill`, it is still empty, so that cycles can point at it. */
  create(members: readonly unknown[], prototype: object | null): object;
  /** Only a shape with this has members that are themselves copied. */
  fill?(copy: T, members: readonly unknown[], original: T): void;
}

/** Stands for a member that is a getter. The copy reads it from the original. */
export const GETTER: unique symbol = Symbol("getter");
const HOLE = Symbol("hole");

/** Bytes are kept in pieces of this size, so that a small change keeps a small piece. */
const PIECE = 65_536;

// It tells a getter from a value without making a descriptor.
const lookUpGetter = (Object.prototype as { __lookupGetter__(key: PropertyKey): unknown }).__lookupGetter__;

export const isGetter = (owner: object, key: PropertyKey): boolean =>
  lookUpGetter.call(owner, key) !== undefined;

function inPairs(members: readonly unknown[], use: (key: never, value: never) => unknown): void {
  for (let at = 0; at < members.length; at += 2) use(members[at] as never, members[at + 1] as never);
}

const fields = (): Shape<Record<PropertyKey, unknown>> => ({
  read(value) {
    const members: unknown[] = [];
    for (const key of Object.keys(value)) members.push(key, isGetter(value, key) ? GETTER : value[key]);
    for (const key of Object.getOwnPropertySymbols(value))
      if (Object.prototype.propertyIsEnumerable.call(value, key))
        members.push(key, isGetter(value, key) ? GETTER : value[key]);
    return members;
  },
  create: (_members, prototype) => Object.create(prototype) as object,
  fill: (copy, members, original) =>
    inPairs(members, (key: PropertyKey, value: unknown) => {
      if (value === GETTER) Object.defineProperty(copy, key, { get: () => original[key], enumerable: true });
      else if (!(key in copy)) copy[key] = value;
      else Object.defineProperty(copy, key, { value, writable: true, enumerable: true, configurable: true });
    }),
});

const PLAIN = fields();
/** An instance of a class. Its private fields cannot be read. */
export const INSTANCE: Shape = fields();

const ARRAY: Shape<unknown[]> = {
  read: (list) => Array.from(list.keys(), (at) => (at in list ? list[at] : HOLE)),
  create: () => [],
  fill(copy, members) {
    members.forEach((member, at) => member === HOLE || (copy[at] = member));
    copy.length = members.length;
  },
};

function flatten(entries: Iterable<readonly [unknown, unknown]>): unknown[] {
  const members: unknown[] = [];
  for (const [key, value] of entries) members.push(key, value);
  return members;
}

const MAP: Shape<Map<unknown, unknown>> = {
  read: flatten,
  create: () => new Map(),
  fill: (copy, members) => inPairs(members, (key, value) => copy.set(key, value)),
};

const SET: Shape<Set<unknown>> = {
  read: (set) => [...set],
  create: () => new Set(),
  fill: (copy, members) => members.forEach((member) => copy.add(member)),
};

/** Headers, FormData and URLSearchParams. */
const APPENDED: Shape<Iterable<[string, unknown]>> = {
  read: flatten,
  create(members, prototype) {
    const copy = new (prototype!.constructor as typeof URLSearchParams)();
    inPairs(members, (name, value) => copy.append(name, value));
    return copy;
  },
};

/** The bytes of `value`, uncopied. One that was transferred has none. */
export function viewOf(value: ArrayBufferView | ArrayBuffer): Buffer {
  const whole = ArrayBuffer.isView(value) ? value.buffer : value;
  if (whole.byteLength === 0) return Buffer.alloc(0);
  return Buffer.from(whole, ArrayBuffer.isView(value) ? value.byteOffset : 0, value.byteLength);
}

/** Buffers, typed arrays, DataViews and ArrayBuffers. */
export const BYTES: Shape<ArrayBufferView | ArrayBuffer> = {
  read(value, before) {
    const bytes = viewOf(value);
    return Array.from({ length: Math.ceil(bytes.length / PIECE) }, (_, at) => {
      const piece = bytes.subarray(at * PIECE, (at + 1) * PIECE);
      return (before[at] as Buffer | undefined)?.equals(piece) ? before[at] : Buffer.from(piece);
    });
  },
  create(members, prototype) {
    const pieces = members as Buffer[];
    const bytes = Buffer.allocUnsafeSlow(pieces.reduce((length, piece) => length + piece.length, 0));
    pieces.forEach((piece, at) => bytes.set(piece, at * PIECE));
    if (prototype === Buffer.prototype) return bytes;
    const View = prototype!.constructor as typeof DataView;
    return prototype === ArrayBuffer.prototype ? bytes.buffer : new View(bytes.buffer);
  },
};

const BY_PROTOTYPE = new Map<unknown, Shape>([
  [Array.prototype, ARRAY],
  [Map.prototype, MAP],
  [Set.prototype, SET],
  [Date.prototype, { read: (date: Date) => [date.getTime()], create: ([time]) => new Date(time as number) }],
  [URL.prototype, { read: (url: URL) => [url.href], create: ([href]) => new URL(href as string) }],
  [URLSearchParams.prototype, APPENDED],
  [Buffer.prototype, BYTES],
  [ArrayBuffer.prototype, BYTES],
  [DataView.prototype, BYTES],
]);

/** The shape of `value`. Undefined for what is not data, or cannot be read without running its code. */
export function shapeOf(value: object): Shape | undefined {
  if (types.isProxy(value) || PORT in value) return undefined;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype) return PLAIN;
  if (prototype === null) return types.isModuleNamespaceObject(value) ? undefined : PLAIN;
  const known = BY_PROTOTYPE.get(prototype);
  if (known) return known;
  // A built-in typed array of any realm, and no subclass.
  if (types.isTypedArray(value) && Object.hasOwn(prototype, "BYTES_PER_ELEMENT")) return BYTES;
  // Naming `Headers` or `FormData` loads Node's fetch, so the name is checked first.
  const name = (prototype as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  if ((name === "Headers" || name === "FormData") && prototype === globalThis[name].prototype)
    return APPENDED;
  return isInstance(value) && !isHandle(value) ? INSTANCE : undefined;
}
