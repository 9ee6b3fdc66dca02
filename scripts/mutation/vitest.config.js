import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { currentPart } from "./parts.js";

export default defineConfig({
  cacheDir: ".vite",
  resolve: { alias: [{ find: /^stillport\/(\w+)$/, replacement: resolve("src/$1/index.ts") }] },
  test: {
    include: currentPart().tests,
    runner: "scripts/mutation/worker.js",
    pool: "threads",
    isolate: false,
    // The worker has its own limit, which a busy machine does not use up.
    testTimeout: 0,
    includeTaskLocation: true,
    update: "none",
    reporters: [{}],
  },
});
