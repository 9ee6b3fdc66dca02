import { AsyncLocalStorage } from "node:async_hooks";
import { type Scope, STORAGE } from "./index.js";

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
