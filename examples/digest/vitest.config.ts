import { stillport, testProjects } from "stillport/config";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: testProjects({
      unit: { plugins: [stillport({ workflows: true })] },
      integration: {
        globalSetup: "./integration/database.setup.ts",
        // Two dev servers in one folder would overwrite each other's build.
        fileParallelism: false,
        // A file's first test also waits for that build.
        testTimeout: 300_000,
      },
    }),
  },
});
