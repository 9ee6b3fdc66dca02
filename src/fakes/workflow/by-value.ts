import { types } from "node:util";
import { retryDelayOf, withRetryDelay } from "./delays.js";
import { sdk } from "./sdk.js";

type Fields = Record<PropertyKey, unknown>;

/** What is crossing, in the SDK's words. */
export type Payload = "step arguments" | "step return value" | "step error";

const SERIALIZE = Symbol.for("workflow-serialize");
const DESERIALIZE = Symbol.for("workflow-deserialize");

/** Errors are told apart by name, so a subclass that keeps one of these names arrives as the built-in class. */
const BUILT_IN_ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
/** The runtime links the two sides of these. Here both sides have the same object. */
const LINKED = ["WritableStream", "AbortController", "AbortSignal"];
/** A function with one of these is a step, a workflow or a registered class, and crosses by its id. */
const FUNCTION_IDS = ["stepId", "workflowId", "classId"];

/** A value that cannot cross. The SDK's serializer, devalue, gives it this name and these messages. */
class Refusal extends Error {
  override readonly name = "DevalueError";
  readonly path: string;

  constructor(what: string, path: string) {
    super(`Cannot stringify ${what}`);
    this.path = path;
  }
}

/** On version 4, a value whose fate the light step does not model. */
export class UnmodelledError extends Error {
  constructor(what: string) {
    super(
      `workflow.step does not model what workflow 4 does with ${what}. Run the real runtime, with stillport({ workflows: true }).`,
    );
  }
}

/** What is left to read of each stream that has crossed. */
const unread = new WeakMap<ReadableStream, ReadableStream>();

/** Each crossing of a stream reads it from its start, as each attempt does on the runtime. */
function branchOf(stream: ReadableStream): ReadableStream {
  const [branch, rest] = (unread.get(stream) ?? stream).tee();
  unread.set(stream, rest);
  return branch;
}

const globalClass = (name: string): ObjectConstructor => (globalThis as Fields)[name] as ObjectConstructor;

const member = (key: string): string =>
  /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

/** The copy of an object that holds no other, or undefined if it is not one of those. */
function copyLeaf(value: object): object | undefined {
  // Only the bytes in view cross, and a Buffer, whose tag is Uint8Array, becomes one.
  if (types.isTypedArray(value)) return new (globalClass(value[Symbol.toStringTag]))(value);
  if (types.isDataView(value))
    return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
  const isBoxed = types.isBoxedPrimitive(value) && !types.isSymbolObject(value);
  if (isBoxed || types.isDate(value) || types.isRegExp(value) || types.isArrayBuffer(value))
    return structuredClone(value);
  if (value instanceof Request || value instanceof Response) return value.clone();
  if (value instanceof ReadableStream) return branchOf(value);
  if (value instanceof URL) return new URL(value.href);
  if (value instanceof URLSearchParams) return new URLSearchParams(value);
  return value instanceof Headers ? new Headers(value) : undefined;
}

/** An error with the class, name and message that `error` has after crossing. */
function blankError(error: Error): Error {
  const { name, message } = error;
  if (error.constructor === DOMException) return new DOMException(message, name);
  if (name === "FatalError") return new (sdk().FatalError)(message);
  if (name === "RetryableError") {
    const due = new Date((error as { retryAfter?: Date }).retryAfter ?? Number.NaN);
    const retryAfter = Number.isNaN(due.getTime()) ? undefined : due;
    return withRetryDelay(new (sdk().RetryableError)(message, { retryAfter }), retryDelayOf(error));
  }
  if (name === "AggregateError") return new AggregateError([], message);
  const BuiltIn = BUILT_IN_ERRORS.find((candidate) => candidate.name === name);
  return BuiltIn ? new BuiltIn(message) : Object.assign(new Error(message), { name });
}

