import { AsyncLocalStorage } from "node:async_hooks";
import { RUNNING, type Scope, type ScopeHost, STORAGE } from "./index.js";

type Storage = AsyncLocalStorage<Scope | undefined>;

function storage(): Storage {
  const slot = globalThis as { [STORAGE]?: Storage };
  return slot[STORAGE] ?? Object.defineProperty(slot, STORAGE, { value: new AsyncLocalStorage() })[STORAGE]!;
}

/** Runs `fn`, and all that it starts, in `scope`. */
export function runInScope<T>(scope: Scope | undefined, fn: () => T): T {
  return storage().run(scope, fn);
}

/** Puts the rest of the caller's async flow in `scope`: for a runner that offers nothing to wrap. */
export function enterScope(scope: Scope | undefined): void {
  storage().enterWith(scope);
}

/** Counts `host` among `runningHosts` until the function that this gives is called. */
export function markRunning(host: ScopeHost): () => void {
  const slot = globalThis as { [RUNNING]?: Set<ScopeHost> };
  const running = slot[RUNNING] ?? Object.defineProperty(slot, RUNNING, { value: new Set() })[RUNNING]!;
  running.add(host);
  return () => void running.delete(host);
}
