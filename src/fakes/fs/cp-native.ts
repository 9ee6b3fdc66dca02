/** The parts of `cpSync` that are written in C++ from Node 22, and of `cp` from Node 26. Paths here are text. */
import { posix } from "node:path";
import { withCode } from "../node-errors.js";
import { INODE_BYTES } from "./budget.js";
import { copy } from "./contents.js";
import type { CopyOptions } from "./cp.js";
import { makeParents } from "./directories.js";
import { type Disk, O } from "./disk.js";
import { C_WORDS, type Code, errnoOf, type FsError, must, toRaw, toText } from "./errors.js";
import { Directory, File, Link, type Node } from "./inodes.js";

const refusal = (name: string, message: string): Error => withCode(new Error(message), `ERR_FS_${name}`);

function check(result: object | Code | undefined, path: string, syscall = "cp"): void {
  if (typeof result !== "string") return;
  const error = new Error(`${result}, ${C_WORDS[result]} '${path}'`);
  throw Object.assign(error, { errno: errnoOf(result), code: result, path, syscall });
}

function nodeAt(disk: Disk, path: string, follows = true): Node | undefined {
  const found = disk.find(toRaw(path), follows);
  return typeof found === "string" ? undefined : found.node;
}

function copyTimes({ atime, mtime }: Node, target: Node): void {
  Object.assign(target, { atime, mtime });
}

function makeDirectories(disk: Disk, path: string): Code | undefined {
  try {
    makeParents(disk, true, toRaw(path), 0o777);
    return undefined;
  } catch (error) {
    // The C++ library takes a link that leads nowhere for something that is in the way.
    const { code } = error as FsError;
    const isFileWithSlash = path.endsWith("/") && nodeAt(disk, path.replace(/\/+$/, "")) instanceof File;
    return code === "ENOENT" || isFileWithSlash ? "EEXIST" : (code as Code);
  }
}

/** What is before the last slash, which for `a/b/` is `a/b`. */
const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** Whether `dest` lies directly in `src`. A parent that is a single name is not looked at. */
function isParent(disk: Disk, src: string, dest: string): boolean {
  const parent = parentOf(dest);
  return parent.includes("/") && parent !== parentOf(src) && nodeAt(disk, parent) === nodeAt(disk, src);
}

/** These checks take a link to a directory for a directory, and with `dereference` any link at all. */
export function checkNatively(disk: Disk, src: string, dest: string, options: CopyOptions): void {
  const { dereference } = options;
  const found = disk.find(toRaw(src), !dereference);
  const source = must(found, dereference ? "stat" : "lstat", toRaw(src)).node;
  const target = nodeAt(disk, dest, dereference);
  const reached = nodeAt(disk, src);
  const isDirectory = reached instanceof Directory || (dereference && source instanceof Link);
  if (target && reached && reached === nodeAt(disk, dest)) {
    throw refusal("CP_EINVAL", `src and dest cannot be the same ${dest}`);
  }
  if (target && isDirectory && !(target instanceof Directory)) {
    throw refusal("CP_DIR_TO_NON_DIR", `Cannot overwrite non-directory ${dest} with directory ${src}`);
  }
  if (!isDirectory && target instanceof Directory) {
    throw refusal("CP_NON_DIR_TO_DIR", `Cannot overwrite directory ${dest} with non-directory ${src}`);
  }
  const inside = src.endsWith("/") ? src : `${src}/`;
  if ((isDirectory && dest.startsWith(inside)) || (reached && isParent(disk, src, dest))) {
    throw refusal("CP_EINVAL", `Cannot copy ${inside} to a subdirectory of self ${dest}`);
  }
  if (isDirectory && !options.recursive) {
    throw refusal("EISDIR", `Recursive option not enabled, cannot copy a directory: ${inside}`);
  }
  if (parentOf(dest)) makeDirectories(disk, parentOf(dest));
}

