import { type Scope, type ScopeHost, SHARED, type TestWatcher } from "./index.js";

type Hooks = Pick<typeof import("node:async_hooks"), "AsyncLocalStorage">;

// No import names the module, so that this file bundles for an edge runtime. Next.js's has the class as a global.
const hooks = (): Hooks =>
  "AsyncLocalStorage" in globalThis
    ? (globalThis as unknown as Hooks)
    : process.getBuiltinModule("node:async_hooks");

const storage = (): NonNullable<typeof SHARED.storage> =>
  (SHARED.storage ??= new (hooks().AsyncLocalStorage)());

/** Runs `fn`, and all that it starts, in `scope`. */
export function runInScope<T>(scope: Scope | undefined, fn: () => T): T {
  return storage().run(scope, fn);
}

/** Puts the rest of the caller's async flow in `scope`: for a runner that offers nothing to wrap. */
export function enterScope(scope: Scope | undefined): void {
  storage().enterWith(scope);
}

/** Has `watcher` hear of each Stillport test from now on. */
export function watchTests(watcher: TestWatcher): void {
  SHARED.watchers.add(watcher);
}

/** Counts `host` among `runningHosts` until the function that this gives is called. */
export function markRunning(host: ScopeHost, name: string): () => void {
  const running = SHARED.running.add(host);
  const ends = Array.from(SHARED.watchers, (watcher) => watcher(host, name));
  return () => {
    running.delete(host);
    for (const end of ends) end();
  };
}
