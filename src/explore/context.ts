import { AsyncLocalStorage } from "node:async_hooks";

/** Whose code is running. It follows promises and timers. */
export interface Actor {
  /** The run that the code belongs to. */
  readonly run: { unhandled(reason: unknown, actor: Actor): void };
  /** The code under test, as against a check, a recovery or a handler that plays a server. */
  readonly isProgram: boolean;
  /** Within a faulted call: collects the ways to return the listed answers that it takes. */
  readonly taken?: (() => void)[] | undefined;
}

export const actors: AsyncLocalStorage<Actor> = new AsyncLocalStorage();

const EVENT = "unhandledRejection";
let watchers = 0;
let others: NodeJS.UnhandledRejectionListener[] = [];

function route(reason: unknown, promise: Promise<unknown>): void {
  const actor = actors.getStore();
  if (actor) return actor.run.unhandled(reason, actor);
  // With no listener, Node would have raised it as an uncaught exception.
  if (others.length === 0 && process.listenerCount(EVENT) === 1) throw reason;
  for (const listener of others) listener.call(process, reason, promise);
}

/**
 * While `work` runs, a rejection that a run leaves unhandled goes to that run, and any other goes where
 * it would have gone. The process's own listeners stand aside meanwhile: a test runner would report a
 * run's rejection with no word of the fault behind it, and Vitest ignores all of them if it is not alone.
 */
export async function routingRejections<T>(work: () => Promise<T>): Promise<T> {
  if (watchers++ === 0) {
    others = process.rawListeners(EVENT) as NodeJS.UnhandledRejectionListener[];
    process.removeAllListeners(EVENT).on(EVENT, route);
  }
  try {
    return await work();
  } finally {
    if (--watchers === 0) {
      process.off(EVENT, route);
      for (const listener of others.toReversed()) process.prependListener(EVENT, listener);
    }
  }
}
