import { types } from "node:util";
import { PORT } from "./brand.js";
import { isObject } from "./objects.js";
import { BYTES, GETTER, INSTANCE, isGetter, type Shape, shapeOf, viewOf } from "./shapes.js";
import { Versioned } from "./versioned.js";

/** Literals with no more members than this in all are copied outright, which is quicker than tracking them. */
const SMALL = 64;

/** A large value as it was at one moment. It is rebuilt each time that it is read. */
export class Kept<T> {
  readonly read: () => T;

  constructor(read: () => T) {
    this.read = read;
  }

  /** Looks at one prototype only: walking a fetched response's chain would load Node's fetch. */
  static [Symbol.hasInstance](value: unknown): boolean {
    return isObject(value) && Object.getPrototypeOf(value) === Kept.prototype;
  }
}

/** A value as it was: either the copy itself, or the means to rebuild it. */
export type Snapshot<T> = T | Kept<T>;

export function valueOf<T>(kept: Snapshot<T>): T {
  return kept instanceof Kept ? kept.read() : kept;
}

/**
 * Remembers values as they were. An object that it has seen before costs only what has changed in it.
 *
 * Literals, Map, Set, Date, URL, URLSearchParams, Headers, FormData and bytes come back as copies, at
 * any depth and with their cycles. An instance of a class comes back as itself, unless its public
 * fields have changed since. Anything else keeps its identity, and no getter is run.
 */
export class History {
  /** The size of the bytes that it holds, which are not on the heap. */
  bytes = 0;
  readonly #isShared: boolean;
  #known: WeakMap<object, Versioned> | undefined;
  #parts: WeakSet<object> | undefined;
  #version = 0;
  #room = 0;

  /** Without `isShared`, each value is copied at once and in full, and an instance always comes back as itself. */
  constructor(isShared: boolean) {
    this.#isShared = isShared;
  }

  keep<T>(value: T): Snapshot<T> {
    if (!isObject(value)) return value;
    this.#room = SMALL;
    const copy = this.#copySmall(value);
    if (this.#room >= 0) return copy as T;
    const [root] = this.#scan([value]);
    const version = this.#version;
    const read = (): T => this.#rebuild(root as Versioned, version) as T;
    if (this.#isShared) return new Kept(read);
    this.#known = undefined;
    return read();
  }

  /** Notes a part of the recorded object, such as its connection. An instance that points at one does not own it, so it is not copied. */
  addPart(value: unknown): void {
    if (isObject(value) && shapeOf(value) === INSTANCE) (this.#parts ??= new WeakSet()).add(value);
  }

  #shapeOf(value: object): Shape | undefined {
    const shape = shapeOf(value);
    return shape === INSTANCE && !this.#isShared ? undefined : shape;
  }

  /** A copy of a small tree of literals. If `value` is anything else, `#room` ends below 0. */
  #copySmall(value: object): unknown {
    if (this.#room < 0 || types.isProxy(value)) return value;
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Array.prototype) {
      if ((this.#room -= (value as unknown[]).length) < 0) return value;
      return (value as unknown[]).map((item) => (isObject(item) ? this.#copySmall(item) : item));
    }
    if (prototype !== Object.prototype || PORT in value) return this.#copyLeaf(value, prototype);
    for (const key in value) if (--this.#room < 0 || isGetter(value, key)) return (this.#room = -1);
    const copy: Record<string, unknown> = { ...value };
    for (const key in copy) {
      const member = copy[key];
      if (isObject(member)) copy[key] = this.#copySmall(member);
    }
    return copy;
  }

  #copyLeaf(value: object, prototype: object | null): unknown {
    const shape = this.#shapeOf(value);
    if (!shape) return value;
    if (shape.fill || (shape === BYTES && this.#isShared)) return (this.#room = -1);
    if (shape !== BYTES) return shape.create(shape.read(value as never, []), prototype);
    this.bytes += (value as ArrayBuffer).byteLength;
    return shape.create([viewOf(value as ArrayBuffer)], prototype);
  }

  /** Brings all that `roots` reach up to date, as a new version. It goes breadth first, so depth cannot overflow the stack. */
  #scan(roots: readonly object[]): unknown[] {
    const version = ++this.#version;
    const known = (this.#known ??= new WeakMap());
    const waiting: object[] = [];
    const reach = (value: object): object => {
      let node = known.get(value);
      if (!node) {
        const shape = this.#shapeOf(value);
        if (!shape) return value;
        known.set(value, (node = new Versioned(shape, Object.getPrototypeOf(value) as object | null)));
      }
      if (node.seenAt !== version) waiting.push(value, node);
      node.seenAt = version;
      return node;
    };
    const found = roots.map(reach);
    for (let next = 0; next < waiting.length; next += 2) {
      const [value, node] = [waiting[next]!, waiting[next + 1] as Versioned];
      const members = node.shape.read(value as never, node.members);
      if (node.shape === INSTANCE) node.original = value;
      for (let at = 0; at < members.length; at++) {
        const member = members[at];
        if (member === GETTER) node.original = value;
        else if (node.shape === INSTANCE && this.#parts?.has(member as object)) continue;
        else if (node.shape.fill && isObject(member)) members[at] = reach(member);
        else if (node.shape === BYTES && member !== node.members[at]) this.bytes += (member as Buffer).length;
      }
      node.update(members, version);
    }
    return found;
  }

  #rebuild(root: Versioned, version: number): unknown {
    const past = new Map([[root, root.membersAt(version)]]);
    // A Map's iterator also visits what is added on the way.
    for (const members of past.values()) {
      for (const member of members)
        if (member instanceof Versioned && !past.has(member)) past.set(member, member.membersAt(version));
    }
    const changed = this.#changedSince(version, past);
    const copies = new Map<unknown, object>();
    for (const [node, members] of past) {
      const isSame = node.shape === INSTANCE && !changed.has(node);
      copies.set(node, isSame ? node.original! : node.shape.create(members, node.prototype));
    }
    for (const [node, members] of past) {
      const copy = copies.get(node);
      if (copy === node.original) continue;
      const filling = members.map((member) => (member instanceof Versioned ? copies.get(member) : member));
      node.shape.fill?.(copy as never, filling, node.original as never);
    }
    return copies.get(root);
  }

  /** Those of `past` that have changed since, or hold something that has. Only instances need to know. */
  #changedSince(version: number, past: ReadonlyMap<Versioned, readonly unknown[]>): Set<Versioned> {
    const instances = [...past.keys()].filter(({ shape }) => shape === INSTANCE);
    if (instances.length === 0) return new Set();
    this.#scan(instances.map(({ original }) => original!));
    const holders = new Map<unknown, Versioned[]>([...past.keys()].map((node) => [node, []]));
    for (const [node, members] of past) for (const member of members) holders.get(member)?.push(node);
    const changed = new Set([...past.keys()].filter((node) => node.hasChangedSince(version)));
    for (const node of changed) for (const holder of holders.get(node)!) changed.add(holder);
    return changed;
  }
}

/** A copy of `value` as it is now, by the rules of `History`. Instances of classes keep their identity. */
export function snapshot<T>(value: T): T {
  return valueOf(new History(false).keep(value));
}
