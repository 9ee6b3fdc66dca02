import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { inspect } from "node:util";
import { isData, readPath, toBytes } from "./arguments.js";
import { makeParents } from "./directories.js";
import { type Disk, O } from "./disk.js";
import { must, toRaw, toText } from "./errors.js";
import { Directory, File, Link, type Node } from "./inodes.js";

/** What is at a path: a file's text or bytes, a directory, or a symbolic link to a target. */
export type FileEntry = string | Uint8Array | { readonly directory: true } | { readonly symlink: string };

/** Paths and what is at them, such as `{ "/a/b.txt": "text" }`. Parent directories go without saying. */
export type Files = Readonly<Record<string, FileEntry>>;

/** Control characters other than white space and the escape that starts a colour. */
// oxlint-disable-next-line no-control-regex
const NOT_TEXT = /[\0-\x08\x0e-\x1a\x1c-\x1f]/;

function isEntry(entry: unknown): boolean {
  if (isData(entry)) return true;
  const fields = Object(entry) as Record<string, unknown>;
  return (
    Object.keys(fields).length === 1 && (fields.directory === true || typeof fields.symlink === "string")
  );
}

function privileged<T>(disk: Disk, work: () => T): T {
  disk.isPrivileged = true;
  try {
    return work();
  } finally {
    disk.isPrivileged = false;
  }
}

function absolute(disk: Disk, path: unknown): string {
  return posix.resolve("/", toRaw(disk.surroundings.cwd()), readPath(path));
}

function put(disk: Disk, path: string, entry: FileEntry): void {
  const isFile = typeof entry === "string" || ArrayBuffer.isView(entry);
  if (!isFile && "directory" in entry) {
    makeParents(disk, true, path, 0o777);
    (must(disk.find(path, true), "stat", path).node as Directory).isStandard = false;
    return;
  }
  const old = disk.find(path, false);
  if (old === "ENOENT") makeParents(disk, true, posix.dirname(path), 0o777);
  else if (!(must(old, "open", path).node instanceof File && isFile)) must(disk.unlink(path), "open", path);
  if (isFile) {
    const file = must(disk.open(path, O.WRONLY | O.CREAT | O.TRUNC, 0o666), "open", path);
    disk.write(file as File, toBytes(entry, "utf8"), 0);
  } else must(disk.symlink(readPath(entry.symlink), path), "symlink", path);
}

export function seed(disk: Disk, files: Files): void {
  if (Object.prototype.toString.call(files) !== "[object Object]") {
    throw new TypeError(
      `fs.seed takes an object such as { "/a/b.txt": "text" }, and was given ${inspect(files)}.`,
    );
  }
  const entries = Object.entries(files);
  for (const [path, entry] of entries) {
    if (!isEntry(entry)) {
      throw new TypeError(
        `fs.seed cannot put ${inspect(entry, { depth: 0 })} at "${path}". Give text, bytes, { directory: true } or ` +
          "{ symlink: target }. Paths do not nest, and JSON needs JSON.stringify.",
      );
    }
    if (path.endsWith("/") && !Object.hasOwn(Object(entry) as object, "directory")) {
      throw new TypeError(`fs.seed: "${path}" ends in a slash, so its value must be { directory: true }.`);
    }
  }
  for (const [path, entry] of entries) {
    try {
      privileged(disk, () => put(disk, absolute(disk, path), entry));
    } catch (cause) {
      throw new Error(`fs.seed cannot make "${path}": ${(cause as Error).message}`, { cause });
    }
  }
}

function contentsOf(disk: Disk, file: File): string | Buffer {
  disk.budget.spend(file.bytes.hole, "heap");
  const bytes = file.bytes.view();
  const text = isUtf8(bytes) ? bytes.toString() : undefined;
  return text === undefined || NOT_TEXT.test(text) ? Buffer.from(bytes) : text;
}

export function tree(disk: Disk, directory: string): Record<string, FileEntry> {
  const top = absolute(disk, directory);
  const found = privileged(disk, () => disk.find(top, true));
  if (typeof found === "string") {
    throw new Error(
      `fs.tree cannot read "${directory}" (${found}). Call fs.tree() to see all that there is.`,
    );
  }
  const files: Record<string, FileEntry> = {};
  const pending: [string, Node][] = [[top === "/" ? "" : toText(top), found.node]];
  for (let next; (next = pending.pop());) {
    const [path, node] = next;
    if (node instanceof File) files[path] = contentsOf(disk, node);
    else if (node instanceof Link) files[path] = { symlink: toText(node.target) };
    else if (node.entries.size === 0 && !node.isStandard && node !== found.node) {
      files[path] = { directory: true };
    } else {
      for (const name of node.names().reverse())
        pending.push([`${path}/${toText(name)}`, node.entries.get(name)!]);
    }
  }
  return files;
}
