/** Tells the runtime's own code from the user's, within one test. */
import type { Engine } from "../../../engine/index.js";
import type { Timer } from "../../../ports/clock.js";
import { currentScope, type Scope } from "../../../scope/index.js";
import { runInScope } from "../../../scope/storage.js";
import { startTimer } from "./timers.js";

interface RuntimeScope extends Scope {
  readonly isRuntime: true;
  /** The bridge asks this for each timer. */
  startTimer(callback: () => void, ms: number, repeats: boolean): Timer;
  /** Delivers the message in hand a second time, and resolves when that has been handled. */
  readonly repeat: (() => Promise<void>) | undefined;
}

/** The engine of the test that is calling, if it is Stillport's. */
export function currentEngine(): Engine | undefined {
  return currentScope()?.host as Engine | undefined;
}

/** The caller's scope, if the caller is the runtime. */
export function runtimeScope(): RuntimeScope | undefined {
  const scope = currentScope();
  return scope && "isRuntime" in scope ? (scope as RuntimeScope) : undefined;
}

/** The scope for a run that the caller starts. A run that a real client starts is not itself real work. */
export function usersScope(): Scope | undefined {
  const caller = runtimeScope()?.parent ?? currentScope();
  let scope = caller;
  while (scope?.isReal && scope.parent?.host === scope.host) scope = scope.parent;
  return scope?.isReal ? caller : scope;
}

export function asRuntime<T>(fn: () => T, parent = usersScope(), repeat?: () => Promise<void>): T {
  const scope: RuntimeScope = {
    parent,
    host: parent?.host,
    isReal: parent?.isReal ?? false,
    isRuntime: true,
    startTimer: (...args) => startTimer(parent!.host as Engine, ...args),
    repeat,
  };
  return runInScope(scope, fn);
}

export function asUser<T>(fn: () => T): T {
  return runInScope(usersScope(), fn);
}
