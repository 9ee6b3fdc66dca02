import { inspect } from "node:util";
import { PORT } from "./brand.js";
import { isAsyncFunction } from "./controls.js";
import { type Effect, Method } from "./method.js";
import { type Port, portOf } from "./port.js";
import { MOCK_PROTOCOL, recordedFunction } from "./recorded-function.js";
import { count } from "./render.js";
import { isObject } from "./snapshot.js";
import { showCall } from "./timeline.js";

type Fn = (...args: unknown[]) => unknown;
type Members = Record<string | symbol, unknown>;

/** Names that `await`, printers and equality checks look for. A stub must not seem to have them. */
const PROBED =
  /^(?:then|toJSON|inspect|asymmetricMatch|nodeType|tagName|hasAttribute|calls|mock|prototype|[$@_].*)$/;

export interface Recording {
  readonly port: Port;
  /** Virtual time stands still while a call is in flight. */
  readonly isReal: boolean;
  /** A member that the target lacks is a method with no answer. */
  readonly isStub: boolean;
}

const join = (path: string, key: string): string => (path ? `${path}.${key}` : key);

/** Records a function. `self` is its `this`, and is swapped for `recordedSelf` if it is returned. */
function recordFunction(
  recording: Recording,
  name: string,
  fn: Fn,
  self?: object,
  recordedSelf?: object,
): Fn {
  const { port, isReal } = recording;
  const effect: Effect = (args) => {
    const result = Reflect.apply(fn, self, args);
    if (isReal && result instanceof Promise) port.engine.time.holdFor(method.label, result).catch(() => {});
    return result === self ? recordedSelf : result;
  };
  const method = new Method(port, name, effect, isAsyncFunction(fn) && !isReal ? "deferred" : "direct");
  method.original = fn;
  return Object.assign(recordedFunction(method), ownMembers(fn));
}

/** What a function carries besides its code, such as `ky.get`, less what makes it a mock. */
function ownMembers(fn: Fn): object {
  return "_isMockFunction" in fn ? {} : { ...fn };
}

const unanswered: Effect = (_args, call) => {
  const { script, label, port } = call.owner;
  const used = script?.answersUsed ?? 0;
  const fix = `journal.on(${label}).resolves(…) or .returns(…)`;
  const error =
    used > 0
      ? port.engine.problems.report(
          "exhausted",
          `${showCall(call)} came after its script of ${count(used, "answer")} ran out. Add one with ${fix}, or find the extra call.`,
        )
      : port.engine.problems.report(
          "unscripted",
          `${showCall(call)} has no answer. Script one with ${fix}, or give the method to journal.stub.`,
        );
  if (call.owner.calls.at(-2)?.isAsync) return Promise.reject(error);
  throw error;
};

/** A stub's method that was not given. It may turn out to be a group, as `users` is in `db.users.find`. */
function missingMethod(recording: Recording, name: string): Fn {
  const members = new Map<string, Fn>();
  const group = new Proxy(MOCK_PROTOCOL, {
    get(protocol, key, receiver) {
      if (typeof key === "symbol" || key in protocol || PROBED.test(key))
        return Reflect.get(protocol, key, receiver) as unknown;
      if (!members.has(key)) members.set(key, missingMethod(recording, join(name, key)));
      return members.get(key);
    },
  });
  return recordedFunction(new Method(recording.port, name, unanswered, "direct"), group);
}

function isPlain(value: unknown): value is Members {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype && !portOf(value);
}

/** Whether a member is a plain object of methods, as `charges` is in `{ charges: { create } }`. */
function isGroup(value: unknown, depth = 3): boolean {
  if (depth === 0 || !isPlain(value)) return false;
  for (const key in value) {
    const member: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
    if (typeof member === "function" || isGroup(member, depth - 1)) return true;
  }
  return false;
}

const isClass = (fn: unknown): boolean => /^class\b/.test(Function.prototype.toString.call(fn));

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
      return recordFunction(recording, join(path, key), value as Fn, target, proxy);
    }
    if (typeof key === "symbol") return value;
    if (isGroup(value)) return recordObject(recording, join(path, key), value as Members);
    const isMissing = recording.isStub && !(key in target) && !PROBED.test(key);
    return isMissing ? missingMethod(recording, join(path, key)) : value;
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
