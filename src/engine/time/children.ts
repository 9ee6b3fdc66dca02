/** Sees child processes, workers and other work that somebody reports. */
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import type { EventEmitter } from "node:events";
import type { MessagePort, Worker } from "node:worker_threads";
import { OpenWork, type Origin, originNow } from "./origin.js";
import { startRealTimer } from "./own-timers.js";

/** Work outside this thread, of which only the end can be seen. */
export interface Child extends Origin {
  readonly name: string;
  /** Whether it is bound to end. A process or a worker may only be waiting to be asked. */
  readonly isFinite: boolean;
  readonly isBusy: boolean;
  readonly isOver: boolean;
}

export const children = new OpenWork<object, Child>((child) => child.isOver);

const ports = new OpenWork<object, Origin & { hasRef(): boolean; isOver(): boolean }>((port) =>
  port.isOver(),
);

/** A pool may give up a worker, and keep hold of a port to it while it is at work. */
export function notePort(port: MessagePort): void {
  const origin = originNow();
  const held = new WeakRef(port as MessagePort & { hasRef(): boolean });
  if (origin)
    ports.add(held, {
      ...origin,
      hasRef: () => held.deref()?.hasRef() === true,
      isOver: () => !held.deref(),
    });
}

/** One that has been given up with `unref` is not at work. Pools do that to their idle ones. */
function watch(
  child: EventEmitter & { ref(): void; unref(): void },
  end: string,
  name: () => string,
  hasStarted: () => boolean,
): void {
  const origin = originNow();
  if (!origin) return;
  let hasRef = true;
  for (const method of ["ref", "unref"] as const) {
    const original = child[method];
    const value = (): void => {
      hasRef = method === "ref";
      original.call(child);
    };
    Object.defineProperty(child, method, { value, configurable: true, writable: true });
  }
  // Its streams close later on the same turn of the event loop.
  child.once(end, () => startRealTimer(() => children.all.delete(child), 1));
  children.add(child, {
    ...origin,
    isFinite: false,
    get name() {
      return name();
    },
    get isBusy() {
      return (
        hasRef ||
        (end === "exit" && ports.list().some((port) => port.scope === origin.scope && port.hasRef()))
      );
    },
    get isOver() {
      return !hasStarted();
    },
  });
}

/** Has the clocks of the caller's scope wait for `work`, which is bound to end. */
export function waitForRealWork(name: string, work: PromiseLike<unknown>): void {
  const origin = originNow();
  if (!origin) return;
  const key = {};
  const end = (): unknown => children.all.delete(key);
  children.add(key, { ...origin, name, isFinite: true, isBusy: true, isOver: false });
  work.then(end, end);
}

/** Starts watching, for good. */
export function watchChildren(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    watch(
      child,
      "close",
      () => `the child process ${child.spawnfile}`,
      () => child.pid !== undefined,
    );
  });
  subscribe("worker_threads", (message) => {
    const { worker } = message as { worker: Worker };
    watch(
      worker,
      "exit",
      () => `worker ${worker.threadId}`,
      () => true,
    );
  });
}
