import { promisify, types } from "node:util";
import { methodOf, type Port, portOf } from "../pipeline/port.js";
import { MOCK_PROTOCOL } from "../pipeline/recorded-function.js";
import { METHOD, PORT } from "../values/brand.js";
import { type Fn, isClass, isInstance, isObject, isPlainObject } from "../values/objects.js";
import { Border } from "./border.js";
import {
  couldTakeObject,
  isCallback,
  isLentConnection,
  isPlatformMethod,
  isSameClient,
} from "./callbacks.js";
import { forwarding, isInherent, type Key, memberName } from "./forwarding.js";
import { Relays } from "./relays.js";
import type { MissingMembers } from "./stub.js";
import { UsersMethod } from "./users-method.js";

const NEW = { isNew: true };

/** What an object holds, read without running its getters. */
const fieldsOf = (value: object): PropertyDescriptor[] =>
  Object.values(Object.getOwnPropertyDescriptors(value));

/**
 * Whether a member is a group of methods, as `charges` is in `sdk.charges.create`, and not data: an
 * instance of a class that has methods, a proxy, or a literal that holds a function or such a group.
 */
function isGroup(value: unknown, depth = 3): value is object {
  if (depth === 0 || !isObject(value) || portOf(value)) return false;
  if (types.isProxy(value)) return !Array.isArray(value);
  const isLiteral = isPlainObject(value);
  if (!isLiteral && !isInstance(value)) return false;
  for (
    let owner: object | null = value;
    owner && owner !== Object.prototype;
    owner = Object.getPrototypeOf(owner)
  ) {
    const { constructor } = owner;
    const isMethod = ({ value: member }: PropertyDescriptor): boolean =>
      typeof member === "function" ? member !== constructor : isGroup(member, depth - 1);
    if (fieldsOf(owner).some(isMethod)) return true;
  }
  return false;
}

