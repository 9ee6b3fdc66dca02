import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import {
  entry,
  stated,
  CWD,
  type Expected,
  type Fields,
  isObject,
  isPattern,
  matches,
  wantsList,
  wantsText,
  type Pattern,
} from "../engine/index.js";
import type { FakeFileSystem, FileEntry } from "../fakes/index.js";
import { checkFields, TEXT } from "../options/index.js";
import { isBytes } from "../port-logic/realms.js";
import { AN_OBJECT } from "./expectation.js";
import { compare, describe, engineBehind, Misuse, type Verdict } from "./verdict.js";

/** Every path and what is at it, as `fs.seed` takes them; or one pattern for the whole tree. */
export type ExpectedFiles =
  | Readonly<Record<string, Expected<FileEntry> | undefined>>
  | Pattern<Record<string, FileEntry>>;

/** What `toHaveFiles` may be told. */
export interface FilesOptions {
  /** Looks only at what is in this directory, and resolves relative paths against it. */
  readonly under?: string | undefined;
}

const DIRECTORY = { directory: true };

function isFileEntry(value: unknown): boolean {
  if (isPattern(value)) return !wantsList(value);
  if (typeof value === "string" || isBytes(value)) return true;
  return isObject(value) && (Object.keys(value).join() === "symlink" || matches(value, DIRECTORY));
}

function requireFiles(expected: unknown): void {
  if (!AN_OBJECT[1](expected)) {
    throw new Misuse(
      `toHaveFiles takes an object such as { "/a.txt": "text" }, and was given ${describe(expected)}.`,
    );
  }
  const odd = Object.entries(stated(expected)).find(
    ([, value]) => value !== undefined && !isFileEntry(value),
  );
  if (!odd) return;
  throw new Misuse(
    `toHaveFiles cannot expect ${describe(odd[1])} at "${odd[0]}". Give text, bytes, { directory: true }, ` +
      "{ symlink: target } or a pattern. Paths do not nest, and JSON needs JSON.stringify.",
  );
}

/** What `tree` gives, or undefined where there is nothing. */
function treeOf(fs: FakeFileSystem, path: string): Fields | undefined {
  try {
    return fs.tree(path);
  } catch {
    return undefined;
  }
}

function isDirectory(fs: FakeFileSystem, path: string): boolean {
  const tree = treeOf(fs, path);
  return tree !== undefined && !(path in tree);
}

/** A file's content as text or as bytes, whichever is expected. */
function inFormOf(wanted: unknown, found: unknown): unknown {
  if (isBytes(wanted) && typeof found === "string") return Buffer.from(found);
  return wantsText(wanted) && isBytes(found) && isUtf8(found) ? Buffer.from(found).toString() : found;
}

export function checkFiles(subject: unknown, expected: unknown, options: unknown = {}): Verdict {
  const engine = engineBehind(subject, "toHaveFiles", "fs");
  requireFiles(expected);
  checkFields("The options of toHaveFiles", options ?? {}, { under: TEXT });
  const { under } = (options ?? {}) as FilesOptions;
  const fs = subject as FakeFileSystem & { [CWD]: () => string };
  const base = posix.resolve(fs[CWD](), under ?? ".");
  const tree = under === undefined ? fs.tree() : (treeOf(fs, base) ?? {});

  // Each stated path is shown as the test wrote it. A directory that `tree` leaves out may be stated too.
  const files = new Map<string, unknown>(Object.entries(tree));
  const directories: Fields = {};
  for (const [written, wanted] of Object.entries(stated(expected))) {
    const path = posix.resolve(base, written);
    if (under !== undefined && /^\.\.(?:\/|$)/.test(posix.relative(base, path)))
      throw new Misuse(`toHaveFiles looks only under "${under}", so it can never find "${written}".`);
    if (path in tree) {
      if (written !== path && !(path in stated(expected))) files.delete(path);
      files.set(written, inFormOf(wanted, tree[path]));
    } else if (wanted !== undefined && isDirectory(fs, path)) {
      directories[written] = DIRECTORY;
    }
  }
  return compare("The files", expected, entry(Object.fromEntries(files), directories), engine.redactor);
}
