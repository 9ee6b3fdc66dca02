import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

export default defineConfig({
  // Examples and docs import Stillport by its public names; here those names lead to the source.
  resolve: {
    alias: [
      { find: /^stillport$/, replacement: source("ports/index.ts") },
      { find: /^stillport\/oxlint$/, replacement: source("lint/index.ts") },
      { find: /^stillport\/adapters\/(\w+)$/, replacement: source("adapters/$1.ts") },
      { find: /^stillport\/(\w+)$/, replacement: source("$1/index.ts") },
    ],
  },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{src,examples}/**/*.test.ts"],
          exclude: ["**/*.integration.test.ts", "**/node_modules/**"],
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: "real",
          include: ["tests/**/*.test.ts"],
          exclude: ["tests/**/fixtures/**", "**/node_modules/**"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
