import assert from "node:assert/strict";
import fs, { Dirent, Stats } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { createNodeFs } from "../../../src/adapters/fs.js";
import { Engine } from "../../../src/engine/index.js";
import { createFakeFs } from "../../../src/fakes/fs/index.js";
import type { FileSystem } from "../../../src/ports/fs.js";
import { clear, isListable, settled, staysInside, survey } from "./sandbox.js";
import { Path, type Step } from "./steps.js";

const real = createNodeFs();

/** These differ from one disk, or one user, to the next. Only their types are compared. */
const LOCAL = /^(?:dev|ino|uid|gid|blksize|blocks|[acb].*ime.*|mtime)$/;

export const tally = { sequences: 0, steps: 0, succeeded: 0, outOfBounds: 0, withoutOneAnswer: 0 };

function textOf({ text, form }: Path, root: string): string {
  if (form === "url") return join(root, text, ".") + (text.endsWith("/") ? "/" : "");
  return form === "absolute" ? `${root}/${text}` : text;
}

function argumentOf(arg: unknown, root: string): unknown {
  if (!(arg instanceof Path)) return arg;
  const text = textOf(arg, root);
  return arg.form === "url" ? pathToFileURL(text) : arg.form === "buffer" ? Buffer.from(text) : text;
}

function describe(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(describe);
  if (typeof value !== "object" || value === null || !("isFile" in value)) return value;
  const entry = value as Stats | Dirent;
  const kinds = [entry.isFile(), entry.isDirectory(), entry.isSymbolicLink(), entry.isFIFO()];
  if (entry instanceof Dirent) return { ...entry, kinds };
  const fields = Object.entries(entry).map(([key, field]) => {
    if (key.startsWith("mtime") && typeof field !== "object") {
      return [key, settled(entry.mtimeMs) === "recent" ? typeof field : field];
    }
    const isLocal = LOCAL.test(key) || (entry.isDirectory() && (key === "size" || key === "nlink"));
    return [key, isLocal ? typeof field : field];
  });
  return [entry.constructor.name, entry instanceof Stats, kinds, fields, settled(entry.mtime.getTime())];
}

