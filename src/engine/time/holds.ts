import { currentScope, type Scope, type ScopeHost } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { isEagerPromise, isObject } from "../values/objects.js";
import { type HeldScope, heldScopeOf, type Hold } from "./origin.js";

/** The real work that one clock has been told to wait for. */
export class Holds extends Set<Hold> {
  readonly #host: ScopeHost;
  readonly #isReal: boolean;
  readonly #onEnd: () => void;
  /** Fails each callback into the program that is under way. */
  readonly #callbacks = new Set<(error: Error) => void>();
  #hasRunReal = false;

  /** `isReal` says that the whole test is on real things. */
  constructor(host: ScopeHost, isReal: boolean, onEnd: () => void) {
    super();
    this.#host = host;
    this.#isReal = isReal;
    this.#onEnd = onEnd;
  }

  get hasRunReal(): boolean {
    return this.#hasRunReal;
  }

  /** Whether one of them keeps time still now. */
  get isHolding(): boolean {
    const mayBeBlocked = this.#callbacks.size > 0;
    return (
      this.size > 0 &&
      [...this].some(({ callbacks, isBlocked }) => callbacks === 0 && !(isBlocked && mayBeBlocked))
    );
  }

  /** A silent statement may wait for a lock whose transaction is asleep on this clock, and then only moving time frees it. */
  assumeBlocked(): void {
    if (this.#callbacks.size > 0) for (const hold of this) hold.isBlocked = true;
  }

  /** Keeps time still until `work` settles. */
  async until<T>(hold: Hold, work: PromiseLike<T>): Promise<T> {
    this.add(hold);
    try {
      return await work;
    } finally {
      this.delete(hold);
      this.#onEnd();
    }
  }

  /** Runs `work` on the real platform. Time stands still for a promise that it gives, and for each step of an async iterator. */
  runReal<T>(label: string, work: () => T): T {
    const hold = { label, callbacks: 0 };
    this.#hasRunReal = true;
    const scope: HeldScope = { parent: currentScope(), host: this.#host, isReal: true, hold };
    const result = runInScope(scope, work);
    if (isEagerPromise(result)) this.until(hold, result).catch(() => {});
    const iterator = result as Partial<AsyncIterableIterator<unknown>>;
    if (isObject(result) && iterator[Symbol.asyncIterator] && iterator.next) {
      const next = iterator.next.bind(iterator);
      Reflect.set(result, "next", (value: undefined) => this.runReal(label, () => next(value)));
    }
    return result;
  }

  /** Runs one piece of real work. What it leaves running, such as a server, is the caller's own again once it has settled. */
  async runRealOnce<T>(label: string, work: () => T): Promise<Awaited<T>> {
    let scope: Scope | undefined;
    try {
      return await this.runReal(
        label,
        async (): Promise<Awaited<T>> => ((scope = currentScope()), await work()),
      );
    } finally {
      Object.assign(scope!, {
        isReal: this.#isReal || scope!.parent?.isReal === true,
        hold: undefined,
      });
    }
  }

  /** Runs a callback of real work, such as a transaction's body, as the program's own code again. */
  leaveReal<T>(callback: () => T): T {
    const { hold, parent } = heldScopeOf(currentScope()) ?? {};
    if (!hold) return callback();
    const result = runInScope(parent, callback);
    if (!isEagerPromise(result)) return result;
    hold.callbacks++;
    let fail!: (error: Error) => void;
    return new Promise((resolve, reject) => {
      this.#callbacks.add((fail = reject));
      result.then(resolve, reject);
    }).finally(() => {
      this.#callbacks.delete(fail);
      hold.callbacks--;
    }) as T;
  }

  /** Fails the callbacks that real work waits for, as when a process dies, so that its transactions roll back. */
  failCallbacks(error: Error): void {
    for (const fail of this.#callbacks) fail(error);
  }
}
