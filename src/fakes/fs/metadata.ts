import { posix } from "node:path";
import {
  encodePath,
  fromUrl,
  type Options,
  readObject,
  readOptions,
  readPath,
  readThreeFlags,
  wrongValue,
} from "./arguments.js";
import { descriptor } from "./descriptors.js";
import type { Disk } from "./disk.js";
import { must, toRaw } from "./errors.js";
import { bigIntStatsOf, Link, type Node, statsOf } from "./inodes.js";

const LINK_TYPES: readonly unknown[] = ["dir", "file", "junction", null, undefined];

function statter(syscall: "stat" | "lstat") {
  return (disk: Disk, isSync: boolean, path: unknown, options: unknown = {}): object | undefined => {
    const raw = readPath(path);
    const { bigint, throwIfNoEntry } =
      !isSync && disk.node >= 26 ? readObject(options) : (options as Options);
    const found = disk.find(raw, syscall === "stat");
    const mayBeMissing = throwIfNoEntry === false && (isSync || (syscall === "stat" && disk.node >= 24));
    const isMissing = found === "ENOENT" || (found === "ENOTDIR" && syscall === "stat" && disk.node >= 22);
    if (mayBeMissing && isMissing) return undefined;
    return statsFor(must(found, syscall, raw).node, bigint);
  };
}

const statsFor = (node: Node, bigint: unknown): object => (bigint === true ? bigIntStatsOf : statsOf)(node);

export function fstat(disk: Disk, _isSync: boolean, fd: unknown, options: unknown = {}): object {
  return statsFor(descriptor(disk, fd, "fstat").node, (options as Options).bigint);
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

export function link(disk: Disk, _isSync: boolean, existingPath: unknown, newPath: unknown): void {
  const from = readPath(existingPath, "existingPath");
  const to = readPath(newPath, "newPath");
  must(disk.link(from, to), "link", from, to);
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
  // Node checks where a link leads only once, even if it meets that link again under another name.
  const checked = new Set<Link>();
  for (let name, links = 0; (name = rest.pop()) !== undefined;) {
    if (name === "") continue;
    const next = `${known}/${name}`;
    const { node } = must(disk.find(next, false), "lstat", next);
    if (node instanceof Link) {
      // Taking `..` out as text can close a loop that the kernel does not see. Node would never return.
      if (++links > 1000) must("ELOOP", "stat", next);
      if (!checked.has(node)) must(disk.find(next, true), "stat", next);
      checked.add(node);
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
