import type { BigIntStats, Dirent, Stats } from "node:fs";
import { lazy } from "../load.js";

/** Only for its `Stats` and `Dirent` classes, so that `instanceof` holds. */
const loadNodeFs = lazy<typeof import("node:fs")>("node:fs");

const USER = 1000;
const DEVICE = 2049;
const BLOCK = 4096;
/** A link's target up to this length is kept in its inode, and takes no block. */
const SHORT_TARGET = 59;
const EMPTY = Buffer.alloc(0);

/** A time as the kernel keeps it. */
export interface Instant {
  readonly seconds: number;
  readonly nanoseconds: number;
}

abstract class Inode {
  readonly ino: number;
  /** The permission bits, without the type. */
  mode: number;
  atime: Instant;
  mtime: Instant;
  ctime: Instant;
  readonly birthtime: Instant;

  constructor(ino: number, mode: number, now: Instant) {
    this.ino = ino;
    this.mode = mode;
    this.atime = this.mtime = this.ctime = this.birthtime = now;
  }
}

export class File extends Inode {
  size = 0;
  /** The contents as UTF-8, once decoded. The journal then holds one string however often it is read. */
  text: string | undefined;
  /** Longer than `size` when it has room to grow, and shorter when the file ends in a hole. Zero past `size`. */
  #bytes: Buffer = EMPTY;

  /** How many of the last bytes take no memory yet. */
  get hole(): number {
    return Math.max(this.size - this.#bytes.length, 0);
  }

  /** The contents, not to be changed or kept. */
  view(): Buffer {
    if (this.hole > 0) this.#grow(this.size);
    return this.#bytes.length === this.size ? this.#bytes : this.#bytes.subarray(0, this.size);
  }

  /** The file may keep `data` itself. */
  write(data: Buffer, at: number): void {
    const end = at + data.length;
    if (at === 0 && end >= this.size) this.#bytes = data;
    else {
      if (end > this.#bytes.length) this.#grow(Math.max(end, this.#bytes.length * 2));
      this.#bytes.set(data, at);
    }
    this.size = Math.max(this.size, end);
    this.text = undefined;
  }

  resize(size: number): void {
    if (size === 0) this.#bytes = EMPTY;
    else if (size < this.size) this.#bytes = this.#bytes.subarray(0, size);
    this.size = size;
    this.text = undefined;
  }

  #grow(capacity: number): void {
    const bytes = Buffer.alloc(capacity);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
  }
}

export class Directory extends Inode {
  readonly entries = new Map<string, Node>();
  /** Standard directories that join `entries` when a path first names them. */
  latent: Map<string, Directory> | undefined;
  parent: Directory = this;
  name = "";
  subdirectories = 0;
  /** Nobody asked for it, so `tree` leaves it out while it is empty. */
  isStandard = false;
  /** Only a working directory can still be reached once it is removed. */
  isRemoved = false;

  /** The names in the order of their bytes, as Node lists them. */
  names(): string[] {
    return [...this.entries.keys()].sort();
  }

  add(name: string, node: Node): void {
    this.entries.set(name, node);
    if (!(node instanceof Directory)) return;
    node.parent = this;
    node.name = name;
    this.subdirectories++;
  }

  delete(name: string): void {
    if (this.entries.get(name) instanceof Directory) this.subdirectories--;
    this.entries.delete(name);
  }

  /** Whether `other` is this directory or lies below it. */
  contains(other: Directory): boolean {
    while (other !== this && other.parent !== other) other = other.parent;
    return other === this;
  }
}

export class Link extends Inode {
  target = "";
}

export type Node = File | Directory | Link;

const TIMES = ["atime", "mtime", "ctime", "birthtime"] as const;

export const toMs = ({ seconds, nanoseconds }: Instant): number => seconds * 1000 + nanoseconds / 1e6;

/** Node's own `Stats`. Its constructor is deprecated, so the fields are set here, in Node's order. */
export function statsOf(node: Node): Stats {
  const { prototype } = loadNodeFs().Stats;
  const stats = Object.create(prototype) as Stats;
  const isDirectory = node instanceof Directory;
  const isFile = node instanceof File;
  const size = isDirectory ? BLOCK : isFile ? node.size : node.target.length;
  stats.dev = DEVICE;
  stats.mode = (isDirectory ? 0o040000 : isFile ? 0o100000 : 0o120000) | node.mode;
  stats.nlink = isDirectory ? (node.isRemoved ? 0 : 2 + node.subdirectories) : 1;
  stats.uid = USER;
  stats.gid = USER;
  stats.rdev = 0;
  stats.blksize = BLOCK;
  stats.ino = node.ino;
  stats.size = size;
  stats.blocks = !isFile && size <= SHORT_TARGET ? 0 : Math.ceil(size / BLOCK) * 8;
  stats.atimeMs = toMs(node.atime);
  stats.mtimeMs = toMs(node.mtime);
  stats.ctimeMs = toMs(node.ctime);
  stats.birthtimeMs = toMs(node.birthtime);
  // From Node 22 the prototype makes the dates on demand.
  if ("atime" in prototype) return stats;
  stats.atime = new Date(Math.round(stats.atimeMs));
  stats.mtime = new Date(Math.round(stats.mtimeMs));
  stats.ctime = new Date(Math.round(stats.ctimeMs));
  stats.birthtime = new Date(Math.round(stats.birthtimeMs));
  return stats;
}

let bigIntPrototype: object | undefined;

/** Node does not export its `BigIntStats`, so this is a sibling of `Stats` with the same members. */
function makeBigIntPrototype(): object {
  const { prototype } = loadNodeFs().Stats;
  const { isFile: _isFile, ...members } = Object.getOwnPropertyDescriptors(prototype);
  return Object.assign(Object.create(Object.getPrototypeOf(prototype) as object, members) as object, {
    constructor: function BigIntStats(): void {},
    _checkModeProperty(this: BigIntStats, type: number): boolean {
      return (this.mode & 0o170000n) === BigInt(type);
    },
  });
}

export function bigIntStatsOf(node: Node): BigIntStats {
  const stats = Object.create((bigIntPrototype ??= makeBigIntPrototype())) as BigIntStats;
  const toNs = ({ seconds, nanoseconds }: Instant): bigint =>
    BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds);
  for (const [key, value] of Object.entries(statsOf(node))) {
    if (!key.includes("time")) Object.assign(stats, { [key]: BigInt(value as number) });
  }
  for (const time of TIMES) stats[`${time}Ms`] = toNs(node[time]) / 1_000_000n;
  for (const time of TIMES) stats[`${time}Ns`] = toNs(node[time]);
  if (!("atime" in bigIntPrototype)) {
    for (const time of TIMES) stats[time] = new Date(Number(stats[`${time}Ms`]));
  }
  return stats;
}

export function direntOf(name: string | Buffer, node: Node, parentPath: unknown): Dirent {
  const type = node instanceof File ? 1 : node instanceof Directory ? 2 : 3;
  return Reflect.construct(loadNodeFs().Dirent, [name, type, parentPath]) as Dirent;
}
