import type { Engine, Seeded } from "../../engine/index.js";
import { Budget } from "./budget.js";
import type { Code } from "./errors.js";
import { Events } from "./events.js";
import { Handles } from "./handles.js";
import { Directory, File, Link, type Node, toMs } from "./inodes.js";
import { isAlias, PATH_MAX, type Place, READ, type Surroundings, Walker, WRITE } from "./walk.js";

/** Linux's flags for `open`. */
export const O = {
  WRONLY: 0o1,
  RDWR: 0o2,
  CREAT: 0o100,
  EXCL: 0o200,
  TRUNC: 0o1000,
  APPEND: 0o2000,
  DIRECTORY: 0o200000,
  NOFOLLOW: 0o400000,
} as const;

const UMASK = 0o022;
const SET_USER = 0o4000;
const SET_GROUP = 0o2000;
const GROUP_RUNS = 0o010;
const DAY_SECONDS = 86_400;

export type Versions = Pick<NodeJS.ProcessVersions, "node" | "uv">;

/** Linux's system calls. Each checks in the kernel's order, so the same one of several refusals comes first. */
export class Disk extends Walker {
  readonly engine: Engine;
  readonly budget: Budget;
  readonly handles: Handles;
  readonly events = new Events();
  /** The source of `mkdtemp`'s names. */
  readonly names: Seeded;
  /** Where releases differ, the fake follows these: Node's major version, and libuv's minor. */
  readonly node: number;
  readonly libuv: number;
  /** Set while a fault has filled the disk: how much fits of the data that a call writes. */
  room: "none" | "half" | undefined;

  constructor(engine: Engine, surroundings: Surroundings, versions: Versions) {
    super(surroundings);
    this.engine = engine;
    this.budget = new Budget(engine);
    this.handles = new Handles(engine);
    this.names = engine.seeded("fs");
    this.node = Number.parseInt(versions.node);
    this.libuv = Number(versions.uv.split(".")[1]);
  }

  /** Reports something that is not modelled, and gives the problem to throw. */
  refuse(what: string, advice = "Use the `tempDir` fixture and a real disk for this."): Error {
    return this.engine.problems.report("unsupported", `The fs fake does not model ${what}. ${advice}`);
  }

  /** Notes a read as `relatime` does: only the first after a change, or after a day. */
  noteRead(node: Node): void {
    const isStale = toMs(node.atime) <= Math.max(toMs(node.mtime), toMs(node.ctime));
    if (isStale || this.now().seconds - node.atime.seconds >= DAY_SECONDS) node.atime = this.now();
  }

  /** Notes a change of mode, owner or times. */
  noteAttributes(node: Node, kind: "attributes" | "contents" = "attributes"): void {
    node.ctime = this.now();
    this.events.changed(node, kind);
  }

  /** A write or a change of owner takes a file's set-ID bits away. */
  dropPrivileges(node: Node): void {
    if (node instanceof File) node.mode &= ~(SET_USER | (node.mode & GROUP_RUNS ? SET_GROUP : 0));
  }

  open(path: string, flags: number, mode: number): File | Directory | Code {
    if (flags & O.CREAT && flags & O.DIRECTORY) return "EINVAL";
    const place = flags & O.CREAT ? this.#placeToCreate(path, flags) : this.find(path, !(flags & O.NOFOLLOW));
    if (typeof place === "string") return place;
    const { node } = place;
    if (!node) return this.#create(place, new File(++this.inodes, mode & 0o7777 & ~UMASK, this.now()));
    if (flags & O.CREAT && flags & O.EXCL) return "EEXIST";
    if (flags & O.DIRECTORY && !(node instanceof Directory)) return "ENOTDIR";
    if (node instanceof Link) return "ELOOP";
    const writes = flags & (O.WRONLY | O.RDWR | O.TRUNC);
    if (node instanceof Directory && (writes || flags & O.CREAT)) return "EISDIR";
    if (!this.allows(node, (writes ? WRITE : 0) | (flags & O.WRONLY ? 0 : READ))) return "EACCES";
    if (flags & O.TRUNC) this.resize(node as File, 0);
    return node;
  }

  /** With `isOwn`, the file may keep `data` itself. */
  write(file: File, data: Uint8Array, at: number, isOwn = true): void {
    this.budget.spend(data.length);
    file.bytes.write(data, at, isOwn);
    file.text = undefined;
    this.#noteContents(file);
  }

  resize(file: File, size: number): void {
    if (size === 0) return this.replace(file, "");
    file.bytes.resize(size);
    file.text = undefined;
    this.#noteContents(file);
  }

  replace(file: File, ascii: string): void {
    this.budget.spend(ascii.length);
    file.replace(ascii);
    this.#noteContents(file);
  }

  mkdir(path: string, mode: number): Directory | Code {
    const place = this.#vacancy(path);
    if (typeof place === "string") return place;
    const bits = (mode & 0o1777 & ~UMASK) | (place.directory.mode & SET_GROUP);
    return this.#create(place, new Directory(++this.inodes, bits, this.now()));
  }

