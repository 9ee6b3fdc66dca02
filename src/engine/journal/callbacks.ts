import { EventEmitter } from "node:events";
import { types } from "node:util";
import { methodOf } from "../pipeline/port.js";
import { type Fn, isClass, isInstance, isPlainObject } from "../values/objects.js";

/** Whether an argument is a function that the program wants called back. */
export function isCallback(arg: unknown): arg is Fn {
  return typeof arg === "function" && !methodOf(arg) && !isClass(arg);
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
