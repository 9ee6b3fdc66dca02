import { defineConfig } from "vitest/config";

// These install from the registry and from git, so they have a command of their own: npm run test:package
export default defineConfig({
  test: {
    include: ["*.e2e.ts"],
    globalSetup: "./pack.setup.ts",
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: "100%",
  },
});
