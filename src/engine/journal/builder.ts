import type { Entry, Link } from "../pipeline/call.js";
import type { Effect } from "../pipeline/method.js";
import { type Fn, isClass, isThenable } from "../values/objects.js";
import type { Snapshot } from "../values/snapshot.js";
import { forwarding, isInherent, type Key } from "./forwarding.js";
import type { UsersMethod } from "./users-method.js";

const AWAITING = new Set<Key>(["then", "catch", "finally"]);

/**
 * Follows what a method gave when that has not run yet: a lazy promise, a query, or something to build
 * one with. Each further call goes down the pipeline and takes the place of the one before it, so the
 * journal holds one call for each query that ran. A thenable enters the journal when it is awaited.
 */
export class Builder {
  readonly proxy: object;
  readonly #method: UsersMethod;
  readonly #target: object;
  /** The arguments of the call that the chain began with. */
  readonly #args: Snapshot<unknown[]>;
  #links: readonly Link[] = [];
  /** The call that stands for it in the journal, until a further one does. */
  #call: Entry | undefined;
  /** A promise runs once, however often it is awaited. Any other thenable runs each time. */
  #answer: Promise<unknown> | undefined;

  constructor(method: UsersMethod, target: object, args: Snapshot<unknown[]>, call: Entry) {
    this.#method = method;
    this.#target = target;
    this.#args = args;
    this.proxy = forwarding(target, { get: (key) => this.#member(key) });
    method.recording.border.add(this.proxy, target);
    // A handle that is given again stays the same. A query is the call that made it.
    if (!isThenable(target)) method.recording.border.show(target, this.proxy);
    this.#madeBy(call);
  }

  #madeBy(call: Entry): void {
    call.note({ isBuilder: true });
    this.#links = call.details.links ?? [];
    if (isThenable(this.#target)) this.#method.withdraw(call);
    else this.#call = call;
  }

  #member(key: Key): unknown {
    const value: unknown = Reflect.get(this.#target, key);
    if (typeof value !== "function" || isInherent(key, value) || isClass(value)) return value;
    if (typeof key === "symbol") return value.bind(this.#target);
    if (AWAITING.has(key) && isThenable(this.#target))
      return (...handlers: unknown[]) => (this.#await()[key as "then"] as Fn)(...handlers);
    return (...args: unknown[]) =>
      this.#link(key, args, (given, call) => {
        const result = this.#method.recording.apply(this.#method, value as Fn, this.#target, given);
        if (result !== this.#target) return this.#method.following(result, this.#args, call);
        this.#madeBy(call);
        return this.proxy;
      });
  }

  #await(): Promise<unknown> {
    const query = this.#target as PromiseLike<unknown>;
    const start = (): Promise<unknown> => new Promise((resolve, reject) => void query.then(resolve, reject));
    const answer =
      this.#answer ??
      (async () => this.#link("then", [], () => this.#method.recording.run(this.#method, start)))();
    if (query instanceof Promise) this.#answer = answer;
    return answer;
  }

  #link(name: string, args: unknown[], effect: Effect): unknown {
    if (this.#call) this.#method.withdraw(this.#call);
    this.#call = undefined;
    const links = [...this.#links, { name, args: this.#method.keep(args) }];
    return this.#method.call(this.#method.withoutFragments(args), this.#args, effect, { links });
  }
}
