// Puts the guard of `guard.ts` into the project whose files share a worker.
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vitest/config";
import { hasTestEnding } from "./suffixes.js";

const here = new URL(import.meta.url);

/** The guard's setup file, built or as source, like this file. */
export const GUARD_SETUP: string = fileURLToPath(
  new URL(`../config/guard${extname(here.pathname)}`, here),
).replaceAll("\\", "/");

/** The key under which a worker is given the test files that leave state in a module. */
export const LEAVES_STATE = "stillport:leaves-state";

/** The key of the global function that a test file calls once its imports have run. */
export const IMPORTED = "stillport.imported";

export const guardPlugin = (): Plugin => ({
  name: "stillport:guard",
  // Last, so that what the other setup files do is where each test file starts from.
  config: { order: "post", handler: () => ({ test: { setupFiles: [GUARD_SETUP] } }) },
  transform: {
    order: "post",
    // Imports are hoisted above it, and it moves no line.
    handler: (code, id) =>
      hasTestEnding(id) && !code.startsWith("#!")
        ? { code: `globalThis[Symbol.for("${IMPORTED}")]?.();${code}`, map: null }
        : undefined,
  },
});
