import { defineConfig } from "vitest/config";
import { PARTS } from "./parts.js";

export default defineConfig({
  cacheDir: ".vite",
  test: {
    include: PARTS[process.env.MUTATION_PART].tests,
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
