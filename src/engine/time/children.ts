/** Sees child processes, workers and other work that somebody reports. */
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import type { EventEmitter } from "node:events";
import type { Worker } from "node:worker_threads";
import { OpenWork, type Origin, originNow } from "./origin.js";

/** Work outside this thread, of which only the end can be seen. */
export interface Child extends Origin {
  readonly name: string;
  /** Whether it is bound to end. A process or a worker may only be waiting to be asked. */
  readonly isFinite: boolean;
  readonly isBusy: boolean;
  readonly isOver: boolean;
}

export const children = new OpenWork<object, Child>((child) => child.isOver);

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
  child.once(end, () => children.all.delete(child));
  children.add(child, {
    ...origin,
    isFinite: false,
    get name() {
      return name();
    },
    get isBusy() {
      return hasRef;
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
