/**
 * The scope: whose code is running. It follows promises, timers and callbacks.
 *
 * This is production code, and needs nothing of Node: `storage.ts` has the half that does.
 */

import type { AsyncLocalStorage } from "node:async_hooks";

/** A set of fakes, as a scope knows it. */
export interface ScopeHost {
  /** The built-in fakes and their journal, by name. */
  readonly ports: object;
}

/** One test, explorer run, `clock.run` or piece of real work. */
export interface Scope {
  /** The scope that this one began in. */
  readonly parent: Scope | undefined;
  /** The fakes in force. Undefined in production, and in a test that is not Stillport's. */
  readonly host: ScopeHost | undefined;
  /** Its code uses the real platform, and may leave the machine. */
  readonly isReal: boolean;
  /** The test that it was made for. Only a test's own scope has it. `id` is the same in every run, and differs between attempts. */
  readonly test?: { readonly id: string; readonly name: string };
}

/** Hears that a test starts, and gives what to call when it ends. */
export type TestWatcher = (host: ScopeHost, name: string) => () => void;

interface Shared {
  storage: AsyncLocalStorage<Scope | undefined> | undefined;
  readonly running: Set<ScopeHost>;
  readonly watchers: Set<TestWatcher>;
  /** The `Origin` of each context port, and of each member of one. */
  readonly origins: WeakMap<object, object>;
}

const SLOT = Symbol.for("stillport.scope");

function share(): Shared {
  const value: Shared = {
    storage: undefined,
    running: new Set(),
    watchers: new Set(),
    origins: new WeakMap(),
  };
  if (!(SLOT in globalThis)) Object.defineProperty(globalThis, SLOT, { value });
  return Reflect.get(globalThis, SLOT) as Shared;
}

/** What every copy of the package in a process has in common. */
export const SHARED: Shared = /* @__PURE__ */ share();

/** The scope that the caller runs in, if any. */
export function currentScope(): Scope | undefined {
  return SHARED.storage?.getStore();
}

/** The fakes of the Stillport tests that are running now, for a call that has lost its scope. */
export function runningHosts(): ReadonlySet<ScopeHost> {
  return SHARED.running;
}
