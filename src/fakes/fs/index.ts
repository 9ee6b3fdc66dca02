/** The fs fake: a Linux disk in memory (`disk.ts`), and Node's methods on top of it. */
import { CWD, type Effect, type Engine, methodOf, PORT, Port, recordedFunction } from "../../engine/index.js";
import type { AnyMethod, ON_DESCRIPTORS, ON_PATHS } from "../../port-logic/fs.js";
import type { FileSystem } from "../../ports/fs.js";
import { chmod, chown, fchmod, fchown, futimes, lchown, lutimes, utimes } from "./attributes.js";
import { appendFile, copyFile, readFile, truncate, writeFile } from "./contents.js";
import { cp } from "./cp.js";
import { close, fdatasync, fsync, ftruncate, open, read, readv, write, writev } from "./descriptors.js";
import { opendir } from "./dir.js";
import { mkdir, mkdtemp, readdir } from "./directories.js";
import { Disk, type Versions } from "./disk.js";
import { toRaw } from "./errors.js";
import { FileHandle, type Methods } from "./file-handle.js";
import { glob, globSync } from "./glob.js";
import { resolveHint } from "./hint.js";
import { access, exists, fstat, link, lstat, readlink, realpath, rename, stat, symlink } from "./metadata.js";
import { FsMethod } from "./method.js";
import { rm, rmdir, unlink } from "./removal.js";
import { createStream } from "./streams.js";
import { traitsOf } from "./traits.js";
import { type FileEntry, type Files, seed, tree } from "./tree.js";
import { watch } from "./watch.js";

export type { FileEntry, Files };

/** A Linux disk in memory, as an ordinary user who owns `/` sees it. */
export interface FakeFileSystem extends FileSystem {
  /** Puts files in place, with their parent directories. It ignores permissions, and is not journaled. */
  seed(this: void, files: Files): void;
  /** Everything on the disk, or under `directory`, by absolute path and in the form that `seed` takes. */
  tree(this: void, directory?: string): Record<string, FileEntry>;
}

type Operation = (disk: Disk, isSync: boolean, ...args: unknown[]) => unknown;

/** One function serves a method and its `…Sync` twin. `isSync` is for where Node's two differ. */
const OPERATIONS = Object.entries<Operation>({
  access,
  appendFile,
  chmod,
  chown,
  close,
  copyFile,
  cp,
  exists,
  fchmod,
  fchown,
  fdatasync,
  fstat,
  fsync,
  ftruncate,
  futimes,
  lchown,
  link,
  lstat,
  lutimes,
  mkdir,
  mkdtemp,
  open,
  opendir,
  read,
  readdir,
  readFile,
  readlink,
  readv,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  symlink,
  truncate,
  unlink,
  utimes,
  write,
  writeFile,
  writev,
} satisfies Record<(typeof ON_PATHS | typeof ON_DESCRIPTORS)[number] | "exists", Operation>).map(
  ([name, operation]) => [name, `${name}Sync`, operation] as const,
);

/** Under this key the fake says, with no journaled call, why a process could not start in a directory. */
const ENTER = Symbol.for("stillport.enter");

/** A stream opens, reads ahead and closes by itself. Only its writes are the caller's to wait for. */
function forStreams(fake: Methods): Methods {
  const inBackground =
    (name: string): AnyMethod =>
    (...args) =>
      (methodOf(fake[name]) as FsMethod).invoke(args, true);
  const { fsync: flush, write: writeOne, writev: writeMany } = fake;
  return {
    open: inBackground("open"),
    read: inBackground("read"),
    close: inBackground("close"),
    fsync: flush!,
    write: writeOne!,
    writev: writeMany!,
  };
}

export function createFakeFs(
  engine: Engine,
  cwd: () => string,
  files: Files,
  homedir: () => string = () => "/home/user",
  tmpdir: () => string = () => "/tmp",
  versions: Versions = process.versions,
): FakeFileSystem {
  const disk = new Disk(engine, { now: () => engine.time.now, cwd, homedir, tmpdir }, versions);
  const port = new Port(engine, "fs", traitsOf(disk));
  const method = (name: string, effect: Effect): AnyMethod =>
    recordedFunction(new FsMethod(port, name, effect));
  const fake: Record<string, AnyMethod> = {
    seed: (more) => seed(disk, more as Files),
    tree: (directory = "/") => tree(disk, directory as string),
    watch: method("watch", ([path, options, listener]) => watch(disk, path, options, listener)),
  };
  for (const [name, syncName, operation] of OPERATIONS) {
    fake[name] = method(name, (args) => {
      const result = operation(disk, false, ...args);
      return operation === open ? new FileHandle(fake, result as number) : result;
    });
    fake[syncName] = method(syncName, (args) => operation(disk, true, ...args));
  }
  for (const kind of ["ReadStream", "WriteStream"] as const) {
    fake[`create${kind}`] = method(`create${kind}`, ([path, options]) =>
      createStream(engine, kind, forStreams(fake), path, options),
    );
  }
  if (disk.node >= 22) {
    fake.glob = method("glob", ([pattern, options]) => glob(disk, pattern, options));
    fake.globSync = method("globSync", ([pattern, options]) => globSync(disk, pattern, options));
  }
  const native = method("realpathSync.native", ([path, options]) => realpath(disk, false, path, options));
  Object.assign(fake.realpathSync!, { native });
  // `toHaveFiles` resolves relative paths as `seed` does, and must make no journaled call.
  Object.defineProperties(fake, {
    [PORT]: { value: port },
    [CWD]: { value: cwd },
    [ENTER]: { value: (path: string) => disk.enter(toRaw(path)) },
  });
  engine.addHint(() => resolveHint(engine, cwd()));
  seed(disk, files);
  return fake as unknown as FakeFileSystem;
}
