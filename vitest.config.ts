import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { stillport, testProjects } from "./src/config/index.js";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

const WORKFLOWS = ["tests/workflow/*.test.ts", "examples/digest/**/*.test.ts"];

/** These start whole test runs or servers, many times over. `npm run test:slow` has them. */
const SLOW = [
  "tests/differential/{fs,workflow}.test.ts",
  "tests/tools/{config,vitest}/*.test.ts",
  "tests/tools/{explore,harness}.test.ts",
  "tests/bridge/plugin.test.ts",
];
const REAL = { testTimeout: 120_000, hookTimeout: 120_000 };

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
    // Many tests wait for another process, so one worker for each core leaves none idle.
    maxWorkers: "100%",
    projects: [
      ...testProjects({
        include: ["{src,examples}/**/*.test.ts"],
        // An example that needs a real runtime has a config of its own.
        exclude: ["**/*.{integration,e2e}.test.ts", ...WORKFLOWS],
        // These import the source by relative paths, and the lint keeps them from patching anything.
        share: ["src/**"],
      }),
      {
        extends: true,
        plugins: [stillport({ workflows: true })],
        test: {
          name: "workflows",
          include: WORKFLOWS,
          exclude: ["**/*.integration.test.ts", "**/node_modules/**"],
          isolate: false,
          testTimeout: 30_000,
        },
      },
      {
        extends: true,
        // The whole project is compiled, so `expectTypeOf` and `@ts-expect-error` can fail in any test file.
        test: {
          name: "types",
          include: [],
          typecheck: { enabled: true, only: true, include: ["src/**/*.test-d.ts"] },
        },
      },
      {
        extends: true,
        test: {
          name: "tests",
          include: ["tests/**/*.test.ts"],
          exclude: [
            ...SLOW,
            "tests/**/fixtures/**",
            "tests/workflow/**",
            "tests/differential/database/**",
            "**/node_modules/**",
          ],
          ...REAL,
        },
      },
      { extends: true, test: { name: "slow", include: SLOW, ...REAL } },
    ],
  },
});
