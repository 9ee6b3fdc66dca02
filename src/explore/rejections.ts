import { currentActor } from "./actor.js";

type Emit = (event: string | symbol, ...args: unknown[]) => boolean;

const emitter: { emit: Emit } = process as never;
const KINDS = new Map<unknown, "unhandled" | "uncaught">([
  ["unhandledRejection", "unhandled"],
  ["uncaughtException", "uncaught"],
]);
let explorations = 0;
let restore: (() => void) | undefined;

function intercept(): () => void {
  const { emit } = emitter;
  const routing: Emit = function (this: unknown, event, ...args) {
    const kind = KINDS.get(event);
    const actor = kind && explorations > 0 ? currentActor() : undefined;
    if (!kind || !actor) return emit.call(this, event, ...args);
    actor.run.escaped(kind, args[0], actor);
    return true;
  };
  emitter.emit = routing;
  // If another library has wrapped it since, it stays in place and passes everything on.
  return () => void (emitter.emit === routing && (emitter.emit = emit));
}

/**
 * While `work` runs, an error or a rejection that a run leaves unhandled goes to that run alone, since a test runner
 * would report it with no word of the fault behind it. The process's listeners are never touched.
 */
export async function routingRejections<T>(work: () => Promise<T>): Promise<T> {
  if (explorations++ === 0) restore = intercept();
  try {
    return await work();
  } finally {
    if (--explorations === 0) restore!();
  }
}
