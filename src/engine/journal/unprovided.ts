import { types } from "node:util";
import { hasBehaviour, originOf } from "../../scope/context-port.js";
import { methodOf } from "../pipeline/port.js";
import { isPlainObject, isPlainPromise } from "../values/objects.js";
import { type Key, memberName } from "./forwarding.js";
import { isContainer, replaceClients } from "./held-clients.js";
import { restoreAfterTests } from "./real-data.js";
import type { Recording } from "./recording.js";
import { MissingMembers } from "./stub.js";

/** An object of a defined port for which a test has provided nothing. It keeps what is assigned to it. */
export class Unprovided {
  /** Its one method, by which it counts as a group of methods and not as data. */
  toString(): string {
    return "[object Object]";
  }
}

/** The methods that `for await` and `using` call. Printers and equality checks call the other symbols' too. */
const CALLED_BY_SYNTAX = new Map<Key, string>(
  (["asyncIterator", "dispose", "asyncDispose"] as const).map((name) => [Symbol[name], `[Symbol.${name}]`]),
);

/** An instance's fields are not on its class, and its getters need those fields. */
function isKnownToClass(prototype: object | null, key: Key): boolean {
  if (!prototype) return false;
  const member = Object.getOwnPropertyDescriptor(prototype, key);
  return member ? "value" in member : isKnownToClass(Object.getPrototypeOf(prototype) as object | null, key);
}

/**
 * The members of a defined port that a test has not provided. The real implementation tells what each is:
 * a method becomes a stub, and a constant stays. Where it cannot tell, they are those of any partial stub.
 */
export class UnprovidedMembers extends MissingMembers {
  readonly #recording: Recording;
  /** The real functions and groups that have been read, by path. */
  readonly #real = new Map<string, object>();
  readonly #groups = new Map<string, object>();
  /** What the test has in place of each real container and promise. */
  readonly #held = new WeakMap<object, unknown>();
  /** What was provided is a whole client or class, so it lacks nothing that the real one cannot show. */
  isWhole = false;

  constructor(recording: Recording, real: object | undefined) {
    super(recording);
    this.#recording = recording;
    if (real) this.#real.set("", real);
  }

  override read(path: string, key: Key, standIn?: object): object | undefined {
    const word = typeof key === "string" ? key : CALLED_BY_SYNTAX.get(key);
    if (word === undefined) return undefined;
    const owner = this.#ownerOf(path, key);
    if (!owner) return this.isWhole ? undefined : super.read(path, key);
    // A literal has no private fields, so its getters can run on the stand-in, and see what the test gave.
    const isLiteral = isPlainObject(owner) && !types.isProxy(owner);
    const value: unknown = Reflect.get(owner, key, (isLiteral && standIn) || owner);
    return this.#inPlaceOf(value, memberName(path, word), key === "prototype") as object | undefined;
  }

  override keysAt(path: string): string[] {
    return [...Object.keys(this.#realAt(path) ?? {}), ...super.keysAt(path)];
  }

  /** What the test gets for the real `value` at `path`. */
  #inPlaceOf(value: unknown, path: string, isPrototype = false): unknown {
    // Another port, or what a getter took from the stand-in, follows the test already.
    if (originOf(value) || this.#recording.border.originalOf(value) !== value) return value;
    if (!isPrototype && (isContainer(value) || isPlainPromise(value))) {
      if (!this.#held.has(value)) this.#held.set(value, this.#withStubs(value, path));
      return this.#held.get(value);
    }
    if (!hasBehaviour(value) && !(value && (isPrototype || types.isProxy(value)))) {
      restoreAfterTests(value);
      return value;
    }
    this.#real.set(path, value as object);
    if (typeof value === "function") {
      const stub = this.at(path);
      // This marks it as a method, which may be read and never called.
      methodOf(stub);
      return stub;
    }
    if (!this.#groups.has(path)) this.#groups.set(path, this.#recording.standIn(path, new Unprovided()));
    return this.#groups.get(path);
  }

  /** A promise or a container gives a stub for each client that it holds, and its data as it is. */
  #withStubs(real: object, path: string): unknown {
    if (isContainer(real)) {
      restoreAfterTests(real);
      return replaceClients(real, path, (client, at) => this.#inPlaceOf(client, at));
    }
    const promise = (real as Promise<unknown>).then((value) => this.#inPlaceOf(value, path));
    // Reading it must not make a second unhandled rejection of the real one's.
    promise.catch(() => {});
    return promise;
  }

  /** The real object at `path`, if it can tell what its member `key` is. */
  #ownerOf(path: string, key: Key): object | undefined {
    const owner = this.#realAt(path);
    return owner && /(?:^|\.)prototype$/.test(path) && !isKnownToClass(owner, key) ? undefined : owner;
  }

  /** A group that was provided in part is reached without a `read`, so its real side is found from its owner's. */
  #realAt(path: string): object | undefined {
    if (this.#real.has(path) || path === "") return this.#real.get(path);
    const dot = path.lastIndexOf(".");
    const key = path.slice(dot + 1);
    const owner = this.#ownerOf(path.slice(0, Math.max(dot, 0)), key);
    const value: unknown = owner && Reflect.get(owner, key);
    return Object(value) === value ? (value as object) : undefined;
  }
}
