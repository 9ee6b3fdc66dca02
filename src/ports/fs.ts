import type * as fs from "node:fs";
import type * as promises from "node:fs/promises";

type Operation =
  | "access"
  | "appendFile"
  | "chmod"
  | "copyFile"
  | "lstat"
  | "mkdir"
  | "mkdtemp"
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

/** Files and directories: the methods of `node:fs/promises` and their `…Sync` twins, with Node's own types. */
export interface FileSystem
  extends Pick<typeof promises, Operation>, Pick<typeof fs, `${Operation}Sync` | "existsSync"> {
  /** Whether the path leads to anything, as `existsSync` has it: links are followed, and it never rejects. */
  exists(this: void, path: fs.PathLike): Promise<boolean>;
}
