import { EventEmitter } from "node:events";

/** Any function, as the engine calls it. */
export type Fn = (...args: unknown[]) => unknown;

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Whether `value` is an object literal, or has no prototype. */
export function isPlainObject(value: unknown): value is Record<PropertyKey, unknown> {
  if (!isObject(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Whether `value` was made by an ordinary class: not a literal, nor a built-in such as a Map or an Error. */
export function isInstance(value: unknown): value is object {
  return (
    isObject(value) && !isPlainObject(value) && Object.prototype.toString.call(value) === "[object Object]"
  );
}

/** Whether `value` is something that lives on, such as a stream or a connection, and not data. */
export function isHandle(value: unknown): boolean {
  return value instanceof EventEmitter || value instanceof EventTarget;
}

/** Whether `fn` is a class. The language fixes a class's `prototype`, and not a function's. */
export function isClass(fn: object): boolean {
  return Object.getOwnPropertyDescriptor(fn, "prototype")?.writable === false;
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  try {
    return isObject(value) && typeof (value as Partial<PromiseLike<unknown>>).then === "function";
  } catch {
    // A strict proxy refuses the names that it does not have.
    return false;
  }
}

/** Whether `value` is a promise with the language's own `then`, so that listening to it starts nothing. */
export function isEagerPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise && value.then === Promise.prototype.then;
}

/** Whether `value` is a promise and nothing more, so that another can take its place. */
export function isPlainPromise(value: unknown): value is Promise<unknown> {
  return isEagerPromise(value) && value.constructor === Promise && Object.keys(value).length === 0;
}

/** Whether `error` is a failed assertion. That of a matcher from `expect.extend` has no name of its own. */
export function isFailedAssertion(error: unknown): boolean {
  if (!isObject(error)) return false;
  return (error as Error).name === "AssertionError" || ("actual" in error && "expected" in error);
}
