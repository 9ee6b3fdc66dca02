import {
  fromUrl,
  INT32_MAX,
  type Options,
  readBoolean,
  readInteger,
  readObject,
  readPath,
  UINT32_MAX,
  wrongValue,
} from "./arguments.js";
import { openDirectory } from "./directories.js";
import { type Disk, O } from "./disk.js";
import {
  C_WORDS,
  type Code,
  errnoOf,
  type FsError,
  must,
  nodeSystemError,
  systemError,
  toText,
} from "./errors.js";
import { Directory } from "./inodes.js";
import { READ, SEARCH, WRITE } from "./walk.js";

/** From Node 23 `rmSync` is the C++ library's, with other rules and other errors. */
const isNative = (disk: Disk, isSync: boolean): boolean => isSync && disk.node >= 23;

/** The failures that `rmSync` has a code for. */
const NAMED: readonly Code[] = ["EACCES", "ENOTDIR", "ENOTEMPTY"];

function nativeError(disk: Disk, code: Code, raw: string): FsError {
  const path = toText(raw);
  const words = C_WORDS[code];
  const [errno, name, message] = NAMED.includes(code)
    ? [errnoOf(code), code, disk.node >= 26 ? `${words}:` : `${words}: ${raw}`]
    : [-4094, "", `Unknown error: ${words}`];
  return Object.assign(new Error(`${name}, ${message} '${path}'`), {
    errno,
    code: name,
    path,
    syscall: "rm",
  });
}

/** Retries are checked and never needed: nothing that fails here would pass a moment later. */
function readRemoval(given: unknown = {}): Options & { recursive: boolean } {
  const options = { recursive: false, force: false, retryDelay: 100, maxRetries: 0, ...readObject(given) };
  readBoolean(options.recursive, "options.recursive");
  readInteger(options.retryDelay, "options.retryDelay", 0, INT32_MAX);
  readInteger(options.maxRetries, "options.maxRetries", 0, UINT32_MAX);
  return options;
}

function isDirectoryAt(disk: Disk, path: string): boolean {
  const found = disk.find(path, false);
  return typeof found !== "string" && found.node instanceof Directory;
}

/** Node's own removal, by path. What is already gone is no error. */
function removeByPath(disk: Disk, isSync: boolean, path: string): void {
  const unlessGone = (code: Code | undefined, syscall: string): void =>
    must(code === "ENOENT" ? undefined : code, syscall, path);
  if (!isDirectoryAt(disk, path)) {
    if (disk.find(path, false) !== "ENOENT") unlessGone(disk.unlink(path), "unlink");
    return;
  }
  const refusal = disk.rmdir(path);
  if (refusal !== "ENOTEMPTY")
    return unlessGone(refusal === "ENOTDIR" && !isSync ? undefined : refusal, "rmdir");
  const failures: unknown[] = [];
  for (const name of openDirectory(disk, path).names()) {
    try {
      removeByPath(disk, isSync, `${path}/${name}`);
    } catch (error) {
      // The async call starts on every entry at once, so one failure does not save the others.
      if (isSync) throw error;
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
  unlessGone(disk.rmdir(path), "rmdir");
}

/** The C++ library's removal, which holds each directory open and stops at the first failure. */
function empty(disk: Disk, directory: Directory): Code | undefined {
  for (const name of directory.names()) {
    const node = directory.entries.get(name);
    if (!disk.allows(directory, SEARCH)) return "EACCES";
    const refusal = node instanceof Directory && (disk.allows(node, READ) ? empty(disk, node) : "EACCES");
    if (refusal) return refusal;
    if (!disk.allows(directory, WRITE)) return "EACCES";
    disk.remove(directory, name);
  }
  return undefined;
}

function removeNatively(disk: Disk, path: string, isRecursive: boolean): void {
  const found = disk.find(path, false);
  if (found === "ENOENT" || found === "ENOTDIR") return;
  let refusal: Code | undefined;
  if (isRecursive) {
    const opened = disk.open(path, O.DIRECTORY | O.NOFOLLOW, 0);
    if (typeof opened !== "string") refusal = empty(disk, opened as Directory);
    else if (opened !== "ENOTDIR" && opened !== "ELOOP") refusal = opened;
  }
  refusal ??= disk.unlink(path);
  if (refusal === "EISDIR") refusal = disk.rmdir(path);
  if (refusal && refusal !== "ENOENT") throw nativeError(disk, refusal, path);
}

function removeAll(disk: Disk, isSync: boolean, path: string, isRecursive: boolean): void {
  if (isNative(disk, isSync)) removeNatively(disk, path, isRecursive);
  else removeByPath(disk, isSync, path);
}

/** Fails as `rm` of `path` does when the disk breaks while it is at `entry`. */
export function failRemoval(disk: Disk, isSync: boolean, path: string, entry: string): never {
  throw isNative(disk, isSync) ? nativeError(disk, "EIO", path) : systemError("EIO", "unlink", toText(entry));
}

export function rm(disk: Disk, isSync: boolean, path: unknown, given: unknown): void {
  const raw = readPath(path);
  const { recursive, force } = readRemoval(given);
  readBoolean(force, "options.force");
  if (!isSync || !force || !recursive) {
    const found = disk.find(raw, false);
    if (!force || found !== "ENOENT") must(found, "lstat", raw);
    if (!recursive && isDirectoryAt(disk, raw)) {
      const shown = isSync && disk.node >= 22 ? path : fromUrl(path);
      throw nodeSystemError("ERR_FS_EISDIR", "Path is a directory", "EISDIR", "rm", "is a directory", shown);
    }
  }
  removeAll(disk, isSync, raw, recursive);
}

export function rmdir(disk: Disk, isSync: boolean, path: unknown, given: unknown): void {
  const raw = readPath(path);
  const { recursive } = Object(given) as Options;
  if (disk.node >= 25 && recursive !== undefined) {
    throw wrongValue("options.recursive", "is no longer supported", recursive);
  }
  if (
    readRemoval(disk.node >= 25 && given !== undefined ? { ...readObject(given), recursive: false } : given)
      .recursive
  ) {
    const { node } = must(disk.find(raw, !isSync), isSync ? "lstat" : "stat", raw);
    if (node instanceof Directory) return removeAll(disk, isSync, raw, true);
  }
  must(disk.rmdir(raw), "rmdir", raw);
}

export function unlink(disk: Disk, _isSync: boolean, path: unknown): void {
  const raw = readPath(path);
  must(disk.unlink(raw), "unlink", raw);
}
