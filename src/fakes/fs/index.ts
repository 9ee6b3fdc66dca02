import type { Stats } from "node:fs";
import {
  type Call,
  count,
  CWD,
  type Engine,
  type PortTraits,
  show,
  type Timing,
} from "../../engine/index.js";
import type { FileSystem } from "../../ports/fs.js";
import { lazy } from "../load.js";
import { AbortError } from "../node-errors.js";
import type { Options } from "./arguments.js";
import { abortedAtCall, appendFile, copyFile, readFile, truncate, writeFile } from "./contents.js";
import { mkdir, mkdtemp, readdir } from "./directories.js";
import { Disk, type Versions } from "./disk.js";
import { faultsOf } from "./faults.js";
import {
  access,
  chmod,
  exists,
  lstat,
  readlink,
  realpath,
  rename,
  stat,
  symlink,
  utimes,
} from "./metadata.js";
import { rm, rmdir, unlink } from "./removal.js";
import { type FileEntry, type Files, seed, tree } from "./tree.js";

export type { FileEntry, Files };

/** A Linux disk in memory, as an ordinary user who owns `/` sees it. */
export interface FakeFileSystem extends FileSystem {
  /** Puts files in place, with their parent directories. It ignores permissions, and is not journaled. */
  seed(this: void, files: Files): void;
  /** Everything on the disk, or under `directory`, by absolute path and in the form that `seed` takes. */
  tree(this: void, directory?: string): Record<string, FileEntry>;
}

type Operation = (disk: Disk, isSync: boolean, first: unknown, second: unknown, third: unknown) => unknown;

/** One function serves a method and its `…Sync` twin. `isSync` is for where Node's two differ. */
const OPERATIONS = Object.entries<Operation>({
  access,
  appendFile,
  chmod,
  copyFile,
  exists,
  lstat,
  mkdir,
  mkdtemp,
  readdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  symlink,
  truncate,
  unlink,
  utimes,
  writeFile,
} satisfies Record<Exclude<keyof FileSystem, `${string}Sync`>, Operation>).map(
  ([name, operation]) => [name, `${name}Sync`, operation] as const,
);

const NATIVE = "realpathSync.native";
const LONGEST_PATH = 100;
const loadOs = lazy<typeof import("node:os")>("node:os");

const tmpdir = (): string => loadOs().tmpdir();

const timing = (method: string): Timing => (method.includes("Sync") ? "direct" : "deferred");

/** The options of the three methods that heed a signal. */
function abortable({ method, args }: Call): Options | undefined {
  if (method === "readFile") return args[1] as Options | undefined;
  return method === "writeFile" || method === "appendFile" ? (args[2] as Options | undefined) : undefined;
}

function traitsOf(engine: Engine, disk: Disk): PortTraits {
  // Contents are shown by size alone, since files hold keys and passwords under any name.
  const size = (data: unknown): string =>
    typeof data === "string"
      ? `<${count(Buffer.byteLength(data), "byte")}>`
      : show(data, engine.redactor, { depth: 0 });
  const showArg = (arg: unknown): string =>
    typeof arg === "string" && arg.length <= LONGEST_PATH ? JSON.stringify(arg) : show(arg, engine.redactor);
  return {
    callLimit: 500_000,
    onCall(call) {
      const options = abortable(call);
      if (options?.signal?.aborted) abortedAtCall.add(options);
    },
    signal: (call) => abortable(call)?.signal,
    abortError: (signal) => new AbortError(signal),
    showArgs: ({ method, args }) =>
      args
        .slice(0, args.findLastIndex((arg) => arg !== undefined) + 1)
        .map((arg, at) => {
          if (at === 1 && /^(?:write|append)File/.test(method)) return size(arg);
          const isMode = at === 1 && method.startsWith("chmod") && typeof arg === "number";
          return isMode ? `0o${arg.toString(8)}` : showArg(arg);
        })
        .join(", "),
    showValue(value, { method }) {
      if (value === undefined) return "";
      if (method.startsWith("readFile")) return size(value);
      if (!/^l?stat/.test(method)) return showArg(value);
      const stats = value as Partial<Stats> | null;
      if (stats?.isFile?.()) return `file of ${count(Number(stats.size), "byte")}`;
      return stats?.isDirectory?.() ? "directory" : stats?.isSymbolicLink?.() ? "link" : undefined;
    },
    faults: (call) => faultsOf(disk, call),
  };
}

export function createFakeFs(
  engine: Engine,
  cwd: () => string,
  files: Files,
  homedir: () => string = () => "/home/user",
  versions: Versions = process.versions,
): FakeFileSystem {
  const disk = new Disk(engine, { now: () => engine.time.now, cwd, homedir, tmpdir }, versions);
  const effects: Record<string, (first: unknown, second: unknown, third: unknown) => unknown> = {
    [NATIVE]: (path, options) => realpath(disk, false, path, options),
  };
  for (const [name, syncName, operation] of OPERATIONS) {
    effects[name] = (first, second, third) => operation(disk, false, first, second, third);
    effects[syncName] = (first, second, third) => operation(disk, true, first, second, third);
  }
  const controls: Omit<FakeFileSystem, keyof FileSystem> = {
    seed: (more) => seed(disk, more),
    tree: (directory = "/") => tree(disk, directory),
  };
  const fake = engine.fake("fs", effects, timing, traitsOf(engine, disk), controls);
  Object.assign(fake.realpathSync!, { native: fake[NATIVE] });
  delete fake[NATIVE];
  // `toHaveFiles` resolves relative paths as `seed` does, and must make no journaled call.
  Object.defineProperty(fake, CWD, { value: cwd });
  seed(disk, files);
  return fake as unknown as FakeFileSystem;
}
