import { posix } from "node:path";
import { types } from "node:util";
import { withCode } from "../node-errors.js";
import { readBoolean, readInteger, readObject, readPath, wrongType } from "./arguments.js";
import { chmod, utimes } from "./attributes.js";
import { INODE_BYTES } from "./budget.js";
import { copy } from "./contents.js";
import { checkNatively, copyTreeNatively, replaceNatively } from "./cp-native.js";
import { mkdir } from "./directories.js";
import { type Disk, O } from "./disk.js";
import { type Code, errnoOf, must, nodeSystemError, toRaw, toText } from "./errors.js";
import { Directory, Link, type Node, statsOf } from "./inodes.js";
import { readlink, symlink } from "./metadata.js";
import { unlink } from "./removal.js";

const FLAGS = [
  "dereference",
  "errorOnExist",
  "force",
  "preserveTimestamps",
  "recursive",
  "verbatimSymlinks",
] as const;

export type CopyOptions = Record<(typeof FLAGS)[number], boolean> & {
  mode: number;
  isSync: boolean;
  /** How many more files fit, under a fault that fills the disk. */
  filesThatFit: number;
  filter?: (src: string, dest: string) => unknown;
};

const REFUSALS = {
  CP_DIR_TO_NON_DIR: ["Cannot overwrite non-directory with directory", "EISDIR"],
  CP_NON_DIR_TO_DIR: ["Cannot overwrite directory with non-directory", "ENOTDIR"],
  CP_EEXIST: ["Target already exists", "EEXIST"],
  CP_EINVAL: ["Invalid src or dest", "EINVAL"],
  CP_SYMLINK_TO_SUBDIRECTORY: ["Cannot overwrite symlink in subdirectory of self", "EINVAL"],
  EISDIR: ["Path is a directory", "EISDIR"],
} as const satisfies Record<string, readonly [title: string, nearest: Code]>;

function refusal(name: keyof typeof REFUSALS, message: string, path: string, errno?: number): Error {
  const [title, nearest] = REFUSALS[name];
  return nodeSystemError(`ERR_FS_${name}`, title, nearest, "cp", message, path, errno);
}

function readCopyOptions(given: unknown = {}): CopyOptions {
  const defaults = Object.fromEntries(FLAGS.map((name) => [name, name === "force"]));
  const options = { ...defaults, ...readObject(given) } as unknown as CopyOptions;
  for (const name of FLAGS) readBoolean(options[name], `options.${name}`);
  options.mode = readInteger(options.mode ?? 0, "mode", 0, 7);
  if (options.dereference && options.verbatimSymlinks) {
    const message = 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
    throw withCode(new TypeError(message), "ERR_INCOMPATIBLE_OPTION_PAIR");
  }
  if (options.filter !== undefined && typeof options.filter !== "function") {
    throw wrongType("options.filter", "of type function", options.filter);
  }
  return options;
}

/** Yields what the filter answers, and is given it back once it is known. */
type Steps = Generator<unknown, void, unknown>;

/** One call of `cp`, made of the same calls as Node's. Paths here are text. */
class Copy {
  readonly #disk: Disk;
  readonly #isSync: boolean;
  readonly #options: CopyOptions;
  /** From Node 22, parts of `cpSync` are written in C++, with other checks and other errors. */
  readonly #isNative: boolean;

  constructor(disk: Disk, options: CopyOptions) {
    const { isSync } = options;
    this.#disk = disk;
    this.#isSync = isSync;
    this.#options = options;
    this.#isNative = isSync && disk.node >= 22;
  }

