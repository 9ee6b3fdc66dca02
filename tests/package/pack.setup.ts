import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { succeed } from "../support/run.js";

declare module "vitest" {
  interface ProvidedContext {
    /** A directory that holds only the packed package. */
    packed: string;
  }
}

/** Packs once for all files. Packing rebuilds `dist`, so two cannot do it at once. */
export default async function setup(project: TestProject): Promise<() => void> {
  const packed = mkdtempSync(join(tmpdir(), "packed-"));
  await succeed("npm", ["pack", "--pack-destination", packed]);
  project.provide("packed", packed);
  return () => rmSync(packed, { recursive: true });
}
