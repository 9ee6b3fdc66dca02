import { inspect } from "node:util";
import { PORT } from "./brand.js";
import { isAsyncFunction, isClass } from "./functions.js";
import { isProbed, memberName, missingMethod } from "./missing-method.js";
import { portOf } from "./port.js";
import { isObject } from "./snapshot.js";
import { type Fn, recordFunction, type Recording } from "./users-function.js";

type Members = Record<string | symbol, unknown>;

/** What an object holds, read without running its getters. */
const heldBy = (value: object): unknown[] =>
  Object.values(Object.getOwnPropertyDescriptors(value)).map((descriptor) => descriptor.value as unknown);

/**
 * Whether a member is a group of methods, as `charges` is in `sdk.charges.create`, and not data: a
 * plain object that holds functions, or an instance of a class with `async` methods. In a real
 * client any class's instance is, since SDKs give promises from plain methods.
 */
function isGroup(value: unknown, isReal: boolean, depth = 3): boolean {
  if (depth === 0 || Object.prototype.toString.call(value) !== "[object Object]" || portOf(value))
    return false;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype && prototype !== Object.prototype) return isReal || heldBy(prototype).some(isAsyncFunction);
  return heldBy(value as object).some(
    (member) => typeof member === "function" || isGroup(member, false, depth - 1),
  );
}

/**
 * Forwards everything to the target, with the target as `this`, so private fields and getters work.
 * The proxy stands on an empty shell, because a proxy of a frozen object may not swap its methods.
 */
function recordObject(recording: Recording, path: string, target: Members): object {
  const wrapped = new Map<string | symbol, { readonly of: unknown; readonly as: unknown }>();

  function wrap(key: string | symbol, value: unknown): unknown {
    if (typeof value === "function") {
      if (key === "constructor" || value === (Object.prototype as Members)[key] || isClass(value))
        return value;
      if (typeof key === "symbol") return value.bind(target);
      return recordFunction(recording, memberName(path, key), value as Fn, { target, recorded: proxy });
    }
    if (typeof key === "symbol") return value;
    if (isGroup(value, recording.isReal))
      return recordObject(recording, memberName(path, key), value as Members);
    const isMissing = recording.isStub && !(key in target) && !isProbed(key);
    return isMissing ? missingMethod(recording.port, memberName(path, key)) : value;
  }

  function get(key: string | symbol): unknown {
    if (key === PORT) return recording.port;
    const value = target[key];
    const known = wrapped.get(key);
    if (known && known.of === value) return known.as;
    const as = wrap(key, value);
    wrapped.set(key, { of: value, as });
    return as;
  }

  const shell = Object.create({ [inspect.custom]: () => target }) as object;
  const proxy: object = new Proxy(shell, {
    get: (_shell, key) => get(key),
    set: (_shell, key, value) => Reflect.set(target, key, value),
    has: (_shell, key) => key === PORT || key in target,
    deleteProperty: (_shell, key) => Reflect.deleteProperty(target, key),
    defineProperty: (_shell, key, descriptor) => Reflect.defineProperty(target, key, descriptor),
    ownKeys: () => Reflect.ownKeys(target),
    getPrototypeOf: () => Reflect.getPrototypeOf(target),
    getOwnPropertyDescriptor(_shell, key) {
      const own = Reflect.getOwnPropertyDescriptor(target, key);
      if (!own) return undefined;
      const { enumerable = false } = own;
      return "value" in own
        ? { value: get(key), writable: true, enumerable, configurable: true }
        : { get: () => get(key), enumerable, configurable: true };
    },
  });
  return proxy;
}

/** Sends every call to an object's methods, or to a function, down the pipeline. */
export function record<T extends object>(recording: Recording, target: T): T {
  if (typeof target === "function") return recordFunction(recording, "", target as Fn) as T;
  if (isObject(target)) return recordObject(recording, "", target as Members) as T;
  throw new TypeError(
    `journal.record("${recording.port.name}", …) takes an object or a function, and was given ${inspect(target)}.`,
  );
}
