import type { BigIntStats, Dirent, Stats } from "node:fs";
import { lazy } from "../load.js";
import { Pages } from "./pages.js";

/** Only for its classes, such as `Stats` and `ReadStream`. */
export const loadNodeFs: () => typeof import("node:fs") = lazy("node:fs");

export const USER = 1000;
const DEVICE = 2049;
const BLOCK = 4096;
/** A link's target up to this length is kept in its inode, and takes no block. */
const SHORT_TARGET = 59;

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
  /** How many names it has. A directory has one, or none once it is removed. */
  links = 1;
  /** Where it is. Of a file's several names, the one that was used last. */
  parent: Directory | undefined;
  name = "";

  constructor(ino: number, mode: number, now: Instant) {
    this.ino = ino;
    this.mode = mode;
    this.atime = this.mtime = this.ctime = this.birthtime = now;
  }
}

export class File extends Inode {
  /** The contents as UTF-8, once decoded. The journal then holds one string however often it is read. */
  text: string | undefined;
  /** Made on first use. Until then the contents are `text`, which is ASCII, or nothing. */
  #bytes: Pages | undefined;

  get size(): number {
    return this.#bytes?.size ?? this.text?.length ?? 0;
  }

  get bytes(): Pages {
    if (this.#bytes) return this.#bytes;
    this.#bytes = new Pages();
    if (this.text) this.#bytes.write(Buffer.from(this.text), 0, true);
    return this.#bytes;
  }

  /** Replaces the contents with text that has a byte for each character. */
  replace(ascii: string): void {
    this.#bytes = undefined;
    this.text = ascii;
  }
}

export class Directory extends Inode {
  readonly entries = new Map<string, Node>();
  /** Standard directories that join `entries` when a path first names them. */
  latent: Map<string, Directory> | undefined;
  override parent: Directory = this;
  subdirectories = 0;
  /** Nobody asked for it, so `tree` leaves it out while it is empty. */
  isStandard = false;

  /** Only a working directory, or one that is open, can still be reached once it is removed. */
  get isRemoved(): boolean {
    return this.links === 0;
  }

  /** The names in the order of their bytes, as Node lists them. */
  names(): string[] {
    return [...this.entries.keys()].sort();
  }

  add(name: string, node: Node): void {
    this.entries.set(name, node);
    node.parent = this;
    node.name = name;
    if (node instanceof Directory) this.subdirectories++;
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
  stats.nlink = isDirectory && !node.isRemoved ? 2 + node.subdirectories : node.links;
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
