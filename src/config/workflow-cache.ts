import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const hash = (content: string | Buffer): string => createHash("sha1").update(content).digest("hex");

/** Changes when any of these files changes, appears or goes. */
function fingerprint(files: readonly string[]): string {
  return files.map((file) => (existsSync(file) ? hash(readFileSync(file)) : "")).join();
}

/** Where the entry with this name is kept: JSON, whose `value` is what was made. */
export function entryPath(directory: string, name: string): string {
  return join(directory, `${hash(name)}.json`);
}

/**
 * Gives what `make` last gave for this entry, if `key` and the files that it was made from are unchanged.
 * An entry is replaced, so edits do not grow the cache.
 */
export async function cached<T>(
  path: string,
  key: string,
  make: () => Promise<{ value: T; inputs: readonly string[] }>,
): Promise<T> {
  const stampOf = (inputs: readonly string[]): string => hash(key + fingerprint(inputs));
  try {
    const kept = JSON.parse(readFileSync(path, "utf8")) as { value: T; inputs: string[]; stamp: string };
    if (kept.stamp === stampOf(kept.inputs)) return kept.value;
  } catch {
    // An entry that is missing or damaged is made again.
  }
  const { value, inputs } = await make();
  // Another run may be reading, so the entry appears whole or not at all.
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, JSON.stringify({ value, inputs, stamp: stampOf(inputs) }));
  renameSync(draft, path);
  return value;
}