async function perform(disk: FileSystem, { method, isSync, args }: Step, root: string) {
  const call = disk[(isSync ? `${method}Sync` : method) as "exists"] as (...args: unknown[]) => unknown;
  try {
    const value = await call(...args.map((arg) => argumentOf(arg, root)));
    if (method !== "mkdtemp") return { value: describe(value) };
    // The two sides draw different names, so the directory is given one that they share.
    const [, prefix] = /^(.*)[a-zA-Z\d]{6}$/.exec(value as string)!;
    disk.renameSync(value as string, `${prefix}-${String(tally.steps % 1e5).padStart(5, "0")}`);
    return { value: prefix };
  } catch (thrown) {
    const error = thrown as NodeJS.ErrnoException;
    const fields = { ...error, name: error.name, message: error.message, isError: error instanceof Error };
    // JavaScript's own complaints, as of options that are null, quote the source that made them.
    if (error.constructor === TypeError && !error.code) return { error: "TypeError" };
    if (method !== "mkdtemp" || isSync) return { error: fields };
    const message = fields.message.replace(/\w{6}'$/, "");
    return { error: { ...fields, path: fields.path?.slice(0, -6), message } };
  }
}

const isRecursive = ({ args }: Step) => Boolean((args[1] as { recursive?: unknown } | undefined)?.recursive);

function isSafe(step: Step, root: string): boolean {
  // A link's target is only text until a later step follows it, and that step is checked.
  const paths = step.args.slice(step.method === "symlink" ? 1 : 0).filter((arg) => arg instanceof Path);
  const check = step.method === "readdir" && isRecursive(step) ? isListable : staysInside;
  return paths.every((path) => check(root, textOf(path, root)));
}

/**
 * Apart from `rmSync` before Node 23, a recursive removal takes entries in the disk's own order, or
 * all at once. That shows if it fails part way, or if it removes something that its own path leads through.
 */
function dependsOnOrder(step: Step, root: string): boolean {
  if (!step.method.startsWith("rm") || !isRecursive(step) || !(step.args[0] instanceof Path)) return false;
  if (step.isSync && Number.parseInt(process.versions.node) < 23) return false;
  const path = textOf(step.args[0], root);
  let top: string;
  try {
    top = fs.realpathSync.native(path);
  } catch {
    return false;
  }
  const entries = Object.entries(survey(real, top));
  const parents = entries.slice(1).map(([key]) => key.slice(0, key.lastIndexOf("/")));
  const isLocked = entries.some(([, entry]) => /^4\d[0-6]\d\d /.test(entry));
  const isRoundabout = top !== join(root, step.args[0].text, ".") || step.args[0].text.includes("..");
  return new Set(parents).size < parents.length && (isLocked || isRoundabout);
}

/** Kernels disagree on which refusal comes first when a file, named with a slash, is moved onto an ancestor. */
function dependsOnKernel({ method, args }: Step, root: string): boolean {
  const [from, to] = args;
  if (method !== "rename" || !(from instanceof Path && to instanceof Path)) return false;
  if (!from.text.endsWith("/") && !textOf(to, root).endsWith("/")) return false;
  const [source, target] = [from, to].map((path) => textOf(path, root).replace(/\/+$/, "")) as [
    string,
    string,
  ];
  try {
    const holder = fs.realpathSync.native(dirname(source));
    return (
      !fs.lstatSync(source).isDirectory() && `${holder}/`.startsWith(`${fs.realpathSync.native(target)}/`)
    );
  } catch {
    return false;
  }
}

/** Runs the steps on the fake and in a new directory under `parent`, and throws at the first difference. */
export async function compare(steps: readonly Step[], parent: string): Promise<void> {
  const root = join(parent, String(tally.sequences++));
  fs.mkdirSync(root);
  // oxlint-disable-next-line stillport/no-global-patching -- relative paths on the real disk need it
  process.chdir(root);
  const engine = new Engine({ now: Date.now(), seed: 1 });
  const fake = createFakeFs(engine, () => root, { [root]: { directory: true } });
  const log: string[] = [];
  try {
    for (const step of steps) {
      if (!isSafe(step, root)) {
        tally.outOfBounds++;
        continue;
      }
      if (dependsOnOrder(step, root) || dependsOnKernel(step, root)) {
        tally.withoutOneAnswer++;
        continue;
      }
      const args = step.args.map((arg) => inspect(argumentOf(arg, root), { breakLength: Infinity }));
      log.push(`${step.method}${step.isSync ? "Sync" : ""}(${args.join(", ")})`);
      const expected = await perform(real, step, root);
      assert.deepEqual(await perform(fake, step, root), expected);
      tally.steps++;
      if ("value" in expected) tally.succeeded++;
      // Node's recursive mkdir never returns in a working directory that has been removed.
      if (step.method.startsWith("rm") && !fs.existsSync(root)) break;
      if (log.length % 8 === 0) await age(fake, root);
    }
    await age(fake, root);
  } catch (error) {
    throw new Error(`${log.join("\n")}\n${(error as Error).message}`, { cause: error });
  } finally {
    // oxlint-disable-next-line stillport/no-global-patching -- relative paths on the real disk need it
    process.chdir(parent);
    clear(Buffer.from(root));
  }
}

/** Compares the whole trees, and then makes what is in sight old, so that the next change to it shows. */
async function age(fake: FileSystem, root: string): Promise<void> {
  const tree = survey(real, root);
  assert.deepEqual(survey(fake, root), tree);
  for (const [key, entry] of Object.entries(tree)) {
    if (entry.startsWith("12")) continue;
    const step = { method: "utimes", isSync: true, args: [Buffer.from(root + key, "latin1"), 5, 5] };
    assert.deepEqual(await perform(fake, step, root), await perform(real, step, root));
  }
}
