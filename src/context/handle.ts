import { type Origin, originOf, testPortsOf } from "../scope/context-port.js";
import { currentScope, runningHosts, SHARED } from "../scope/index.js";
import { type Definition, isScopeLost, reportLost } from "./definition.js";
import { EARLY_RESULTS, followTests, IS_IN_VITEST, isEarly, type Repeat } from "./early-result.js";
import { blank, createProxy, type Form, formOf, needsHandle } from "./form.js";
import { divertFields } from "./subclass.js";

type Key = string | symbol;
type Fn = (...args: unknown[]) => unknown;

/** Finds what a handle stands for in one implementation of its port. */
type Locate = (implementation: object) => unknown;

/** The handle whose proxy this is. One from another copy of the package has other private fields. */
function handleOf(value: unknown): Handle | undefined {
  const origin = originOf(value);
  return origin instanceof Handle ? origin : undefined;
}

/**
 * What code holds in place of a port, one of its methods or groups of methods, or an instance of its class.
 * Each use looks up the implementation anew, so a handle that was taken at import follows the test.
 */
export class Handle implements Origin, ProxyHandler<object> {
  readonly proxy: object;
  readonly definition: Definition;
  readonly #label: string;
  readonly #owner: Handle | undefined;
  readonly #locate: Locate | undefined;
  readonly #members = new Map<Key, Handle>();
  #isPrototype = false;
  /** What it stood for in the real implementation. It keeps to that, as a method that was taken does. */
  #real: unknown;
  #realIn: object | undefined;

  constructor(definition: Definition, form: Form, label: string, locate?: Locate, owner?: Handle) {
    this.definition = definition;
    this.#label = label;
    this.#owner = owner;
    this.#locate = locate;
    this.proxy = createProxy(form, this, () =>
      form === "object" && this.#shapeInScope() ? { ...this.proxy } : (this.#peek() ?? `[port ${label}]`),
    );
    SHARED.origins.set(this.proxy, this);
  }

  get isRoot(): boolean {
    return !this.#owner;
  }

