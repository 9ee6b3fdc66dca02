import { callbackGivenThis, isAsyncFunction, isClass } from "./functions.js";
import { type Effect, Method } from "./method.js";
import { memberName } from "./missing-method.js";
import type { Port } from "./port.js";
import { recordedFunction } from "./recorded-function.js";
import { isObject } from "./snapshot.js";

export type Fn = (...args: unknown[]) => unknown;

/** How a user's object is recorded. */
export interface Recording {
  readonly port: Port;
  /** Virtual time stands still while a call is in flight. */
  readonly isReal: boolean;
  /** An `async` method starts at once, and not on a later turn. */
  readonly isImmediate: boolean;
  /** A member that the target lacks is a method with no answer. */
  readonly isStub: boolean;
}

/** An object, and what its users hold in its place. */
export interface Owner {
  readonly target: object;
  readonly recorded: object;
}

/** Keeps time still for a promise, or for each step of an async iterator. */
function holdTime(method: Method, result: unknown): void {
  if (result instanceof Promise) method.port.engine.time.holdFor(method.label, result).catch(() => {});
  const iterator = result as Partial<AsyncIterableIterator<unknown>>;
  if (!isObject(result) || !iterator[Symbol.asyncIterator] || !iterator.next) return;
  const next = iterator.next.bind(iterator);
  Reflect.set(result, "next", (value: undefined) =>
    method.port.engine.time.holdFor(method.label, next(value)),
  );
}

/** A method deals with its target, and everyone else with the recorded object, so each is swapped at the border. */
function methodEffect(fn: Fn, { target, recorded }: Owner, isStub: boolean): Effect {
  // A stub's given methods may call its other methods, unless they need a class's private fields.
  const self = isStub && Object.getPrototypeOf(target) === Object.prototype ? recorded : target;
  const callbackAt = callbackGivenThis(fn);
  const outward = (value: unknown): unknown => (value === target ? recorded : value);
  const inward = (arg: unknown, at: number): unknown => {
    if (at !== callbackAt || typeof arg !== "function") return arg === recorded ? self : arg;
    return (...args: unknown[]) => (arg as Fn)(...args.map(outward));
  };
  return (args) =>
    outward(Reflect.apply(fn, self, callbackAt >= 0 || args.includes(recorded) ? args.map(inward) : args));
}

/** Sends the calls to a user's function, or to a method of `owner`, down the pipeline. */
export function recordFunction(recording: Recording, name: string, fn: Fn, owner?: Owner): Fn {
  const { port, isReal, isImmediate, isStub } = recording;
  const plain: Effect = owner ? methodEffect(fn, owner, isStub) : (args) => fn(...args);
  const real: Effect = (args, call) => {
    const result = plain(args, call);
    holdTime(method, result);
    return result;
  };
  const timing = isAsyncFunction(fn) && !isReal && !isImmediate ? "deferred" : "direct";
  const method = new Method(port, name, isReal ? real : plain, timing);
  method.original = fn;
  const recorded = Object.defineProperty(recordedFunction(method), "length", { value: fn.length });
  if ("_isMockFunction" in fn) return recorded;
  // A function can carry more, as `ky` has `ky.get`.
  for (const [key, member] of Object.entries(fn)) {
    const isMethod = typeof member === "function" && member !== fn && !isClass(member) && !owner;
    const value: unknown = isMethod
      ? recordFunction(recording, memberName(name, key), member as Fn, { target: fn, recorded })
      : member;
    Reflect.set(recorded, key, value);
  }
  return recorded;
}
