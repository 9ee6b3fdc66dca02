import { inspect } from "node:util";
import type { Fn } from "../values/objects.js";

export type Key = string | symbol;

/** What a stand-in does itself. Everything else goes to its target. */
export interface Traps {
  /** `self` is the target, unless the read came from an object that inherits from the stand-in. */
  get(key: Key, self: object): unknown;
  /** Whether it has a member that the target lacks. */
  has?(key: Key): boolean;
  /** The names of enumerable members that the target lacks. */
  extraKeys?(): string[];
  set?(value: unknown): unknown;
  apply?(self: unknown, args: unknown[]): unknown;
  construct?(args: unknown[], newTarget: Fn): object;
}

function blank(): void {}

/** Its subclass's private fields are put on `object`. */
class OnObject {
  constructor(object: object) {
    return object;
  }
}

/** A field that no trap or reflection sees. A WeakMap would keep each target, and its engine, until a full collection. */
class StandIn extends OnObject {
  readonly #target: object;

  constructor(proxy: object, target: object) {
    super(proxy);
    this.#target = target;
  }

  static targetOf(value: object): object | undefined {
    return Object(value) === value && #target in value ? value.#target : undefined;
  }
}

/** The object behind a stand-in. Undefined for anything else. */
export const targetOf = (standIn: object): object | undefined => StandIn.targetOf(standIn);

/**
 * A proxy for `target`. Getters and setters run on the target, so private fields work.
 * It stands on an empty shell, because a proxy of a frozen object may not swap its methods.
 */
export function forwarding(target: object, traps: Traps): object {
  // A bound function can be called and constructed, and has no fixed `prototype`.
  const shell = Object.assign(typeof target === "function" ? blank.bind(undefined) : {}, {
    [inspect.custom]: () => target,
  });
  const selfOf = (receiver: object): object => (receiver === proxy ? target : receiver);
  const proxy: object = new Proxy(shell, {
    get: (_shell, key, receiver: object) => traps.get(key, selfOf(receiver)),
    set: (_shell, key, value, receiver: object) =>
      Reflect.set(target, key, traps.set ? traps.set(value) : value, selfOf(receiver)),
    has: (_shell, key) => traps.has?.(key) === true || key in target,
    deleteProperty: (_shell, key) => Reflect.deleteProperty(target, key),
    defineProperty: (_shell, key, descriptor) => Reflect.defineProperty(target, key, descriptor),
    ownKeys: () => [...new Set([...Reflect.ownKeys(target), ...(traps.extraKeys?.() ?? [])])],
    getPrototypeOf: () => Reflect.getPrototypeOf(target),
    getOwnPropertyDescriptor(_shell, key) {
      const isExtra = traps.extraKeys?.().includes(key as string);
      const own = isExtra
        ? { value: undefined, enumerable: true }
        : Reflect.getOwnPropertyDescriptor(target, key);
      if (!own) return undefined;
      const { enumerable = false } = own;
      // Listing an object's members must not count as reading the hidden ones.
      if (!enumerable && typeof target === "function") return { ...own, configurable: true };
      return "value" in own
        ? { value: traps.get(key, target), writable: true, enumerable, configurable: true }
        : { get: () => traps.get(key, target), enumerable, configurable: true };
    },
    apply: (_shell, self, args: unknown[]) => traps.apply!(self, args),
    construct: (_shell, args: unknown[], newTarget) => traps.construct!(args, newTarget as Fn),
  });
  return new StandIn(proxy, target);
}

/** Whether a member belongs to the language and not to its object, so that calls to it are not recorded. */
export function isInherent(key: Key, value: unknown): boolean {
  return (
    key === "constructor" ||
    value === (Object.prototype as Record<Key, unknown>)[key] ||
    ((key === "call" || key === "apply" || key === "bind") && value === Function.prototype[key])
  );
}

/** The name of a member of the group at `path`. */
export const memberName = (path: string, key: string): string => (path ? `${path}.${key}` : key);

/** Names that `await`, printers and equality checks look for. A stand-in must not seem to have them. */
const PROBED =
  /^(?:then|toJSON|inspect|asymmetricMatch|nodeType|tagName|hasAttribute|_isMockFunction|(?:\$\$|@@|__).*)$/;

export const isProbed = (key: string): boolean => PROBED.test(key);
