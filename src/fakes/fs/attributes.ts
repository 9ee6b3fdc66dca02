import { types } from "node:util";
import { readInteger, readMode, readPath, UINT32_MAX, wrongType } from "./arguments.js";
import { descriptor } from "./descriptors.js";
import type { Disk } from "./disk.js";
import { type Code, must } from "./errors.js";
import { type Instant, type Node, USER } from "./inodes.js";

/** The seconds that ext4 can hold. Others are moved to the nearer end. */
const EARLIEST = -(2 ** 31);
const LATEST = 2 ** 34 - 1 + EARLIEST;

/** What a change of attributes is made to. It checks its argument at once, and reaches the disk when asked. */
type Target = (disk: Disk, given: unknown) => { node(): Node; refuse(code: Code): void };

const atPath =
  (syscall: string, follows: boolean): Target =>
  (disk, path) => {
    const raw = readPath(path);
    return {
      node: () => must(disk.find(raw, follows), syscall, raw).node,
      refuse: (code) => must(code, syscall, raw),
    };
  };

const atDescriptor =
  (syscall: string): Target =>
  (disk, fd) => ({ node: () => descriptor(disk, fd, syscall).node, refuse: (code) => must(code, syscall) });

type Setter = (disk: Disk, isSync: boolean, given: unknown, first: unknown, second: unknown) => void;

const modeSetter =
  (targetOf: Target): Setter =>
  (disk, _isSync, given, mode) => {
    const target = targetOf(disk, given);
    const bits = readMode(mode) & 0o7777;
    const node = target.node();
    node.mode = bits;
    disk.noteAttributes(node);
  };

/** An ordinary user can give a file only to the owner that it has. */
const ownerSetter =
  (targetOf: Target): Setter =>
  (disk, _isSync, given, uid, gid) => {
    const target = targetOf(disk, given);
    const ids = [readInteger(uid, "uid", -1, UINT32_MAX), readInteger(gid, "gid", -1, UINT32_MAX)];
    const node = target.node();
    if (ids.some((id) => id !== USER && (id | 0) !== -1)) target.refuse("EPERM");
    disk.dropPrivileges(node);
    disk.noteAttributes(node);
  };

export const chmod: Setter = modeSetter(atPath("chmod", true));
export const fchmod: Setter = modeSetter(atDescriptor("fchmod"));
export const chown: Setter = ownerSetter(atPath("chown", true));
export const lchown: Setter = ownerSetter(atPath("lchown", false));
export const fchown: Setter = ownerSetter(atDescriptor("fchown"));

function readSeconds(disk: Disk, time: unknown, name: string): number {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return (time as number) < 0 ? disk.surroundings.now() / 1000 : (time as number);
  if (types.isDate(time)) return time.getTime() / 1000;
  throw wrongType(name, "an instance of Date or an Time in seconds", time);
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

const timeSetter =
  (targetOf: Target, names: readonly [string, string] = ["time", "time"]): Setter =>
  (disk, _isSync, given, atime, mtime) => {
    const target = targetOf(disk, given);
    const accessed = readSeconds(disk, atime, names[0]);
    const modified = readSeconds(disk, mtime, names[1]);
    const node = target.node();
    if (disk.libuv < 51 && Number.isNaN(accessed + modified)) target.refuse("EINVAL");
    if (!Number.isNaN(accessed)) node.atime = toInstant(disk, accessed);
    if (!Number.isNaN(modified)) node.mtime = toInstant(disk, modified);
    disk.noteAttributes(node);
  };

export const utimes: Setter = timeSetter(atPath("utime", true));
export const lutimes: Setter = timeSetter(atPath("lutime", false));
export const futimes: Setter = timeSetter(atDescriptor("futime"), ["atime", "mtime"]);
