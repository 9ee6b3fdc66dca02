import { EventEmitter } from "node:events";
import { Stream } from "node:stream";
import { types } from "node:util";
import { METHOD } from "../values/brand.js";
import { type Fn, isClass, isHandle, isInstance, isPlainObject } from "../values/objects.js";

/** Whether an argument is a function that the program wants called back. */
export function isCallback(arg: unknown): arg is Fn {
  return typeof arg === "function" && !(METHOD in arg) && !isClass(arg);
}

/** Whether it could be handed the object, as `work` is in `transaction(work)`. */
export function couldTakeObject(arg: unknown): arg is Fn {
  return isCallback(arg) && arg.length > 0;
}

/** Whether `fn` is the platform's own, as an emitter's `on` and a Map's `set` are. Those keep what they are given. */
export function isPlatformMethod(fn: Fn, self: unknown): boolean {
  const isBuiltIn = typeof self === "object" && !isPlainObject(self) && !isInstance(self);
  return isBuiltIn || fn === Reflect.get(EventEmitter.prototype, fn.name);
}

function classesOf(value: object): object[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const isShared = !prototype || prototype === Object.prototype || prototype === EventEmitter.prototype;
  return isShared ? [] : [prototype, ...classesOf(prototype)];
}

/**
 * Whether what a real client hands to a callback is that client again, as a transaction is: both are
 * functions or proxies, they share a class, or it is a literal that has one of the client's methods.
 */
export function isSameClient(value: unknown, client: object): value is object {
  if (typeof value === "function" || typeof client === "function") return typeof value === typeof client;
  if (types.isProxy(value) && types.isProxy(client)) return true;
  if (isInstance(value)) return classesOf(client).some((prototype) => prototype.isPrototypeOf(value));
  const isMethod = ([key, { value: member }]: [string, PropertyDescriptor]): boolean =>
    typeof member === "function" && key in client;
  return isPlainObject(value) && Object.entries(Object.getOwnPropertyDescriptors(value)).some(isMethod);
}

/** Whether what a real client answers with is a connection of its own: a live thing that has one of the client's methods. */
export function isLentConnection(value: unknown, client: object): value is object {
  if (typeof value === "function") return typeof client === "function";
  if (!isInstance(value) || !isHandle(value)) return false;
  const methodsOf = (owner: object): string[] =>
    classesOf(owner).flatMap((prototype) => Object.getOwnPropertyNames(prototype));
  const shared = new Set(methodsOf(client));
  return (
    !(value instanceof Stream) && methodsOf(value).some((name) => name !== "constructor" && shared.has(name))
  );
}
