/** What the fs adapter, the fs fake and `toNodeFs` share. It imports no Node module, so that it tree-shakes. */
import type { FSWatcher } from "node:fs";
import type { Watcher } from "../ports/fs.js";

export type AnyMethod = (...args: unknown[]) => unknown;

/** Methods of `node:fs/promises` that give a promise, and have a `…Sync` twin. */
export const ON_PATHS = [
  "access",
  "appendFile",
  "chmod",
  "chown",
  "copyFile",
  "cp",
  "lchown",
  "link",
  "lstat",
  "lutimes",
  "mkdir",
  "mkdtemp",
  "open",
  "opendir",
  "readdir",
  "readFile",
  "readlink",
  "realpath",
  "rename",
  "rm",
  "rmdir",
  "stat",
  "symlink",
  "truncate",
  "unlink",
  "utimes",
  "writeFile",
] as const;

/** Methods that take a file descriptor. Node has them only with a callback, and as a `…Sync` twin. */
export const ON_DESCRIPTORS = [
  "close",
  "fchmod",
  "fchown",
  "fdatasync",
  "fstat",
  "fsync",
  "ftruncate",
  "futimes",
  "read",
  "readv",
  "write",
  "writev",
] as const;

const DEFAULT_READ_SIZE = 16_384;

export const hasCallback = (args: readonly unknown[]): boolean => typeof args.at(-1) === "function";

export function callbackRefusal(method: string): string {
  return (
    `fs.${method} was given a callback, which it would never call. Await its result, or give a library ` +
    'that uses callbacks toNodeFs(fs), from "stillport/adapters".'
  );
}

/** The arguments of a read, starting with its buffer, which callers may leave out or put among the options. */
export function withReadBuffer(args: readonly unknown[]): readonly unknown[] {
  const [first] = args;
  if (ArrayBuffer.isView(first) || (first !== undefined && typeof first !== "object")) return args;
  const { buffer = Buffer.alloc(DEFAULT_READ_SIZE), ...options } = (first ?? {}) as { buffer?: unknown };
  return [buffer, options];
}

async function* changesOf(watcher: FSWatcher, signal: AbortSignal | undefined): AsyncGenerator<object> {
  const { on } = process.getBuiltinModule("node:events");
  try {
    for await (const [eventType, filename] of on(watcher, "change", { signal, close: ["close"] })) {
      yield { __proto__: null, eventType: eventType as unknown, filename: filename as unknown };
    }
    // An abort also closes the watcher, which may end the loop first. This throws Node's own AbortError.
    if (signal?.aborted) on(watcher, "change", { signal });
  } finally {
    watcher.close();
  }
}

/** Lets `for await` read a watcher. Leaving the loop closes it. */
export function iterableWatcher(watcher: FSWatcher, options: unknown): Watcher {
  const changes = changesOf(watcher, (options as { signal?: AbortSignal } | null | undefined)?.signal);
  const members = {
    next: () => changes.next(),
    return() {
      watcher.close();
      return changes.return(undefined);
    },
    [Symbol.asyncIterator]: () => watcher,
  };
  return Object.assign(watcher, members) as unknown as Watcher;
}
