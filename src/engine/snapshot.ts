import { PORT } from "./brand.js";

/** Up to this many objects, searching a list is quicker than keeping a map. */
const SHORT_LIST = 16;

type Fields = Record<string, unknown>;

/** Copies that hold nothing further to copy, by the prototype of the original. */
const LEAVES = new Map<unknown, (value: never) => object>([
  [Date.prototype, (date: Date) => new Date(date)],
  [Buffer.prototype, (bytes: Buffer) => Buffer.from(bytes)],
  [ArrayBuffer.prototype, (bytes: ArrayBuffer) => bytes.slice(0)],
  [URL.prototype, (url: URL) => new URL(url.href)],
  [URLSearchParams.prototype, (params: URLSearchParams) => new URLSearchParams(params)],
  [
    DataView.prototype,
    ({ buffer, byteOffset, byteLength }: DataView) =>
      new DataView(buffer.slice(byteOffset, byteOffset + byteLength)),
  ],
]);

const TYPED_ARRAY: unknown = Object.getPrototypeOf(Uint8Array.prototype);

function copyLeaf(value: object, prototype: object): object {
  const copy = LEAVES.get(prototype);
  if (copy) return copy(value as never);
  if (Object.getPrototypeOf(prototype) === TYPED_ARRAY) return (value as Uint8Array).slice();
  // Naming `Headers` or `FormData` loads Node's fetch, so the name is checked first.
  const name = prototype.constructor?.name;
  if (name === "Headers" && prototype === Headers.prototype) return new Headers(value as Headers);
  return name === "FormData" && prototype === FormData.prototype ? copyForm(value as FormData) : value;
}

function copyForm(form: FormData): FormData {
  const copy = new FormData();
  for (const [name, value] of form) copy.append(name, value);
  return copy;
}

/** Copies breadth first, so that depth cannot overflow the stack. */
class Copier {
  /** Originals and their copies, in pairs. It is both the work list and the record of what was seen. */
  readonly #pairs: object[] = [];
  #index: Map<object, object> | undefined;

  /** The copy of `value`, whose members are still the originals until `finish`. */
  start(value: object): object {
    const known = this.#find(value);
    if (known) return known;
    let copy: object;
    try {
      const prototype = Object.getPrototypeOf(value) as object | null;
      if (prototype === Object.prototype) {
        if (PORT in value) return value;
        copy = { ...value };
      } else if (prototype === Array.prototype) copy = (value as unknown[]).slice();
      else if (prototype === Map.prototype) copy = new Map();
      else if (prototype === Set.prototype) copy = new Set();
      else if (prototype === null) copy = Object.assign(Object.create(null) as object, value);
      else return copyLeaf(value, prototype);
    } catch {
      // A getter threw, or the bytes were transferred. Recording must not change what the call does.
      return value;
    }
    this.#pairs.push(value, copy);
    this.#index?.set(value, copy);
    return copy;
  }

  finish(): void {
    const pairs = this.#pairs;
    for (let at = 0; at < pairs.length; at += 2) {
      const copy = pairs[at + 1]!;
      if (Array.isArray(copy)) {
        for (let index = 0; index < copy.length; index++) {
          const item: unknown = copy[index];
          if (isObject(item)) copy[index] = this.start(item);
        }
      } else if (copy instanceof Map) {
        for (const [key, item] of pairs[at] as Map<unknown, unknown>)
          copy.set(this.#member(key), this.#member(item));
      } else if (copy instanceof Set) {
        for (const item of pairs[at] as Set<unknown>) copy.add(this.#member(item));
      } else {
        for (const key in copy) {
          const item = (copy as Fields)[key];
          if (isObject(item)) (copy as Fields)[key] = this.start(item);
        }
      }
    }
  }

  #member(value: unknown): unknown {
    return isObject(value) ? this.start(value) : value;
  }

  #find(value: object): object | undefined {
    const pairs = this.#pairs;
    if (pairs.length < SHORT_LIST * 2) {
      for (let at = 0; at < pairs.length; at += 2) if (pairs[at] === value) return pairs[at + 1];
      return undefined;
    }
    if (!this.#index) {
      this.#index = new Map();
      for (let at = 0; at < pairs.length; at += 2) this.#index.set(pairs[at]!, pairs[at + 1]!);
    }
    return this.#index.get(value);
  }
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/**
 * A value as it is now. Plain objects, arrays, Map, Set, Date, URL, URLSearchParams, Headers,
 * FormData and bytes are copied at any depth, with their cycles. Anything else keeps its identity.
 */
export function snapshot<T>(value: T): T {
  if (!isObject(value)) return value;
  const copier = new Copier();
  const copy = copier.start(value);
  copier.finish();
  return copy as T;
}