function differsOn4(value: object): boolean {
  if (ArrayBuffer.isView(value)) return types.isDataView(value);
  return value instanceof DOMException || value instanceof AbortController || value instanceof AbortSignal;
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** One crossing. An object that is met twice is copied once, so cycles and shared parts survive. */
class Crossing {
  readonly #copies = new Map<object, unknown>();

  copy(value: unknown, path: string): unknown {
    if (typeof value === "symbol") throw new Refusal("a Symbol primitive", path);
    if (typeof value === "function") {
      if (SERIALIZE in value || FUNCTION_IDS.some((id) => id in value)) return value;
      throw new Refusal("a function", path);
    }
    if (typeof value !== "object" || value === null) return value;
    if (!this.#copies.has(value)) this.#copies.set(value, this.#copyObject(value, path));
    return this.#copies.get(value);
  }

  /** Makes `copy` known before its members are, so that they can lead back to it. */
  #begin<T>(value: object, copy: T): T {
    this.#copies.set(value, copy);
    return copy;
  }

  #copyObject(value: object, path: string): unknown {
    const Class = value.constructor as unknown as Record<symbol, (data: unknown) => unknown> | undefined;
    if (Class?.[SERIALIZE]) return Class[DESERIALIZE]!(this.copy(Class[SERIALIZE](value), `${path}.data`));
    if (sdk().major === 4 && differsOn4(value)) throw new Refusal("this kind of value", path);
    if (types.isNativeError(value) || value.constructor === DOMException)
      return this.#copyError(value as Error, path);
    if (types.isMap(value)) {
      const map = this.#begin(value, new Map());
      for (const [key, item] of this.copy([...value], path) as [unknown, unknown][]) map.set(key, item);
      return map;
    }
    if (types.isSet(value)) {
      const set = this.#begin(value, new Set());
      for (const item of this.copy([...value], path) as unknown[]) set.add(item);
      return set;
    }
    if (typeof (value as Fields).then === "function")
      throw new Refusal("a Promise or thenable — use stringifyAsync instead", path);
    if (Array.isArray(value)) {
      const array = this.#begin<unknown[]>(value, []);
      array.length = value.length;
      value.forEach((item, at) => (array[at] = this.copy(item, `${path}[${at}]`)));
      return array;
    }
    if (isPlain(value)) return this.#copyFields(value as Fields, path);
    if (LINKED.some((name) => value instanceof globalClass(name))) return value;
    const leaf = copyLeaf(value);
    if (leaf) return leaf;
    throw new Refusal("arbitrary non-POJOs", path);
  }

  #copyFields(value: Fields, path: string): Fields {
    if (Object.getOwnPropertySymbols({ ...value }).length > 0)
      throw new Refusal("POJOs with symbolic keys", path);
    const copy = this.#begin(value, (Object.getPrototypeOf(value) ? {} : Object.create(null)) as Fields);
    for (const key of Object.keys(value)) {
      if (key === "__proto__") throw new Refusal("objects with __proto__ keys", path);
      copy[key] = this.copy(value[key], path + member(key));
    }
    return copy;
  }

  #copyError(error: Error, path: string): Error {
    const { name, message, stack } = error;
    if (sdk().major === 4) return Object.assign(new Error(message), { name, stack });
    const copy = this.#begin(error, blankError(error));
    copy.stack = stack;
    if ("cause" in error) {
      // The runtime assigns the cause of these classes, and gives it to the constructor of the others.
      const enumerable = copy instanceof DOMException || /^(?:Fatal|Retryable)Error$/.test(copy.name);
      const value = this.copy(error.cause, `${path}.cause`);
      Object.defineProperty(copy, "cause", { value, enumerable, writable: true, configurable: true });
    }
    if (copy instanceof AggregateError)
      copy.errors = this.copy((error as AggregateError).errors, `${path}.errors`) as unknown[];
    return copy;
  }
}

/** A value as it arrives on the other side of a step. One that cannot cross throws the SDK's SerializationError. */
export function byValue<T>(value: T, payload: Payload): T {
  try {
    return new Crossing().copy(value, "") as T;
  } catch (cause) {
    const place = cause instanceof Refusal && cause.path ? ` at path "${cause.path}"` : "";
    if (sdk().major === 4) throw new UnmodelledError(`the ${payload}${place} (${(cause as Error).message})`);
    const verb = payload === "step return value" ? "returning" : "passing";
    const hint = `Ensure you're ${verb} workflow serializable types. Check the serialization docs to see what's serializable: https://workflow-sdk.dev/docs/foundations/serialization`;
    throw new (sdk().SerializationError)(`Failed to serialize ${payload}${place}`, { hint, cause });
  }
}
