import type { AsyncLocalStorage } from "node:async_hooks";
import { RUNNING, type Scope, type ScopeHost, STORAGE } from "./index.js";

type Storage = AsyncLocalStorage<Scope | undefined>;

/** A value that every copy of the package in a process shares. */
function shared<T>(key: symbol, create: () => T): T {
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: create() });
  return Reflect.get(globalThis, key) as T;
}

// No import names the module, so that this file bundles for an edge runtime.
const createStorage = (): Storage => new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
const storage = (): Storage => shared(STORAGE, createStorage);

/** Runs `fn`, and all that it starts, in `scope`. */
export function runInScope<T>(scope: Scope | undefined, fn: () => T): T {
  return storage().run(scope, fn);
}

/** Puts the rest of the caller's async flow in `scope`: for a runner that offers nothing to wrap. */
export function enterScope(scope: Scope | undefined): void {
  storage().enterWith(scope);
}

/** Hears that a test starts, and gives what to call when it ends. */
export type TestWatcher = (host: ScopeHost, name: string) => () => void;

const WATCHERS = Symbol.for("stillport.testWatchers");

/** Has `watcher` hear of each Stillport test from now on. */
export function watchTests(watcher: TestWatcher): void {
  shared(WATCHERS, () => new Set<TestWatcher>()).add(watcher);
}

/** Counts `host` among `runningHosts` until the function that this gives is called. */
export function markRunning(host: ScopeHost, name: string): () => void {
  const running = shared(RUNNING, () => new Set<ScopeHost>()).add(host);
  const ends = Array.from(
    shared(WATCHERS, () => new Set<TestWatcher>()),
    (watcher) => watcher(host, name),
  );
  return () => {
    running.delete(host);
    for (const end of ends) end();
  };
}
