import { posix } from "node:path";
import {
  encodePath,
  fromUrl,
  type Options,
  readBoolean,
  readMode,
  readOptions,
  readPath,
} from "./arguments.js";
import { type Disk, O } from "./disk.js";
import { type Code, must, toText } from "./errors.js";
import { Directory, direntOf, Link, type Node } from "./inodes.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
/** How many more entries than the disk holds a recursive listing may find by way of links. */
const MOST_REPEATS = 50_000;
/** Roughly what the journal keeps of one listed name, and of a `Dirent` or a joined path. */
const NAME_BYTES = 8;
const ENTRY_BYTES = 80;

/** Makes a directory and its missing parents, and gives the first that it made. */
export function makeParents(disk: Disk, isSync: boolean, path: string, mode: number): string | undefined {
  const wanted = [path];
  let first: string | undefined;
  let isClimbing = true;
  for (let next = path; wanted.length > 0; next = wanted.at(-1)!) {
    let result: Directory | Code | undefined = disk.mkdir(next, mode);
    if (result === "ENOENT" && isClimbing && next.lastIndexOf("/") > 0) {
      wanted.push(next.slice(0, next.lastIndexOf("/")));
      continue;
    }
    isClimbing = false;
    wanted.pop();
    if (result instanceof Directory) first ??= next;
    if (result === "EEXIST") {
      const found = disk.find(next, true);
      const isParent = wanted.length > 0;
      if (typeof found === "string") result = isParent && !isSync ? "ENOTDIR" : found;
      else if (found.node instanceof Directory) result = undefined;
      else if (isParent) result = "ENOTDIR";
    }
    must(result, "mkdir", isSync ? path : next);
  }
  return first;
}

export function mkdir(disk: Disk, isSync: boolean, path: unknown, given: unknown): string | undefined {
  const isMode = typeof given === "number" || typeof given === "string";
  const { recursive = false, mode = 0o777 } = (isMode ? { mode: given } : given || {}) as Options;
  const raw = readPath(path);
  readBoolean(recursive, "options.recursive");
  const bits = readMode(
    isSync ? mode : (mode ?? 0o777),
    isSync && !isMode && disk.node >= 22 ? "options.mode" : "mode",
  );
  if (recursive) {
    const first = makeParents(disk, isSync, raw, bits);
    return first && toText(first);
  }
  // A test that makes a standard directory for itself, before anything has used it, is not refused.
  const place = disk.locate(raw);
  const standard = typeof place === "string" ? undefined : place.directory.latent?.get(place.name);
  const result = disk.mkdir(raw, bits);
  if (standard) Object.assign(standard, { isStandard: false, mode: bits & 0o1755 });
  else must(result, "mkdir", raw);
  return undefined;
}

export function mkdtemp(disk: Disk, isSync: boolean, prefix: unknown, given: unknown): string | Buffer {
  const { encoding } = readOptions(given);
  const raw = readPath(prefix, "prefix");
  // Before 26, Node makes too short a template from an empty prefix.
  if (raw === "" && disk.node < 26) must("EINVAL", "mkdtemp", "XXXXX");
  for (;;) {
    const path = raw + disk.names.text(6, LETTERS);
    const result = disk.mkdir(path, 0o700);
    if (result === "EEXIST") continue;
    must(result, "mkdtemp", isSync ? `${raw}XXXXXX` : path);
    return encodePath(path, encoding);
  }
}

export function openDirectory(disk: Disk, raw: string): Directory {
  const directory = must(disk.open(raw, O.DIRECTORY, 0), "scandir", raw) as Directory;
  disk.noteRead(directory);
  return directory;
}

