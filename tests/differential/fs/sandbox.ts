import { hash } from "node:crypto";
import fs from "node:fs";
import { join, resolve } from "node:path";
import type { FileSystem } from "../../../src/ports/fs.js";

const MOST_LINKS = 200;
const MOST_LISTED = 300;

export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const targetOf = (path: string) =>
  attempt(() =>
    fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(path) : undefined,
  );

/**
 * Whether `path` stays under `root` at every name, both as the kernel follows it and with `..` taken
 * out as text. It walks on past what is missing, since a step may make that.
 */
export function staysInside(
  root: string,
  path: string,
  targets = new Map<string, string | undefined>(),
): boolean {
  const isInside = (place: string) => `${place}/`.startsWith(`${root}/`);
  const namesOf = (given: string) => (given.startsWith("/") ? given.slice(root.length) : given).split("/");
  const follow = (given: string) => {
    if (given.startsWith("/") && !isInside(given)) return false;
    const rest = namesOf(given);
    let at = root;
    for (let links = 0, name; links < MOST_LINKS && (name = rest.shift()) !== undefined;) {
      const next = join(at, name);
      if (!isInside(next)) return false;
      if (!targets.has(next)) targets.set(next, targetOf(next));
      const target = targets.get(next);
      if (target === undefined) {
        at = next;
        continue;
      }
      if (!isInside(resolve(at, target)) || (target.startsWith("/") && !isInside(target))) return false;
      if (target.startsWith("/")) at = root;
      rest.unshift(...namesOf(target));
      links++;
    }
    return true;
  };
  return follow(path) && follow(resolve(root, path));
}

/** Whether a recursive listing, which follows links, stays under `root` and comes to an end. */
export function isListable(root: string, path: string): boolean {
  const pending = [path];
  const targets = new Map<string, string | undefined>();
  for (const directory of pending) {
    if (pending.length > MOST_LISTED || !staysInside(root, directory, targets)) return false;
    pending.push(...(attempt(() => fs.readdirSync(directory)) ?? []).map((name) => join(directory, name)));
  }
  return true;
}

/** Times that a step set are compared. Those from a clock are only known to be recent. */
export const settled = (ms: number | bigint) => (ms > 1.6e12 && ms < 4e12 ? "recent" : ms);

/** Short bytes in full, and long ones by their hash. */
export const digest = (bytes: Buffer) =>
  bytes.length > 64 ? `${bytes.length}:${hash("sha1", bytes)}` : bytes.toString("hex");

/** Every name under `root`, with its mode, links, time and contents. Permissions are lifted and put back. */
export function survey(disk: FileSystem, root: string): Record<string, string> {
  const found: Record<string, string> = {};
  const visit = (path: Buffer) => {
    const stats = disk.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    const key = path.toString("latin1").slice(root.length);
    found[key] = `${stats.mode.toString(8)} ${settled(stats.mtimeMs)} `;
    if (stats.isSymbolicLink()) return void (found[key] += disk.readlinkSync(path, "latin1"));
    const needed = stats.isFile() ? 0o400 : 0o500;
    const isLocked = (stats.mode & needed) !== needed;
    if (isLocked) disk.chmodSync(path, stats.mode | needed);
    if (stats.isFile()) found[key] += `${stats.nlink} ${digest(disk.readFileSync(path))}`;
    else
      for (const name of disk.readdirSync(path, "buffer"))
        visit(Buffer.concat([path, Buffer.from("/"), name]));
    if (isLocked) disk.chmodSync(path, stats.mode);
  };
  visit(Buffer.from(root));
  return found;
}

/** Removes a sandbox, whatever permissions are left in it. Links are not followed. */
export function clear(path: Buffer): void {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && fs.unlinkSync(path);
  fs.chmodSync(path, 0o700);
  for (const name of fs.readdirSync(path, "buffer")) clear(Buffer.concat([path, Buffer.from("/"), name]));
  fs.rmdirSync(path);
}
