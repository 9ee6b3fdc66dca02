import type { Entry } from "../pipeline/call.js";
import type { Gate } from "../pipeline/port.js";
import { type Fn, isInstance, isPlainPromise, isThenable } from "../values/objects.js";
import { isProbed } from "./forwarding.js";

/** Names by which libraries tell a stream, an observable, a list or a cancellable job from a promise. */
const NOT_LINKS = new Set("abort cancel getReader length lift next pipe status subscribe".split(" "));

/** A call that a script has taken over. */
export interface ScriptedCall {
  readonly call: Entry;
  readonly gates: readonly Gate[];
  /** Calls the real method. */
  effect(): unknown;
  /** Makes a further call on what it gave. */
  follow(result: unknown, name: string, args: unknown[]): unknown;
}

/**
 * What a user's method gives when an async script stands in its way. Without running the method, nothing
 * tells whether it would have given a promise or a query builder, so this is a promise that can be built
 * on: `db.select().from(users)` ends in the script's answer. If the real method does run, the further
 * calls are made on its result when the program awaits this.
 */
export class ScriptedPromise extends Promise<unknown> {
  readonly #scripted: ScriptedCall;
  readonly #links: [name: string, args: unknown[]][] = [];
  #result: { readonly value: unknown } | undefined;
  #isAwaited = false;
  #onAwait: (() => void) | undefined;
  #isDissolved = false;

  static {
    const links = new Proxy(Object.create(Promise.prototype) as object, {
      get(inherited, key, promise: object) {
        if (
          typeof key === "symbol" ||
          key in inherited ||
          isProbed(key) ||
          NOT_LINKS.has(key) ||
          key.startsWith("_")
        )
          return Reflect.get(inherited, key, promise) as unknown;
        return #links in promise ? promise.#member(key) : undefined;
      },
    });
    Object.setPrototypeOf(this.prototype, links);
  }

  /** `answer` makes the call, given the effect to put behind its gates. */
  constructor(scripted: ScriptedCall, answer: (promise: ScriptedPromise) => Promise<unknown>) {
    let settle!: Fn;
    super((resolve) => (settle = resolve));
    this.#scripted = scripted;
    const answering = answer(this);
    // One that was only a part of another query must not fail on its own.
    const end = (): unknown => this.#isDissolved || settle(answering);
    answering.then(end, end);
  }

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  static callOf(promise: ScriptedPromise): Entry {
    return promise.#scripted.call;
  }

  /** The effect: the real method, with the further calls made on its result. A query is not run before it is awaited. */
  static run(promise: ScriptedPromise): unknown {
    const result = promise.#start();
    const isFinal = isPlainPromise(result) || !(isThenable(result) || isInstance(result));
    if (isFinal || promise.#isAwaited) return Promise.resolve(ScriptedPromise.build(promise));
    return new Promise<void>((resolve) => (promise.#onAwait = resolve)).then(() =>
      ScriptedPromise.build(promise),
    );
  }

  /** Undoes the call, which has turned out to be a fragment of another query. */
  static dissolve(promise: ScriptedPromise): void {
    if (promise.#isDissolved) return;
    promise.#isDissolved = true;
    const { call, gates } = promise.#scripted;
    call.note({ isBuilder: true });
    call.owner.withdraw(call);
    for (const gate of gates) gate.putBack?.();
  }

  /** What the real method gives, with the further calls made on it. */
  static build(promise: ScriptedPromise): unknown {
    let value = promise.#start();
    for (const [name, args] of promise.#links.splice(0)) value = promise.#scripted.follow(value, name, args);
    return (promise.#result = { value }).value;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- it is a promise
  override then<A = unknown, B = never>(
    onValue?: ((value: unknown) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#isAwaited = true;
    this.#onAwait?.();
    return super.then(onValue, onError);
  }

  /** A member that is read and never called was wanted from the answer. */
  #member(name: string): Fn {
    const { label, port } = this.#scripted.call.owner;
    const { problems } = port.engine;
    let isCalled = false;
    const message = `The code read .${name} from the promise that ${label} gave, and not from its answer. An \`await\` is missing.`;
    problems.watch({
      problems: () => (isCalled ? [] : [problems.create("not-given", message)]),
      dismiss: () => void (isCalled = true),
    });
    return (...args) => {
      isCalled = true;
      return this.#link(name, args);
    };
  }

  #link(name: string, args: unknown[]): this {
    const { call } = this.#scripted;
    this.#links.push([name, args]);
    call.note({ links: [...(call.details.links ?? []), { name, args: call.owner.keep(args) }] });
    return this;
  }

  #start(): unknown {
    return (this.#result ??= { value: this.#scripted.effect() }).value;
  }
}
