/**
 * The scope: whose code is running. It follows promises, timers and callbacks.
 *
 * This is production code, and needs nothing of Node: `storage.ts` has the half that does.
 */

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

/** Where the storage is kept, so that every copy of the package in a process sees the same scope. */
export const STORAGE: unique symbol = Symbol.for("stillport.scope");

/** The scope that the caller runs in, if any. */
export function currentScope(): Scope | undefined {
  return (globalThis as { [STORAGE]?: { getStore(): Scope | undefined } })[STORAGE]?.getStore();
}

/** Where the hosts of running tests are kept. */
export const RUNNING: unique symbol = Symbol.for("stillport.running");

const NONE: ReadonlySet<ScopeHost> = new Set();

/** The fakes of the Stillport tests that are running now, for a call that has lost its scope. */
export function runningHosts(): ReadonlySet<ScopeHost> {
  return (globalThis as { [RUNNING]?: Set<ScopeHost> })[RUNNING] ?? NONE;
}