/** Writes over a file in place, so its other names see the new contents. */
function copyContents(disk: Disk, src: string, dest: string, options: CopyOptions): Code | undefined {
  const source = disk.open(toRaw(src), 0, 0);
  if (typeof source === "string") return source;
  const target = disk.open(toRaw(dest), O.WRONLY | O.CREAT | O.TRUNC, 0o200);
  if (typeof target === "string") return target;
  target.mode = source.mode;
  if (options.filesThatFit-- <= 0) return "ENOSPC";
  disk.budget.checkRoom((source as File).size);
  if ((source as File).size > 0) disk.write(target as File, (source as File).bytes.copy(), 0);
  if (options.preserveTimestamps) copyTimes(source, target);
  return undefined;
}

export function replaceNatively(disk: Disk, src: string, dest: string, options: CopyOptions): void {
  const kept = disk.unlink(toRaw(dest));
  check(kept === "EISDIR" ? disk.rmdir(toRaw(dest)) : kept, dest, "unlink");
  check(copyContents(disk, src, dest, options), dest);
}

/** As much of the path as exists is made real, and the rest is tidied as text. */
function weaklyCanonical(disk: Disk, path: string): string {
  const names = path.split("/");
  let known = 1;
  while (known < names.length && nodeAt(disk, names.slice(0, known + 1).join("/"))) known++;
  const found = must(disk.find(toRaw(names.slice(0, known).join("/") || "/"), true), "realpath");
  return posix.join(toText(disk.pathOf(found)), names.slice(known).join("/"));
}

function copyLink(disk: Disk, link: Link, src: string, dest: string, to: string, options: CopyOptions): void {
  if (options.verbatimSymlinks) return check(disk.symlink(link.target, toRaw(to)), dest);
  if (nodeAt(disk, to) && nodeAt(disk, to, false) instanceof Link) check(disk.unlink(toRaw(to)), dest);
  const text = toText(link.target);
  const from = src.startsWith("/") ? src : `${disk.surroundings.cwd()}/${src}`;
  check(
    disk.symlink(toRaw(weaklyCanonical(disk, text.startsWith("/") ? text : `${from}/${text}`)), toRaw(to)),
    dest,
  );
}

export function copyTreeNatively(disk: Disk, src: string, dest: string, options: CopyOptions): void {
  const isNew = !nodeAt(disk, dest);
  if (options.isSync) check(makeDirectories(disk, dest), dest);
  else must(disk.mkdir(toRaw(dest), 0o777), "mkdir", toRaw(dest));
  const directory = disk.open(toRaw(src), O.DIRECTORY, 0) as Directory;
  check(directory, src);
  for (const raw of directory.names()) {
    const [from, to] = [src, dest].map((path) => `${path.replace(/\/$/, "")}/${toText(raw)}`) as [
      string,
      string,
    ];
    disk.budget.spend(INODE_BYTES, "heap");
    const follows = options.dereference && disk.node >= 26;
    const node = follows
      ? must(disk.find(toRaw(from), true), "stat", toRaw(from)).node
      : directory.entries.get(raw)!;
    const target = nodeAt(disk, to);
    if (node instanceof Link) copyLink(disk, node, src, dest, to, options);
    else if (node instanceof Directory) copyTreeNatively(disk, from, to, options);
    else if (target instanceof Directory) check("EINVAL", dest);
    else if (target === node || (target && !options.force && options.errorOnExist)) {
      throw refusal(
        "CP_EEXIST",
        `[ERR_FS_CP_EEXIST]: Target already exists: cp returned EEXIST (${to} already exists)`,
      );
    } else if (!options.isSync) {
      const failure = options.filesThatFit-- > 0 ? undefined : "ENOSPC";
      must(copy(disk, toRaw(from), toRaw(to), options.mode, failure), "copyfile", toRaw(to));
      if (options.preserveTimestamps) copyTimes(node, nodeAt(disk, to)!);
    } else if (!target || options.force) {
      check(copyContents(disk, from, to, options), dest);
    } else if (options.preserveTimestamps) copyTimes(node, target);
  }
  if (disk.node < 26) return;
  const made = nodeAt(disk, dest)!;
  if (options.preserveTimestamps) copyTimes(directory, made);
  if (isNew) made.mode = directory.mode;
}