  *run(src: string, dest: string, isTop = true): Steps {
    const [disk, options] = [this.#disk, this.#options];
    if (options.filter && !(yield options.filter(src, dest))) return;
    disk.budget.spend(INODE_BYTES, "heap");
    if (this.#isNative && isTop) checkNatively(disk, src, dest, options);
    const source = this.#find(src, options.dereference, false)!;
    const target = this.#find(dest, options.dereference, true);
    if (!this.#isNative) this.#check(source, target, src, dest);
    if (!this.#isNative && isTop) this.#prepareParent(source, src, dest);
    if (source instanceof Directory) yield* this.#copyDirectory(source, target, src, dest);
    else if (source instanceof Link) this.#copyLink(target, src, dest);
    else this.#copyFile(source, target, src, dest);
  }

  #find(path: string, follows: boolean, mayBeMissing: boolean): Node | undefined {
    const found = this.#disk.find(toRaw(path), follows);
    if (mayBeMissing && (found === "ENOENT" || (found === "ENOTDIR" && follows && this.#isNative)))
      return undefined;
    return must(found, follows ? "stat" : "lstat", toRaw(path)).node;
  }

  #resolve(...paths: string[]): string {
    return posix.resolve(this.#disk.surroundings.cwd(), ...paths);
  }

  #holds(outer: string, inner: string): boolean {
    return posix.join(this.#resolve(inner), "/").startsWith(posix.join(this.#resolve(outer), "/"));
  }

  #check(source: Node, target: Node | undefined, src: string, dest: string): void {
    const isDirectory = source instanceof Directory;
    if (source === target) throw refusal("CP_EINVAL", "src and dest cannot be the same", dest);
    if (target && isDirectory && !(target instanceof Directory)) {
      throw refusal(
        "CP_DIR_TO_NON_DIR",
        `cannot overwrite non-directory ${dest} with directory ${src}`,
        dest,
      );
    }
    if (!isDirectory && target instanceof Directory) {
      throw refusal(
        "CP_NON_DIR_TO_DIR",
        `cannot overwrite directory ${dest} with non-directory ${src}`,
        dest,
      );
    }
    if (isDirectory && this.#holds(src, dest)) throw intoItself(src, dest, dest);
  }

  #prepareParent(source: Node, src: string, dest: string): void {
    const top = this.#resolve(posix.dirname(src));
    for (
      let at = dest, parent;
      (parent = this.#resolve(posix.dirname(at))) !== top && parent !== "/";
      at = parent
    ) {
      const node = this.#find(parent, true, true);
      if (!node) break;
      if (node === source) throw intoItself(src, at, at);
    }
    const parent = posix.dirname(dest);
    const isThere = this.#isSync
      ? typeof this.#disk.find(toRaw(parent), true) !== "string"
      : this.#find(parent, true, true);
    if (!isThere) mkdir(this.#disk, this.#isSync, parent, { recursive: true });
  }

  #copyTimes(src: string, dest: string): void {
    const { atime, mtime } = statsOf(this.#find(src, true, false)!);
    utimes(this.#disk, true, dest, atime, mtime);
  }

  #copyFile(source: Node, target: Node | undefined, src: string, dest: string): void {
    const [disk, { force, errorOnExist, mode, preserveTimestamps }] = [this.#disk, this.#options];
    if (target && !force) {
      if (errorOnExist) throw refusal("CP_EEXIST", `${dest} already exists`, dest);
      return;
    }
    if (target && this.#isNative) return replaceNatively(disk, src, dest, this.#options);
    if (target) unlink(disk, true, dest);
    const [from, to] = [toRaw(src), toRaw(dest)];
    must(
      copy(disk, from, to, mode, this.#options.filesThatFit-- > 0 ? undefined : "ENOSPC"),
      "copyfile",
      from,
      to,
    );
    if (preserveTimestamps) this.#copyTimes(src, dest);
    chmod(disk, true, dest, source.mode, undefined);
  }

  *#copyDirectory(source: Directory, target: Node | undefined, src: string, dest: string): Steps {
    const [disk, isSync, options] = [this.#disk, this.#isSync, this.#options];
    if (!options.recursive) {
      throw refusal(
        "EISDIR",
        `${src} is a directory (not copied)`,
        src,
        errnoOf(isSync ? "EINVAL" : "EISDIR"),
      );
    }
    if (target && options.errorOnExist && !options.force && disk.node >= (isSync ? 26 : 22)) {
      throw refusal("CP_EEXIST", `${dest} already exists`, dest);
    }
    const isOneJob = !isSync && disk.node >= 26 && !target && !options.dereference;
    if ((this.#isNative || isOneJob) && !options.filter) return copyTreeNatively(disk, src, dest, options);
    const { mode } = source;
    if (!target) mkdir(disk, isSync, dest, undefined);
    const directory = must(disk.open(toRaw(src), O.DIRECTORY, 0), "opendir", isSync ? undefined : toRaw(src));
    try {
      for (const name of (directory as Directory).names().map(toText)) {
        yield* this.run(posix.join(src, name), posix.join(dest, name), false);
      }
    } catch (error) {
      if (!target && this.#isNative) chmod(disk, true, dest, mode, undefined);
      throw error;
    }
    if (options.preserveTimestamps && disk.node >= 26) this.#copyTimes(src, dest);
    if (!target) chmod(disk, true, dest, mode, undefined);
  }

  #copyLink(target: Node | undefined, src: string, dest: string): void {
    const disk = this.#disk;
    const leadsTo = (path: string, isVerbatim: boolean): string => {
      const text = readlink(disk, true, path, undefined) as string;
      return isVerbatim || text.startsWith("/") ? text : this.#resolve(posix.dirname(path), text);
    };
    const wanted = leadsTo(src, this.#options.verbatimSymlinks);
    if (target instanceof Link) {
      const old = leadsTo(dest, false);
      const found = disk.find(toRaw(src), true);
      const isDirectory = typeof found !== "string" && found.node instanceof Directory;
      if ((isDirectory || disk.node < 22) && this.#holds(wanted, old)) throw intoItself(wanted, old, dest);
      if (
        this.#find(this.#isSync ? dest : src, true, false) instanceof Directory &&
        this.#holds(old, wanted)
      ) {
        throw refusal("CP_SYMLINK_TO_SUBDIRECTORY", `cannot overwrite ${old} with ${wanted}`, dest);
      }
      unlink(disk, true, dest);
    }
    symlink(disk, true, wanted, dest, undefined);
  }
}

function intoItself(src: string, dest: string, path: string): Error {
  return refusal("CP_EINVAL", `cannot copy ${src} to a subdirectory of self ${dest}`, path);
}

async function finish(steps: Steps, first: unknown): Promise<void> {
  for (let step = steps.next(await first); !step.done;) step = steps.next(await step.value);
}

export function cp(disk: Disk, isSync: boolean, src: unknown, dest: unknown, given: unknown): unknown {
  const options = readCopyOptions(given);
  options.isSync = isSync;
  options.filesThatFit = disk.room ? Number(disk.room === "half") : Infinity;
  const [from, to] = [toText(readPath(src, "src")), toText(readPath(dest, "dest"))];
  const bytes = [src, dest].find((path) => types.isUint8Array(path));
  if (bytes)
    throw disk.refuse("cp of a path that is a Buffer", "Node refuses most such calls. Give it a string.");
  const steps = new Copy(disk, options).run(from, to);
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (!isSync) return finish(steps, step.value);
    if (types.isPromise(step.value)) {
      const message =
        'Expected boolean to be returned from the "filter" function but got an instance of Promise.';
      throw withCode(new TypeError(message), "ERR_INVALID_RETURN_VALUE");
    }
  }
  return undefined;
}