  symlink(target: string, path: string): Link | Code {
    if (target === "") return "ENOENT";
    if (target.length >= PATH_MAX) return "ENAMETOOLONG";
    const place = this.#vacancy(path);
    if (typeof place === "string") return place;
    if (place.hasSlash) return "ENOENT";
    return this.#create(place, Object.assign(new Link(++this.inodes, 0o777, this.now()), { target }));
  }

  link(existingPath: string, newPath: string): Node | Code {
    const from = this.find(existingPath, false);
    if (typeof from === "string") return from;
    const { node } = from;
    const to = this.#vacancy(newPath);
    if (typeof to === "string") return to;
    if (to.hasSlash) return "ENOENT";
    if (!this.allows(to.directory, WRITE)) return "EACCES";
    if (node instanceof Directory) return "EPERM";
    this.#countLinks(node, 1);
    return this.#create(to, node);
  }

  unlink(path: string): Code | undefined {
    const place = this.#entry(path);
    if (typeof place === "string") return place;
    const { directory, name, node, hasSlash } = place;
    if (!node) return "ENOENT";
    if (isAlias(name) || hasSlash) return node instanceof Directory ? "EISDIR" : "ENOTDIR";
    if (!this.allows(directory, WRITE)) return "EACCES";
    return node instanceof Directory ? "EISDIR" : this.remove(directory, name);
  }

  rmdir(path: string): Code | undefined {
    const place = this.#entry(path);
    if (typeof place === "string") return place;
    const { directory, name, node } = place;
    if (isAlias(name)) return name === "" ? "EBUSY" : name === "." ? "EINVAL" : "ENOTEMPTY";
    if (!node) return "ENOENT";
    if (!this.allows(directory, WRITE)) return "EACCES";
    if (!(node instanceof Directory)) return "ENOTDIR";
    return node.entries.size > 0 ? "ENOTEMPTY" : this.remove(directory, name);
  }

  rename(oldPath: string, newPath: string): Code | undefined {
    const from = this.locate(oldPath);
    if (typeof from === "string") return from;
    const to = this.locate(newPath);
    if (typeof to === "string") return to;
    if (isAlias(from.name) || isAlias(to.name)) return "EBUSY";
    const refusal = this.look(from) ?? (from.node ? this.look(to) : "ENOENT");
    if (refusal) return refusal;
    const node = from.node!;
    const replaced = to.node;
    const isDirectory = node instanceof Directory;
    if (isDirectory && node.contains(to.directory)) return "EINVAL";
    if (replaced instanceof Directory && replaced.contains(from.directory)) return "ENOTEMPTY";
    if (!isDirectory && (from.hasSlash || to.hasSlash)) return "ENOTDIR";
    if (replaced === node) return undefined;
    if (!this.allows(from.directory, WRITE) || !this.allows(to.directory, WRITE)) return "EACCES";
    if (replaced && replaced instanceof Directory !== isDirectory) return isDirectory ? "ENOTDIR" : "EISDIR";
    // A directory that changes parent has its own `..` rewritten.
    if (isDirectory && from.directory !== to.directory && !this.allows(node, WRITE)) return "EACCES";
    if (replaced instanceof Directory && replaced.entries.size > 0) return "ENOTEMPTY";
    if (isDirectory) node.isStandard = false;
    this.#takeOut(from.directory, from.name);
    to.directory.delete(to.name);
    this.#create(to, node);
    node.ctime = this.now();
    if (replaced) this.#countLinks(replaced, -1);
    this.events.self(node, "moved");
    return undefined;
  }

  /** Takes a name out of a directory, with no checks. */
  remove(directory: Directory, name: string): undefined {
    this.#countLinks(directory.entries.get(name)!, -1);
    this.#takeOut(directory, name);
  }

  #takeOut(directory: Directory, name: string): void {
    directory.delete(name);
    directory.mtime = directory.ctime = this.now();
    this.events.entry(directory, name, "left");
  }

  #countLinks(node: Node, change: number): void {
    node.links += change;
    node.ctime = this.now();
    if (!(node instanceof Directory)) this.events.self(node, "attributes");
    if (node.links === 0) this.events.deleted(node);
  }

  #noteContents(file: File): void {
    file.mtime = this.now();
    this.dropPrivileges(file);
    this.noteAttributes(file, "contents");
  }

  #entry(path: string): Place | Code {
    const place = this.locate(path);
    return typeof place === "string" ? place : (this.look(place) ?? place);
  }

  #vacancy(path: string): Place | Code {
    const place = this.#entry(path);
    return typeof place !== "string" && place.node ? "EEXIST" : place;
  }

  /** Creating a file follows a link even to where nothing is yet. */
  #placeToCreate(path: string, flags: number): Place | Code {
    let place = this.locate(path);
    while (typeof place !== "string") {
      if (place.hasSlash && !isAlias(place.name)) return "EISDIR";
      const refusal = this.look(place);
      if (refusal) return refusal;
      if (!(place.node instanceof Link) || flags & (O.EXCL | O.NOFOLLOW)) break;
      place = this.through(place, place.node);
    }
    return place;
  }

  #create<T extends Node>({ directory, name }: Place, node: T): T | Code {
    if (!this.allows(directory, WRITE)) return "EACCES";
    directory.add(name, node);
    directory.mtime = directory.ctime = this.now();
    this.events.entry(directory, name, "came");
    return node;
  }
}
