import { types } from "node:util";
import { type Fn, isPlainObject } from "../values/objects.js";
import { isGetter } from "../values/shapes.js";
import { isCallback } from "./callbacks.js";

type Call = (callback: Fn, self: unknown, args: unknown[]) => unknown;

/** A longer list is data, and is not searched for callbacks. */
const LONGEST_LIST = 100;

/**
 * Stand-ins for the callbacks that one port is given, so that what they are handed is recorded. An instance
 * cannot hand its stand-in on itself, since its private fields need the real `this`.
 *
 * A callback crosses the same way every time, so whatever stores it can find it again.
 */
export class Relays {
  /** By callback: its relay, or itself if it has crossed bare. */
  readonly #known = new WeakMap<Fn, Fn>();
  readonly #call: Call;
  readonly #made: (relay: Fn, callback: Fn) => void;

  /** `call` stands between the port and a callback. `made` hears of each new relay. */
  constructor(call: Call, made: (relay: Fn, callback: Fn) => void) {
    this.#call = call;
    this.#made = made;
  }

  /** `callback` as the port gets it. `isWanted` decides the first time. */
  of(callback: Fn, isWanted: boolean): Fn {
    const known = this.#known.get(callback) ?? (isWanted ? this.#create(callback) : callback);
    this.#known.set(callback, known);
    return known;
  }

  /** A list or literal with its callbacks relayed: all, or those that have been before. Itself if that changes nothing. */
  within(value: object, isWanted: boolean): object {
    if (
      types.isProxy(value) ||
      !(Array.isArray(value) ? value.length <= LONGEST_LIST : isWanted && isPlainObject(value))
    )
      return value;
    let copy: object | undefined;
    for (const key of Object.keys(value)) {
      const member: unknown = isGetter(value, key) ? undefined : Reflect.get(value, key);
      const relay = isCallback(member) ? this.of(member, isWanted) : member;
      if (relay !== member)
        Reflect.set((copy ??= Array.isArray(value) ? [...value] : { ...value }), key, relay);
    }
    return copy ?? value;
  }

  #create(callback: Fn): Fn {
    const relay = new Proxy(callback, {
      apply: this.#call,
      // An emitter looks here for the listener behind a wrapper.
      get: (_callback, key) => (key === "listener" ? callback : (Reflect.get(callback, key) as unknown)),
    });
    this.#made(relay, callback);
    return relay;
  }
}