/** One user's port: the stand-ins for its objects and functions, and a method for each path. */
export class Recording {
  readonly port: Port;
  /** Its calls use the real platform, and virtual time stands still while they are in flight. */
  readonly isReal: boolean;
  readonly border = new Border();
  readonly #methods = new Map<string, UsersMethod>();
  readonly #relays = new Relays(
    (callback, self, args) => this.#callBack(callback, self, args),
    (relay, callback) => this.border.show(relay, callback),
  );
  /** Only a stub has these. */
  readonly #missing: MissingMembers | undefined;
  #client: object | undefined;

  constructor(port: Port, isReal: boolean, missing?: (recording: Recording) => MissingMembers) {
    this.port = port;
    this.isReal = isReal;
    this.#missing = missing?.(this);
  }

  /** The stand-in for the port itself. Without a target, it is a stub that may be called. */
  root(target: object | undefined): object {
    this.#client = target;
    return target ? this.standIn("", target) : this.#missing!.at("");
  }

  method(path: string): UsersMethod {
    return this.#methods.get(path) ?? this.#methods.set(path, new UsersMethod(this, path)).get(path)!;
  }

  /** Runs a part of a call to `method` that is the user's own code. */
  run<T>(method: UsersMethod, work: () => T): T {
    return this.isReal ? this.port.engine.time.holds.runReal(method.label, work) : work();
  }

  /** Calls a user's function with the caller's own arguments and `this`, less the stand-ins among them. */
  apply(method: UsersMethod, fn: Fn, self: unknown, args: unknown[]): unknown {
    const { border } = this;
    const original = border.originalOf(self);
    const needsStandIn = args.some(couldTakeObject) && !isPlatformMethod(fn, original);
    // A literal has no private fields, so it can run on its stand-in, and hand that on.
    const isOpen =
      (needsStandIn || this.#missing) && !this.isReal && isPlainObject(original) && !types.isProxy(original);
    const given = args.map((arg) => {
      // Every callback of a real client has to be led back out of its scope.
      if (isCallback(arg))
        return this.#relays.of(
          arg,
          this.isReal || (needsStandIn && !isOpen && original !== self && couldTakeObject(arg)),
        );
      if (!isObject(arg) || (isOpen && arg === self)) return arg;
      const inner = border.inward(arg);
      return inner === arg ? this.#relays.within(arg, this.isReal) : inner;
    });
    const receiver = isOpen ? self : original;
    return this.isReal
      ? this.run(method, () => Reflect.apply(fn, receiver, given))
      : Reflect.apply(fn, receiver, given);
  }

  /** What users get for a method's answer. A connection that a real pool lends is recorded as the pool is. */
  answer(value: unknown): unknown {
    return this.border.outward(this.border.outerOf(value) ?? this.#asClient(value, isLentConnection));
  }

  /** What users hold in place of `target`, which was found at `path`. `owner` is the stand-in that holds it. */
  standIn(path: string, target: object, owner?: object): object {
    const method = typeof target === "function" ? this.method(path) : undefined;
    method?.markFound();
    if (!method && !types.isProxy(target) && isInstance(target))
      for (const { value } of [{ value: target }, ...fieldsOf(target)]) this.port.history.addPart(value);
    const members = new Map<Key, { readonly of: unknown; readonly as: unknown }>();
    const missing = method && path ? undefined : this.#missing;
    const proxy = forwarding(target, {
      get: (key, self) => {
        if (key === PORT) return method && path ? undefined : this.port;
        if (key === METHOD) return method;
        if (method && Object.hasOwn(MOCK_PROTOCOL, key))
          return Reflect.get(MOCK_PROTOCOL, key, proxy) as unknown;
        const value: unknown = Reflect.get(target, key, self);
        if (value === undefined && missing && !(key in target)) return missing.read(path, key, proxy);
        if (typeof value !== "function" && !isObject(value)) return value;
        const known = members.get(key);
        if (known?.of === value) return known.as;
        const as = this.#member(path, key, value, target, proxy);
        members.set(key, { of: value, as });
        return as;
      },
      has: (key) =>
        key === PORT ||
        (method && (key === METHOD || key === "_isMockFunction")) ||
        missing?.keysAt(path).includes(key as string) === true,
      ...(missing && { extraKeys: () => missing.keysAt(path) }),
      set: (value) => this.border.inward(value),
      apply: (self, args) =>
        // What a stub was given works detached, as the rest of it does.
        method!.start(args, (given) =>
          this.apply(method!, target as Fn, self ?? (this.#missing && owner), given),
        ),
      construct: (args, newTarget) =>
        method!.start(
          args,
          (given) =>
            this.#construct(method!, target as Fn, given, newTarget === proxy ? undefined : newTarget),
          NEW,
        ) as object,
    });
    this.border.add(proxy, target);
    // A function may be found at many paths, and its identity as data is not the port's.
    if (!method || !path) this.border.show(target, proxy);
    return proxy;
  }

  #member(path: string, key: Key, value: object, target: object, proxy: object): unknown {
    if (typeof value === "function") {
      if (key === promisify.custom) return this.standIn(path, value, proxy);
      if (typeof key === "symbol" || value === Function.prototype.toString)
        return this.#unrecorded(value as Fn);
      const isErrorClass = isClass(value) && (value as Fn).prototype instanceof Error;
      if (key === "constructor") return this.border.outerOf(value) ?? value;
      if (isInherent(key, value) || isErrorClass || methodOf(value)?.port === this.port) return value;
      return this.border.outerOf(value) ?? this.standIn(memberName(path, key), value, proxy);
    }
    if (typeof key === "symbol" || this.border.isData(value)) return value;
    // Subclasses inherit from the stand-in, so the real prototype has to be above it.
    if (key === "prototype" && typeof target === "function")
      return this.standIn(memberName(path, key), Object.create(value) as object);
    return (
      this.border.outerOf(value) ?? (isGroup(value) ? this.standIn(memberName(path, key), value) : value)
    );
  }

  /** A member under a symbol, such as `Symbol.asyncDispose`. It runs on the real object. */
  #unrecorded(fn: Fn): Fn {
    return new Proxy(fn, {
      apply: (_fn, self, args) => Reflect.apply(fn, this.border.originalOf(self), args),
    });
  }

  /** The instances of a class share its `prototype`'s scripts. A subclass gets its own bare instance. */
  #construct(method: UsersMethod, fn: Fn, args: unknown[], subclass: Fn | undefined): object {
    const given = args.map((arg) => this.border.inward(arg));
    const instance = this.run(method, () => Reflect.construct(fn, given, subclass ?? fn) as object);
    const isBare = subclass !== undefined || !(isInstance(instance) || isPlainObject(instance));
    return isBare
      ? instance
      : (this.border.outerOf(instance) ?? this.standIn(memberName(method.name, "prototype"), instance));
  }

  /** Calls back into the program, with stand-ins for the object and for a transaction on it. */
  #callBack(callback: Fn, self: unknown, args: unknown[]): unknown {
    const given = args.map((arg) => this.border.outerOf(arg) ?? this.#asClient(arg, isSameClient));
    return this.port.engine.time.holds.leaveReal(() => Reflect.apply(callback, self, given));
  }

  #asClient(value: unknown, isClient: typeof isSameClient): unknown {
    return this.isReal && !portOf(value) && isClient(value, this.#client!) ? this.standIn("", value) : value;
  }
}
