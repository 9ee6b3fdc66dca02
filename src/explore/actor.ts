import { currentScope, type Scope } from "../scope/index.js";
import { runInScope } from "../scope/storage.js";

/** Whose code is running. It rides on the scope, so it follows promises and timers. */
export interface Actor {
  /** The run that the code belongs to. */
  readonly run: { escaped(kind: "unhandled" | "uncaught", error: unknown, actor: Actor): void };
  /** The code under test, as against a check, a recovery or a handler that plays a server. */
  readonly isProgram: boolean;
  /** Within a faulted call: collects the ways to return the listed answers that it takes. */
  readonly taken?: (() => void)[] | undefined;
}

interface ActorScope extends Scope {
  readonly actor?: Actor;
}

export function currentActor(): Actor | undefined {
  let scope: ActorScope | undefined = currentScope();
  while (scope && !scope.actor) scope = scope.parent;
  return scope?.actor;
}

/** Runs `fn` as `actor`, in a scope that is otherwise the caller's. */
export function runAs<T>(actor: Actor, fn: () => T): T {
  const scope = currentScope();
  const { parent, host, isReal = false } = scope ?? {};
  const acting: ActorScope = { ...scope, parent, host, isReal, actor };
  return runInScope(acting, fn);
}
