import type { Engine } from "../../engine/engine.js";
import type { FileSystem } from "../../ports/fs.js";

/** What is at a path: a file's text or bytes, a directory, or a symbolic link to a target. */
export type FileEntry = string | Uint8Array | { readonly directory: true } | { readonly symlink: string };

/** Paths and what is at them, such as `{ "/a/b.txt": "text" }`. Parent directories go without saying. */
export type Files = Readonly<Record<string, FileEntry>>;

/** A Linux disk in memory, as an ordinary user who owns `/` sees it. */
export interface FakeFileSystem extends FileSystem {
  /** Puts files in place, with their parent directories. It ignores permissions, and is not journaled. */
  seed(this: void, files: Files): void;
  /** Everything on the disk, or under `directory`, by absolute path and in the form that `seed` takes. */
  tree(this: void, directory?: string): Record<string, FileEntry>;
}

export function createFakeFs(engine: Engine, _cwd: () => string, _files: Files): FakeFileSystem {
  return engine.fake("fs", {}, () => "deferred", {}, {}) as FakeFileSystem;
}