export function readdir(disk: Disk, isSync: boolean, path: unknown, given: unknown): unknown[] {
  const options = readOptions(given);
  const raw = readPath(path);
  if (isSync) readBoolean(options.recursive ?? false, "options.recursive");
  const directory = openDirectory(disk, raw);
  const parentPath = fromUrl(path);
  if (options.recursive && disk.node >= 26) return listAllNatively(disk, raw, parentPath, options);
  if (options.recursive) return listAll(disk, isSync, { path: parentPath as string, directory }, options);
  disk.budget.spend(directory.entries.size * (options.withFileTypes ? ENTRY_BYTES : NAME_BYTES), "heap");
  return directory.names().map((name) => {
    const encoded = encodePath(name, options.encoding);
    return options.withFileTypes ? direntOf(encoded, directory.entries.get(name)!, parentPath) : encoded;
  });
}

interface Listing {
  readonly path: string;
  readonly prefix?: string;
  readonly directory?: Directory;
}

/** The sync call goes breadth first and the async call last in, first out. Both join paths as text. */
function listAll(disk: Disk, isSync: boolean, top: Listing, { encoding, withFileTypes }: Options): unknown[] {
  const followsLinks = !withFileTypes || (isSync && disk.node >= 22);
  const isWorthEntering = (node: Node, path: string): boolean => {
    if (withFileTypes && node instanceof Directory) return true;
    const found = followsLinks && disk.find(readPath(path), true);
    return typeof found === "object" && found.node instanceof Directory;
  };
  const results: unknown[] = [];
  const pending = [top];
  let taken = 0;
  for (let next; (next = isSync ? pending[taken++] : pending.pop());) {
    const { path, prefix = "", directory = openDirectory(disk, readPath(path)) } = next;
    disk.budget.spend(directory.entries.size * ENTRY_BYTES, "heap");
    for (const raw of directory.names()) {
      const name = encodePath(raw, encoding) as string;
      const node = directory.entries.get(raw)!;
      results.push(withFileTypes ? direntOf(name, node, path) : prefix + name);
      if (!followsLinks && !(node instanceof Directory)) continue;
      const child = posix.join(path, name);
      if (!isWorthEntering(node, child)) continue;
      const opened = isSync ? undefined : openDirectory(disk, readPath(child));
      pending.push({ path: child, prefix: `${prefix}${name}/`, directory: opened });
    }
    checkForLoop(disk, top.path, results.length);
  }
  return results;
}

/** From Node 26 both calls go breadth first, in C++, which takes any path and any encoding. */
function listAllNatively(
  disk: Disk,
  top: string,
  given: unknown,
  { encoding, withFileTypes }: Options,
): unknown[] {
  const results: unknown[] = [];
  const pending = [""];
  const under = (relative: string): string => `${top}${top.endsWith("/") ? "" : "/"}${relative}`;
  for (const relative of pending) {
    const directory = openDirectory(disk, relative ? under(relative) : top);
    const encoded = encodePath(relative, encoding);
    const isText = typeof given === "string" && typeof encoded === "string";
    const parentPath =
      relative === ""
        ? given
        : isText
          ? posix.join(given, encoded)
          : Buffer.concat([encodePath(under(""), "buffer") as Buffer, Buffer.from(encoded)]);
    disk.budget.spend(directory.entries.size * ENTRY_BYTES, "heap");
    for (const name of directory.names()) {
      const node = directory.entries.get(name)!;
      const path = relative ? `${relative}/${name}` : name;
      results.push(
        withFileTypes ? direntOf(encodePath(name, encoding), node, parentPath) : encodePath(path, encoding),
      );
      const found = node instanceof Link ? disk.find(under(path), true) : { node };
      if (typeof found !== "string" && found.node instanceof Directory) pending.push(path);
    }
    checkForLoop(disk, toText(top), results.length);
  }
  return results;
}

function checkForLoop(disk: Disk, path: string, listed: number): void {
  if (listed <= disk.inodes + MOST_REPEATS) return;
  throw disk.engine.problems.report(
    "limit",
    `A recursive readdir of "${path}" keeps finding the same files through links that loop. ` +
      "On a real disk it would run out of memory. Remove the loop, or walk the tree without following links.",
  );
}
