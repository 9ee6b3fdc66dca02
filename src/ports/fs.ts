import type * as fs from "node:fs";
import type * as promises from "node:fs/promises";

type OnPaths =
  | "access"
  | "appendFile"
  | "chmod"
  | "chown"
  | "copyFile"
  | "cp"
  | "glob"
  | "lchown"
  | "link"
  | "lstat"
  | "lutimes"
  | "mkdir"
  | "mkdtemp"
  | "open"
  | "opendir"
  | "readdir"
  | "readFile"
  | "readlink"
  | "realpath"
  | "rename"
  | "rm"
  | "rmdir"
  | "stat"
  | "symlink"
  | "truncate"
  | "unlink"
  | "utimes"
  | "writeFile";

type OnDescriptors =
  | "close"
  | "fchmod"
  | "fchown"
  | "fdatasync"
  | "fstat"
  | "fsync"
  | "ftruncate"
  | "futimes"
  | "read"
  | "readv"
  | "write"
  | "writev";

/** `Pick`, less what the installed `@types/node` does not have. */
type Present<Module, Name> = Pick<Module, Name & keyof Module>;

/** A function with up to three overloads, giving a promise of the same result. */
type Async<Sync> = Sync extends {
  (...args: infer A): infer AResult;
  (...args: infer B): infer BResult;
  (...args: infer C): infer CResult;
}
  ? ((...args: A) => Promise<AResult>) &
      ((...args: B) => Promise<BResult>) &
      ((...args: C) => Promise<CResult>)
  : never;

/** Each takes a file descriptor, and resolves with what its `…Sync` twin returns. */
type DescriptorMethods = { [Name in OnDescriptors]: Async<(typeof fs)[`${Name}Sync`]> };

/** Node's `FSWatcher`, which can also be read with `for await`, as `watch` of `node:fs/promises` is. */
export type Watcher<Name extends string | Buffer = string> = fs.FSWatcher &
  AsyncIterableIterator<promises.FileChangeInfo<Name>>;

/**
 * Files and directories: the methods of `node:fs/promises`, their `…Sync` twins, descriptors and streams,
 * with Node's own types. `glob` and `globSync` are there from Node 22.
 */
export interface FileSystem
  extends
    Present<typeof promises, OnPaths>,
    DescriptorMethods,
    Present<
      typeof fs,
      `${OnPaths | OnDescriptors | "exists"}Sync` | "createReadStream" | "createWriteStream"
    > {
  /** Whether the path leads to anything, as `existsSync` has it: links are followed, and it never rejects. */
  exists(this: void, path: fs.PathLike): Promise<boolean>;
  /** Watches a file or a directory. Give a listener, or read the result with `for await`. */
  watch: {
    (path: fs.PathLike, listener: fs.WatchListener<string>): Watcher;
    (
      path: fs.PathLike,
      options: "buffer" | (Omit<fs.WatchOptions, "encoding"> & { encoding: "buffer" }),
      listener?: fs.WatchListener<Buffer>,
    ): Watcher<Buffer>;
    (
      path: fs.PathLike,
      options?: fs.WatchOptions | BufferEncoding | null,
      listener?: fs.WatchListener<string>,
    ): Watcher;
  };
}
