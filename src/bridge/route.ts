/** Decides, at each call of a platform function, whether it goes to a test's fakes or to the original. */
import type { Engine } from "../engine/index.js";
import type { FakePorts } from "../fakes/ports.js";
import type { Timer } from "../ports/clock.js";
import { currentScope, type Scope } from "../scope/index.js";
import { runInScope } from "../scope/storage.js";

/** The engine of a test's fakes. */
export type Host = Engine & { readonly ports: FakePorts };

/** What a scope may tell the bridge. */
export interface BridgeScope extends Scope {
  /** Makes its timers itself, as the workflow runtime's scope does. */
  readonly startTimer?: (callback: () => void, ms: number, repeats: boolean) => Timer;
  /** Its code has the platform's originals. Unlike a real scope's, it still may not leave the machine. */
  readonly isOffBridge?: true;
}

/** The fakes that the caller is led to, if any. */
export function bridgedHost(): Host | undefined {
  const scope: BridgeScope | undefined = currentScope();
  return scope && !scope.isReal && !scope.isOffBridge ? (scope.host as Host | undefined) : undefined;
}

/** Runs `fn`, and all that it starts, as if there were no bridge. */
export function stepOff<T>(fn: () => T): T {
  const host = bridgedHost();
  if (!host) return fn();
  const scope: BridgeScope = { parent: currentScope(), host, isReal: false, isOffBridge: true };
  return runInScope(scope, fn);
}

// oxlint-disable-next-line typescript/no-explicit-any -- Callers may pass anything, as they may to the original.
export type Arguments = any[];

/** A platform function. */
export type Original = (...args: Arguments) => unknown;

/** Puts `apply` in front of a function, which keeps its name, length and properties. */
export function intercept(
  owner: object,
  key: string,
  apply: (original: Original, self: unknown, args: Arguments) => unknown,
): void {
  Reflect.set(owner, key, new Proxy(Reflect.get(owner, key) as Original, { apply }));
}

/** Leads a function to `bridged` in a bridged test, and to the original anywhere else. */
export function route(
  owner: object,
  key: string,
  bridged: (host: Host, args: Arguments, original: Original, self: unknown) => unknown,
): void {
  intercept(owner, key, (original, self, args) => {
    const host = bridgedHost();
    return host ? bridged(host, args, original, self) : Reflect.apply(original, self, args);
  });
}

/** A value for each set of fakes, made when it is first needed. */
export function perHost<T>(create: (host: Host) => T): (host: Host) => T {
  // A WeakMap would keep a value that refers to its host until the next full collection.
  const slot = Symbol();
  return (host) => ((host as Host & Record<symbol, T>)[slot] ??= create(host));
}
