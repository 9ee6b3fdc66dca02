import type { Dirent } from "node:fs";
import { posix } from "node:path";
import type { Minimatch, ParseReturnFiltered as Part } from "minimatch";
import { lazy } from "../load.js";
import { fromUrl, readObject, wrongType } from "./arguments.js";
import { type Disk, O } from "./disk.js";
import { toRaw, toText } from "./errors.js";
import { Directory, direntOf, Link, type Node } from "./inodes.js";

/** The library that Node's own `glob` reads patterns with. */
const loadMinimatch = lazy<typeof import("minimatch")>("minimatch");

function compile(pattern: string): Minimatch {
  const asNodeOnLinux = { windowsPathsNoEscape: true, nonegate: true, nocomment: true, optimizationLevel: 2 };
  return new (loadMinimatch().Minimatch)(pattern, { ...asNodeOnLinux, platform: "linux" });
}

function readStrings(list: unknown, name: string): string[] {
  if (!Array.isArray(list)) throw wrongType(name, "an instance of Array", list);
  const at = list.findIndex((item) => typeof item !== "string");
  if (at >= 0) throw wrongType(`${name}[${at}]`, "of type string", list[at]);
  return list as string[];
}

/** One call of `glob`. Paths here are text, and relative to `cwd` unless the pattern is absolute. */
class Search {
  readonly found = new Map<string, Node>();
  readonly #disk: Disk;
  readonly #cwd: string;
  readonly #withFileTypes: boolean;
  readonly #excluded: Minimatch[] = [];
  readonly #exclude: ((entry: string | Dirent) => unknown) | undefined;
  /** Directories that are yet to be searched, with what is left of each pattern. */
  #pending = new Map<string, Set<readonly Part[]>>();
  readonly #tails = new Map<readonly Part[], readonly Part[]>();

  constructor(disk: Disk, given: unknown) {
    const { cwd, exclude, withFileTypes, followSymlinks } = readObject(given);
    if (followSymlinks) throw disk.refuse("the `followSymlinks` option of glob");
    this.#disk = disk;
    this.#cwd = posix.resolve(disk.surroundings.cwd(), (fromUrl(cwd) ?? ".") as string);
    this.#withFileTypes = Boolean(withFileTypes);
    if (typeof exclude === "function") this.#exclude = exclude as () => unknown;
    else if (exclude !== undefined && exclude !== null) {
      this.#excluded = readStrings(exclude, "options.exclude").map((one) => compile(this.#absolute(one)));
    }
  }

  run(patterns: readonly string[]): (string | Dirent)[] {
    const stack: [string, Set<readonly Part[]>][] = [];
    for (const parts of patterns.flatMap((pattern) => compile(pattern).set)) {
      if (parts.length === 1 && parts[0] === ".") continue;
      if (parts[0] === "" && parts.length > 1) this.#queue("/", this.#tail(parts));
      else this.#queue(".", parts);
    }
    for (;;) {
      for (const entry of this.#pending) stack.push(entry);
      this.#pending = new Map();
      const next = stack.pop();
      if (!next) break;
      for (const parts of next[1]) this.#match(next[0], parts);
    }
    return Array.from(this.found, ([path, node]) => (this.#withFileTypes ? this.#dirent(path, node) : path));
  }

  #absolute(path: string): string {
    return posix.resolve(this.#cwd, path);
  }

  #dirent(path: string, node: Node): Dirent {
    const absolute = this.#absolute(path);
    return direntOf(posix.basename(absolute), node, posix.dirname(absolute));
  }

  #nodeAt(path: string): Node | undefined {
    const found = this.#disk.find(toRaw(this.#absolute(path)), false);
    return typeof found === "string" ? undefined : found.node;
  }

  #list(path: string): [name: string, path: string, node: Node][] {
    const directory = this.#disk.open(toRaw(this.#absolute(path)), O.DIRECTORY, 0);
    if (!(directory instanceof Directory)) return [];
    return directory
      .names()
      .map((raw) => [toText(raw), posix.join(path, toText(raw)), directory.entries.get(raw)!]);
  }

  /** The same array each time, so that a directory is searched once for it. */
  #tail(parts: readonly Part[]): readonly Part[] {
    if (!this.#tails.has(parts)) this.#tails.set(parts, parts.slice(1));
    return this.#tails.get(parts)!;
  }

  #isExcluded(path: string, end = ""): boolean {
    return this.#excluded.some((pattern) => pattern.match(this.#absolute(path) + end));
  }

  #add(path: string, node: Node | undefined): void {
    if (node && !this.#isExcluded(path)) this.found.set(path, node);
  }

  #queue(path: string, parts: readonly Part[]): void {
    this.#pending.set(path, (this.#pending.get(path) ?? new Set()).add(parts));
  }

  #enter(path: string, node: Node, parts: readonly Part[]): void {
    if (this.#isExcluded(path) || (node instanceof Directory && this.#isExcluded(path, "/"))) return;
    if (!this.#exclude?.(this.#withFileTypes ? this.#dirent(path, node) : path)) this.#queue(path, parts);
  }

  /** Matches what is left of a pattern against what is in `path`. */
  #match(path: string, parts: readonly Part[]): void {
    const part = parts[0]!;
    if (typeof part === "string") {
      const next = posix.join(path, part);
      const node = this.#nodeAt(next);
      if (parts.length > 1) return node && this.#enter(next, node, this.#tail(parts));
      return this.#add(
        next,
        part !== "" || node instanceof Directory || node instanceof Link ? node : undefined,
      );
    }
    if (typeof part === "symbol") return this.#matchAnyDepth(path, parts);
    for (const [name, child, node] of this.#list(path)) {
      if (part.test(name)) this.#step(child, node, parts);
    }
  }

  /** `node` has matched the first of `parts`. A wildcard leads through no link. */
  #step(path: string, node: Node, parts: readonly Part[]): void {
    if (parts.length === 1) this.#add(path, node);
    else if (node instanceof Directory) this.#enter(path, node, this.#tail(parts));
  }

  #matchAnyDepth(path: string, parts: readonly Part[]): void {
    const rest = this.#tail(parts);
    const [next] = rest;
    if (next === undefined || next === "") this.#add(path, this.#nodeAt(path));
    if (next === "..") this.#match(path, rest);
    for (const [name, child, node] of this.#list(path)) {
      const isMatch = typeof next === "object" ? next.test(name) : next === name;
      if (name.startsWith(".") && !isMatch) continue;
      if (this.#exclude?.(this.#withFileTypes ? this.#dirent(child, node) : name)) continue;
      if (node instanceof Directory) this.#enter(child, node, parts);
      else if (next === undefined) this.#add(child, node);
      if (isMatch) this.#step(child, node, rest);
      // Before 26, Node also looks one level into a link whose own name matches.
      if (isMatch && node instanceof Link && this.#disk.node < 26) this.#enter(child, node, rest);
    }
  }
}

export function globSync(disk: Disk, pattern: unknown, options: unknown = {}): (string | Dirent)[] {
  const search = new Search(disk, options);
  if (typeof pattern !== "string" && typeof pattern !== "object")
    throw wrongType("patterns", "of type string", pattern);
  return search.run(typeof pattern === "string" ? [pattern] : readStrings(pattern, "patterns"));
}

export async function* glob(disk: Disk, pattern: unknown, options: unknown): AsyncGenerator<string | Dirent> {
  await disk.engine.time.turns.next();
  yield* globSync(disk, pattern, options);
}