  /** What it stands for in the caller's scope. */
  current(): object {
    return this.within(this.#scoped() ?? this.definition.real());
  }

  within(implementation: object): object {
    if (!this.#locate) return implementation;
    const found = implementation === this.#realIn ? this.#real : this.#locate(implementation);
    if (found === undefined || found === null)
      throw new TypeError(`${this.#label} is missing from the implementation that this scope was given.`);
    return found as object;
  }

  get(_shell: object, key: Key, receiver: object): unknown {
    const isOwn = receiver === this.proxy;
    if (typeof key === "symbol" && key === Symbol.hasInstance)
      return isOwn ? this.#isClassOf.bind(this) : Reflect.get(blank, key);
    const scoped = this.#scoped();
    // `await` asks whatever it is given for `then`, which is no reason to construct a lazy port.
    const implementation =
      scoped ?? this.definition.existing ?? (key === "then" ? undefined : this.definition.available());
    if (!implementation) return this.#unwired(key);
    const target = this.within(implementation);
    const value: unknown = isOwn ? (target as Record<Key, unknown>)[key] : Reflect.get(target, key, receiver);
    const known = this.#members.get(key);
    if (known && known.#realIn === implementation && known.#real === value) return known.proxy;

    const isPrototype = key === "prototype" && typeof target === "function" && value !== undefined;
    if (!isPrototype && (originOf(value) || !needsHandle(key, value))) {
      if (!scoped && typeof key === "string" && isScopeLost()) this.#checkLostRead(key);
      return key === "toJSON" ? (value ?? this.#toJSON(target)) : value;
    }
    const isCallable = typeof value === "function" && !isPrototype;
    const canCall = typeof known?.proxy === "function";
    // A stub can be called whatever it stands for. Elsewhere a handle keeps to the first value that it had.
    const fits = known && (scoped ? canCall || !isCallable : !known.#realIn && canCall === isCallable);
    const member = fits
      ? known
      : this.#addMember(key, !isCallable ? "object" : scoped ? "function" : formOf(value));
    member.#isPrototype = isPrototype;
    if (!scoped) [member.#real, member.#realIn] = [value, implementation];
    return member.proxy;
  }

  apply(_shell: object, self: unknown, args: unknown[]): unknown {
    const result = this.#call(this.#forUse(), self, args);
    return IS_IN_VITEST && isEarly() ? this.#followingTests(result, self, args) : result;
  }

  construct(_shell: object, args: unknown[], newTarget: Function): object {
    const implementation = this.#forUse();
    this.definition.hasInstances = true;
    // An instance may outlive the scope that made it, so each implementation of the class makes its own.
    const instances = new WeakMap<object, object>();
    const make = (of: object, type = this.within(of)): object =>
      Reflect.construct(this.within(of) as Fn, this.#bare(args, of), type as Fn) as object;
    const locate = (of: object): object => instances.get(of) ?? instances.set(of, make(of)).get(of)!;
    const instance = (form: Form): object =>
      new Handle(this.definition, form, `${this.#label}.prototype`, locate, this).proxy;
    if (newTarget === this.proxy) return instance(formOf(locate(implementation)));

    const made = make(implementation, newTarget);
    if (!this.#scoped()) divertFields(made, instance("object"), () => this.#scoped() !== undefined);
    // A stub knows nothing of subclasses.
    return made instanceof newTarget ? made : (Object.create(newTarget.prototype as object) as object);
  }

  set(_shell: object, key: Key, value: unknown, receiver: object): boolean {
    const target = this.within(this.#forUse());
    return Reflect.set(target, key, this.#inward(value), receiver === this.proxy ? target : receiver);
  }

  defineProperty(_shell: object, key: Key, descriptor: PropertyDescriptor): boolean {
    const value = "value" in descriptor && { value: this.#inward(descriptor.value) };
    return Reflect.defineProperty(this.within(this.#forUse()), key, { ...descriptor, ...value });
  }

  deleteProperty(_shell: object, key: Key): boolean {
    const target = this.within(this.#forUse());
    if (!Reflect.deleteProperty(target, key)) return false;
    // What stands in for a port would show the real value again.
    return !Object.hasOwn(this.#shapeInScope() ?? {}, key) || Reflect.set(target, key, undefined);
  }

  has(_shell: object, key: Key): boolean {
    return key in (this.#peek(true) ?? {}) || key in (this.#shapeInScope() ?? {});
  }

  ownKeys(): Key[] {
    return Reflect.ownKeys(this.current());
  }

  getOwnPropertyDescriptor(_shell: object, key: Key): PropertyDescriptor | undefined {
    const own = Reflect.getOwnPropertyDescriptor(this.#peek(true) ?? {}, key);
    return own && { ...own, configurable: true };
  }

  getPrototypeOf(): object | null {
    const target = this.#shapeInScope() ?? this.#peek(true);
    // Subclasses inherit from the handle, so the real prototype has to be above it.
    return this.#isPrototype ? target! : Reflect.getPrototypeOf(target ?? {});
  }

  setPrototypeOf(_shell: object, prototype: object | null): boolean {
    return Reflect.setPrototypeOf(this.within(this.#forUse()), prototype);
  }

  preventExtensions(): never {
    throw new TypeError(`The port ${this.#label} cannot be frozen. Freeze what you give to definePort.`);
  }

  #call(implementation: object, self: unknown, given: unknown[]): unknown {
    const fn = this.within(implementation) as Fn;
    if (typeof fn !== "function") throw new TypeError(`${this.#label} is not a function.`);
    const args = this.definition.hasInstances ? this.#bare(given, implementation) : given;
    const owner = this.#owner;
    if (!owner || (self !== owner.proxy && self !== undefined))
      return Reflect.apply(fn, handleOf(self)?.current() ?? self, args);
    const target = owner.within(implementation);
    const result = Reflect.apply(fn, target, args);
    return result === target ? owner.proxy : result;
  }

  /** What a call gives before the tests is kept, and used in tests, so it gets a handle if it can do something. */
  #followingTests(result: unknown, self: unknown, args: unknown[]): unknown {
    const { definition } = this;
    if (definition.isBuiltIn) return result;
    const repeat: Repeat = (of) => {
      const again = this.#call(of, self, args);
      return handleOf(again)?.within(of) ?? again;
    };
    // A builder's method changes it, and gives it back.
    if (result === this.#owner?.proxy) EARLY_RESULTS.get(result as object)?.calls.push(repeat);
    const label = `${this.#label}(…)`;
    return followTests(result, repeat, definition, label, (form, locate) => {
      definition.hasInstances = true;
      return new Handle(definition, form, label, locate, this).proxy;
    });
  }

  #scoped(): object | undefined {
    const scope = currentScope();
    return scope && this.definition.inScope(scope);
  }

  /** What stands in for a port holds only a part of it, so its class and its members are the real one's. */
  #shapeInScope(): object | undefined {
    return this.isRoot && this.#scoped() ? this.definition.shape : undefined;
  }

  /** The implementation for a call or a change, which a lost scope must not make on the real one. */
  #forUse(): object {
    const scoped = this.#scoped();
    if (!scoped && isScopeLost()) throw reportLost(this.#label);
    return scoped ?? this.definition.existing ?? this.definition.real();
  }

  /** Like `current`, but undefined for a port that is not wired, or is lazy unless it `constructs`. */
  #peek(constructs = false): object | undefined {
    const { definition } = this;
    const implementation = this.#scoped() ?? (constructs ? definition.available() : definition.existing);
    return implementation && this.within(implementation);
  }

  #addMember(key: Key, form: Form): Handle {
    const locate: Locate = (implementation) => (this.within(implementation) as Record<Key, unknown>)[key];
    const member = new Handle(this.definition, form, `${this.#label}.${String(key)}`, locate, this);
    this.#members.set(key, member);
    return member;
  }

  /** Modules are imported before the program wires its ports, so they may take a method that is yet to come. */
  #unwired(key: Key): unknown {
    if (key === Symbol.toPrimitive) return () => this.definition.real();
    if (typeof key === "symbol" || key === "then") return undefined;
    if (key in blank && !this.isRoot) return Reflect.get(Function.prototype, key);
    return (this.#members.get(key) ?? this.#addMember(key, "function")).proxy;
  }

  /** A real constant is harmless, unless a running test has put another in its place. */
  #checkLostRead(key: string): void {
    if ([...runningHosts()].some((host) => testPortsOf(host.ports)!.isProvided(this.definition)))
      throw reportLost(`${this.#label}.${key}`);
  }

  /** A lazy port passes for a function, which JSON would leave out. */
  #toJSON(target: object): unknown {
    return typeof this.proxy === "function" && typeof target === "object" ? () => target : undefined;
  }

  #isClassOf(item: unknown): boolean {
    const handle = handleOf(item);
    if (handle && handle.#owner === this) return true;
    const { existing } = this.definition;
    const classes = [this.current(), existing && this.within(existing)];
    return classes.some((type) => typeof type === "function" && item instanceof type);
  }

  /** A class's own code gets its instances bare, so that it can read their private fields. */
  #bare(args: unknown[], implementation: object): unknown[] {
    return args.map((arg) => {
      const handle = typeof arg === "object" ? handleOf(arg) : undefined;
      return handle?.definition === this.definition ? handle.within(implementation) : arg;
    });
  }

  /** A member that is put back, as a spy's restore does, must not lead to itself. */
  #inward(value: unknown): unknown {
    const handle = handleOf(value);
    return handle && handle.#owner === this ? handle.current() : value;
  }
}
