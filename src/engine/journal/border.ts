import { isInstance, isObject, isThenable } from "../values/objects.js";

/** An argument that is built only if the real method is called. */
export class Fragment {
  readonly build: () => unknown;

  constructor(build: () => unknown) {
    this.build = build;
  }
}

/**
 * Keeps identity whole between a recorded object and its users. The object's own code deals in its own
 * parts, and everyone else in what stands in for them, so each is swapped as it crosses.
 */
export class Border {
  /** By stand-in. */
  readonly #originals = new WeakMap<object, object>();
  /** By what the object's own code holds: what its users hold in its place. */
  readonly #outside = new WeakMap<object, object>();
  /** Instances that users have held bare. They are data, and are never recorded. */
  readonly #data = new WeakSet<object>();

  /** Has `standIn` swapped for `original` on its way in. */
  add(standIn: object, original: object): void {
    this.#originals.set(standIn, original);
  }

  /** Has `inner` swapped for `outer` on its way out. */
  show(inner: object, outer: object): void {
    this.#outside.set(inner, outer);
  }

  /** Whether users already hold `value`, or something in its place. */
  isKnown(value: object): boolean {
    return this.#outside.has(value) || this.#data.has(value);
  }

  isData(value: object): boolean {
    return this.#data.has(value);
  }

  /** What users hold in place of `value`, if anything. */
  outerOf(value: unknown): object | undefined {
    return this.#outside.get(value as object);
  }

  /** What `value` stands in for, or else itself. */
  originalOf(value: unknown): unknown {
    return this.#originals.get(value as object) ?? value;
  }

  /** An argument, or a value that is assigned, as the object's own code should get it. */
  inward(value: unknown): unknown {
    if (!isObject(value)) return value;
    if (value instanceof Fragment) return value.build();
    // Queries that are handed over in a list, as to Prisma's `$transaction`, are parts of that one call.
    if (Array.isArray(value) && value.some(this.#isQuery)) return value.map((item) => this.originalOf(item));
    const original = this.#originals.get(value);
    if (!original && isInstance(value) && !this.#outside.has(value)) this.#data.add(value);
    return original ?? value;
  }

  readonly #isQuery = (item: unknown): boolean => isThenable(this.#originals.get(item as object));

  /** A result, as users should get it. */
  outward(value: unknown): unknown {
    if (!isObject(value) && typeof value !== "function") return value;
    const outer = this.#outside.get(value);
    if (!outer && isInstance(value) && !this.#originals.has(value)) this.#data.add(value);
    return outer ?? value;
  }
}
