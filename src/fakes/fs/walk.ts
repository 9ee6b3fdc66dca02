import { lazy } from "../load.js";
import { type Code, toRaw } from "./errors.js";
import { Directory, type Instant, Link, type Node } from "./inodes.js";

const loadOs = lazy<typeof import("node:os")>("node:os");

export const READ = 0o400;
export const WRITE = 0o200;
export const SEARCH = 0o100;
export const PATH_MAX = 4096;
const NAME_MAX = 255;
const MOST_LINKS = 40;

/** Where a path ends: the last name in it, and the directory to look for that in. */
export interface Place {
  readonly directory: Directory;
  /** Empty for the root. */
  readonly name: string;
  /** A slash follows the name, so it must be a directory. */
  hasSlash: boolean;
  /** What is there, once it has been looked up. */
  node: Node | undefined;
}

export type Found = Place & { node: Node };

/** What the disk needs from outside. */
export interface Surroundings {
  now(): number;
  cwd(): string;
  homedir(): string;
  tmpdir(): string;
}

/** Whether a name stands for a directory that has another name: the root, `.` or `..`. */
export const isAlias = (name: string): boolean => name === "" || name === "." || name === "..";

/** The tree of inodes, and how Linux finds a path in it: a name at a time. Every path here is raw. */
export class Walker {
  /** How many inodes have been made. */
  inodes = 1;
  /** Permissions are set aside, as they are for `seed` and `tree`. */
  isPrivileged = false;
  readonly root: Directory;
  readonly surroundings: Surroundings;
  #instant: Instant = { seconds: 0, nanoseconds: 0 };
  #instantMs = 0;
  #linksLeft = 0;
  #cwd = "/";
  #temporary = "/tmp";
  #home: string | undefined;
  /** As with a process, this stays the same directory when it is renamed or removed. */
  #working: Directory | undefined;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
    this.root = new Directory(++this.inodes, 0o755, this.now());
  }

  now(): Instant {
    const ms = this.surroundings.now();
    if (ms !== this.#instantMs) {
      const seconds = Math.floor(ms / 1000);
      this.#instant = { seconds, nanoseconds: Math.round((ms - seconds * 1000) * 1e6) };
      this.#instantMs = ms;
    }
    return this.#instant;
  }

  /** The user owns everything, so only the owner's bits count. */
  allows(node: Node, bits: number): boolean {
    return (node.mode & bits) === bits || this.isPrivileged;
  }

  /** Makes sure that a directory can be found, without listing it before it is used. */
  #provide(path: string): void {
    let directory = this.root;
    for (const name of toRaw(path).split("/")) {
      if (isAlias(name)) continue;
      let next = directory.entries.get(name) ?? directory.latent?.get(name);
      if (!next) {
        next = Object.assign(new Directory(++this.inodes, 0o755, this.now()), { isStandard: true });
        (directory.latent ??= new Map()).set(name, next);
      }
      if (!(next instanceof Directory)) return;
      directory = next;
    }
  }

  /** Walks to the directory that holds the last name of `path`. */
  locate(path: string, isRealpath = false): Place | Code {
    if (path === "") return "ENOENT";
    if (path.length >= PATH_MAX && !isRealpath) return "ENAMETOOLONG";
    this.#followEnv();
    const start = path[0] === "/" ? this.root : this.#workingDirectory();
    this.#linksLeft = MOST_LINKS;
    return typeof start === "string" ? start : this.#walk(start, path, isRealpath);
  }

  /** Fills in what is at a place. A link is not followed. */
  look(place: Place): Code | undefined {
    const node = this.#child(place.directory, place.name);
    if (typeof node === "string") return node;
    place.node = node;
    return undefined;
  }

  /** Where the link at `place` leads. */
  through(place: Place, link: Link, isRealpath = false): Place | Code {
    if (this.#linksLeft-- === 0) return "ELOOP";
    const next = this.#walk(link.target[0] === "/" ? this.root : place.directory, link.target, isRealpath);
    if (typeof next !== "string") next.hasSlash ||= place.hasSlash;
    return next;
  }

  /**
   * Finds what `path` names. A slash at the end follows a link even if `follows` is false.
   * The C library's `realpath` walks by itself: it takes any length, and `.` and `..` need no permission.
   */
  find(path: string, follows: boolean, isRealpath = false): Found | Code {
    return this.#reach(this.locate(path, isRealpath), follows, isRealpath);
  }

  /** Why `chdir` would refuse this path, if it would. */
  enter(path: string): Code | undefined {
    const found = this.find(`${path}/.`, true);
    return typeof found === "string" ? found : undefined;
  }

  /** The path of a place, free of links and dots. */
  pathOf({ directory, name, node }: Found): string {
    let path = node instanceof Directory ? "" : `/${name}`;
    for (let at = node instanceof Directory ? node : directory; at !== this.root; at = at.parent) {
      path = `/${at.name}${path}`;
    }
    return path || "/";
  }

  #followEnv(): void {
    const cwd = this.surroundings.cwd();
    const home = this.surroundings.homedir();
    const temporary = this.surroundings.tmpdir();
    if (this.#home === undefined) for (const path of ["/tmp", loadOs().tmpdir()]) this.#provide(path);
    if (temporary !== this.#temporary) this.#provide((this.#temporary = temporary));
    if (home !== this.#home) this.#provide((this.#home = home));
    if (cwd === this.#cwd) return;
    this.#provide((this.#cwd = cwd));
    this.#working = undefined;
  }

  #workingDirectory(): Directory | Code {
    if (this.#working) return this.#working;
    const found = this.find(toRaw(`/${this.#cwd}/`), true);
    return typeof found === "string" ? found : (this.#working = found.node as Directory);
  }

  #child(directory: Directory, name: string): Node | undefined | Code {
    const node = directory.entries.get(name);
    if (node) {
      node.parent = directory;
      node.name = name;
      return node;
    }
    if (isAlias(name)) return name === ".." ? directory.parent : directory;
    if (directory.isRemoved) return "ENOENT";
    if (name.length > NAME_MAX) return "ENAMETOOLONG";
    const latent = directory.latent?.get(name);
    if (latent) {
      directory.latent!.delete(name);
      directory.add(name, latent);
    }
    return latent;
  }

  #reach(place: Place | Code, follows: boolean, isRealpath: boolean): Found | Code {
    while (typeof place !== "string") {
      const node = this.#child(place.directory, place.name) ?? "ENOENT";
      if (typeof node === "string") return node;
      if (node instanceof Link && (follows || place.hasSlash)) place = this.through(place, node, isRealpath);
      else if (place.hasSlash && !(node instanceof Directory)) return "ENOTDIR";
      else {
        place.node = node;
        return place as Found;
      }
    }
    return place;
  }

  #walk(directory: Directory, path: string, isRealpath: boolean): Place | Code {
    let start = 0;
    while (path[start] === "/") start++;
    for (;;) {
      const slash = path.indexOf("/", start);
      const end = slash === -1 ? path.length : slash;
      const name = path.slice(start, end);
      const isFree = name === "" || (isRealpath && isAlias(name));
      if (!isFree && !this.allows(directory, SEARCH)) return "EACCES";
      start = end;
      while (path[start] === "/") start++;
      const place: Place = { directory, name, hasSlash: slash !== -1, node: undefined };
      if (start === path.length) return place;
      const found = this.#reach(place, true, isRealpath);
      if (typeof found === "string") return found;
      directory = found.node as Directory;
    }
  }
}
