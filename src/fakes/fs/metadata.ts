import { posix } from "node:path";
import { types } from "node:util";
import {
  encodePath,
  fromUrl,
  type Options,
  readMode,
  readOptions,
  readPath,
  readThreeFlags,
  wrongType,
  wrongValue,
} from "./arguments.js";
import type { Disk } from "./disk.js";
import { must, toRaw } from "./errors.js";
import { bigIntStatsOf, type Instant, Link, statsOf } from "./inodes.js";

/** The seconds that ext4 can hold. Others are moved to the nearer end. */
const EARLIEST = -(2 ** 31);
const LATEST = 2 ** 34 - 1 + EARLIEST;
const LINK_TYPES: readonly unknown[] = ["dir", "file", "junction", null, undefined];

function statter(syscall: "stat" | "lstat") {
  return (disk: Disk, isSync: boolean, path: unknown, options: unknown = {}): object | undefined => {
    const raw = readPath(path);
    const { bigint, throwIfNoEntry } = options as Options;
    const found = disk.find(raw, syscall === "stat");
    const mayBeMissing = throwIfNoEntry === false && (isSync || (syscall === "stat" && disk.node >= 24));
    const isMissing = found === "ENOENT" || (found === "ENOTDIR" && syscall === "stat" && disk.node >= 22);
    if (mayBeMissing && isMissing) return undefined;
    const { node } = must(found, syscall, raw);
    return bigint === true ? bigIntStatsOf(node) : statsOf(node);
  };
}

export const stat: ReturnType<typeof statter> = statter("stat");
export const lstat: ReturnType<typeof statter> = statter("lstat");

export function exists(disk: Disk, _isSync: boolean, path: unknown): boolean {
  let raw: string;
  try {
    raw = readPath(path);
  } catch {
    return false;
  }
  return typeof disk.find(raw, true) !== "string";
}

export function access(disk: Disk, _isSync: boolean, path: unknown, mode: unknown): void {
  const raw = readPath(path);
  const bits = readThreeFlags(mode) << 6;
  if (!disk.allows(must(disk.find(raw, true), "access", raw).node, bits)) must("EACCES", "access", raw);
}

export function chmod(disk: Disk, _isSync: boolean, path: unknown, mode: unknown): void {
  const raw = readPath(path);
  const bits = readMode(mode) & 0o7777;
  const { node } = must(disk.find(raw, true), "chmod", raw);
  node.mode = bits;
  node.ctime = disk.now();
}

function readSeconds(disk: Disk, time: unknown): number {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return (time as number) < 0 ? disk.surroundings.now() / 1000 : (time as number);
  if (types.isDate(time)) return time.getTime() / 1000;
  throw wrongType("time", "an instance of Date or an Time in seconds", time);
}

/** An older libuv keeps whole microseconds. */
function toInstant(disk: Disk, time: number): Instant {
  const seconds = Math.floor(time);
  if (seconds <= EARLIEST || seconds >= LATEST) {
    return { seconds: seconds < 0 ? EARLIEST : LATEST, nanoseconds: 0 };
  }
  const exact = Math.trunc((time % 1) * 1e9);
  const nanoseconds = disk.libuv >= 52 ? exact : exact - (exact % 1000);
  return { seconds: Math.trunc(time) - Number(nanoseconds < 0), nanoseconds: (nanoseconds + 1e9) % 1e9 };
}

export function utimes(disk: Disk, _isSync: boolean, path: unknown, atime: unknown, mtime: unknown): void {
  const raw = readPath(path);
  const accessed = readSeconds(disk, atime);
  const modified = readSeconds(disk, mtime);
  const { node } = must(disk.find(raw, true), "utime", raw);
  if (disk.libuv < 51 && Number.isNaN(accessed + modified)) must("EINVAL", "utime", raw);
  if (!Number.isNaN(accessed)) node.atime = toInstant(disk, accessed);
  if (!Number.isNaN(modified)) node.mtime = toInstant(disk, modified);
  node.ctime = disk.now();
}

export function rename(disk: Disk, _isSync: boolean, oldPath: unknown, newPath: unknown): void {
  const from = readPath(oldPath, "oldPath");
  const to = readPath(newPath, "newPath");
  must(disk.rename(from, to), "rename", from, to);
}

export function symlink(disk: Disk, _isSync: boolean, target: unknown, path: unknown, type: unknown): void {
  if (disk.node >= 23 && !LINK_TYPES.includes(type)) {
    throw wrongValue("type", "must be one of: 'dir', 'file', 'junction', null, undefined", type);
  }
  const to = readPath(target, "target");
  const raw = readPath(path);
  if (typeof type === "string" && !LINK_TYPES.includes(type)) {
    const message = `Symlink type must be one of "dir", "file", or "junction". Received "${type}"`;
    throw Object.assign(new Error(message), { code: "ERR_FS_INVALID_SYMLINK_TYPE" });
  }
  must(disk.symlink(to, raw), "symlink", to, raw);
}

export function readlink(disk: Disk, isSync: boolean, path: unknown, given: unknown): string | Buffer {
  const { encoding } = readOptions(given);
  const raw = readPath(path, isSync && disk.node >= 22 ? "path" : "oldPath");
  const { node } = must(disk.find(raw, false), "readlink", raw);
  return encodePath(must(node instanceof Link ? node : "EINVAL", "readlink", raw).target, encoding);
}

/** `realpathSync` is Node's own walk, which takes `..` out as text before it looks at any link. */
function resolveAsText(disk: Disk, path: string): string {
  let rest = posix.resolve("/", toRaw(disk.surroundings.cwd()), path).split("/").reverse();
  let known = "";
  for (let name, links = 0; (name = rest.pop()) !== undefined;) {
    if (name === "") continue;
    const next = `${known}/${name}`;
    const { node } = must(disk.find(next, false), "lstat", next);
    if (node instanceof Link) {
      // Taking `..` out as text can close a loop that the kernel does not see. Node would never return.
      must(++links > 1000 ? "ELOOP" : disk.find(next, true), "stat", next);
      rest = posix
        .resolve(`${known}/`, node.target, ...rest.reverse())
        .split("/")
        .reverse();
      known = "";
    } else known = next;
  }
  return known || "/";
}

export function realpath(disk: Disk, isSync: boolean, path: unknown, given: unknown): string | Buffer {
  const { encoding } = readOptions(given);
  if (isSync) return encodePath(resolveAsText(disk, readPath(String(fromUrl(path)))), encoding);
  const raw = readPath(path);
  const found = must(disk.find(raw, true, true), "realpath", raw);
  if (found.directory.isRemoved) must("ENOENT", "realpath", raw);
  return encodePath(disk.pathOf(found), encoding);
}
