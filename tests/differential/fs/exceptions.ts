// The steps that cannot be compared: those that would leave the sandbox, and those with no one real outcome.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createNodeFs } from "../../../src/adapters/fs.js";
import { attempt, isListable, staysInside, survey } from "./sandbox.js";
import { textOf } from "./side.js";
import { Path, type Step } from "./steps.js";

const NODE = Number.parseInt(process.versions.node);
const real = createNodeFs();

const isRecursive = ({ args }: Step) => Boolean((args[1] as { recursive?: unknown } | undefined)?.recursive);

export function isSafe(step: Step, root: string): boolean {
  // A link's target is only text until a later step follows it, and that step is checked.
  const paths = step.args.slice(step.method === "symlink" ? 1 : 0).filter((arg) => arg instanceof Path);
  const check =
    step.method === "cp" || (step.method === "readdir" && isRecursive(step)) ? isListable : staysInside;
  return paths.every((path) => check(root, textOf(path, root)));
}

/**
 * Apart from `rmSync` before Node 23, a recursive removal takes entries in the disk's own order, or
 * all at once. That shows if it fails part way, or if it removes something that its own path leads through.
 */
function dependsOnOrder(step: Step, root: string): boolean {
  if (!step.method.startsWith("rm") || !isRecursive(step) || !(step.args[0] instanceof Path)) return false;
  if (step.isSync && NODE < 23) return false;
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

/** The real path of as much of `path` as exists, and the rest as it is. */
function placeOf(path: string): string {
  const known = attempt(() => fs.realpathSync.native(path));
  return known ?? join(placeOf(dirname(path)), path.slice(dirname(path).length));
}

const holds = (outer: string, inner: string) => `${inner}/`.startsWith(`${outer}/`);

/** The tree that a step copies, if it is a recursive `cp` of a directory. */
function copiedTree({ method, args: [from, to, options] }: Step, root: string) {
  if (method !== "cp" || !(from instanceof Path && to instanceof Path) || !Object(options).recursive)
    return undefined;
  const [src, dest] = [textOf(from, root), textOf(to, root)];
  if (!attempt(() => fs.statSync(src))?.isDirectory()) return undefined;
  return { src, dest, entries: Object.values(survey(real, placeOf(src))) };
}

/** A copy between two trees that overlap reads what it writes, in the disk's own order, and may never end. */
function copiesOverItself(step: Step, root: string): boolean {
  const tree = copiedTree(step, root);
  if (!tree || holds(tree.src, tree.dest)) return false;
  const reached = (path: string) =>
    [path, resolve(path)]
      .flatMap((top) => [
        top,
        ...(attempt(() => fs.readdirSync(top, { recursive: true }) as string[]) ?? []).map(
          (name) => `${top}/${name}`,
        ),
      ])
      .map(placeOf);
  const sources = reached(tree.src);
  return reached(tree.dest).some((to) => sources.some((from) => holds(from, to) || holds(to, from)));
}

function refusalOf(path: string, follows: boolean): string | undefined {
  try {
    (follows ? fs.statSync : fs.lstatSync)(path);
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

/** The async `cp` looks at both of its paths at once, so either failure may come first. */
function races({ method, isSync, args: [from, to, options] }: Step, root: string): boolean {
  if (method !== "cp" || isSync || !(from instanceof Path && to instanceof Path)) return false;
  const [src, dest] = [from, to].map((path) => refusalOf(textOf(path, root), Object(options).dereference));
  return src !== undefined && dest !== undefined && dest !== "ENOENT";
}

/** From Node 22 `cpSync` lets some C++ exceptions escape, which ends the process. */
function mayAbortNode(step: Step, root: string): boolean {
  const [from, to, options] = step.args;
  if (step.method !== "cp" || !step.isSync || NODE < 22 || !(from instanceof Path && to instanceof Path))
    return false;
  const [src, dest] = [textOf(from, root), textOf(to, root)];
  const throws = (path: string) => !["ENOENT", "ENOTDIR", undefined].includes(refusalOf(path, true));
  if (throws(dest) || throws(dirname(dest))) return true;
  const dangles = (path: string) => refusalOf(path, true) && !refusalOf(path, false);
  if (dangles(Object(options).dereference ? src : dest)) return true;
  if (!copiedTree(step, root) || Object(options).filter) return false;
  const isHostile = (source: string, target: string, isTop = false): boolean => {
    if (throws(source) || throws(target)) return true;
    if (!isTop && !fs.lstatSync(source).isDirectory()) return false;
    const found = attempt(() => fs.statSync(target)) ?? attempt(() => fs.lstatSync(target));
    if (found && (found.isDirectory() ? (found.mode & 0o700) !== 0o700 : !isTop)) return true;
    return (
      attempt(() => fs.readdirSync(source))?.some((name) =>
        isHostile(`${source}/${name}`, `${target}/${name}`),
      ) ?? true
    );
  };
  return isHostile(src, dest, true);
}

/** Which entries a failed copy or listing had reached, and so which failure it met, follows the disk's own order. */
export function failsInAnyOrder(step: Step, root: string): boolean {
  if (step.method === "opendir") return isRecursive(step);
  return (copiedTree(step, root)?.entries.length ?? 0) > 2;
}

/** A link at the destination that leads nowhere may come to lead somewhere, sooner or later in the copy. */
function copiesOverDanglingLink(step: Step, root: string): boolean {
  const tree = copiedTree(step, root);
  if (!tree || tree.entries.length <= 2) return false;
  const top = placeOf(tree.dest);
  const names = Object.keys(attempt(() => survey(real, top)) ?? {});
  return names.some(
    (name) => refusalOf(top + name, true) === "ENOENT" && attempt(() => fs.lstatSync(tree.src + name)),
  );
}

export const hasNoOneAnswer = (step: Step, root: string) =>
  [dependsOnOrder, dependsOnKernel, copiesOverItself, copiesOverDanglingLink, races, mayAbortNode].some(
    (rule) => rule(step, root),
  );
