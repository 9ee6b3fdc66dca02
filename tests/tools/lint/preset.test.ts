import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { preset, presetFor } from "../../../src/lint/index.js";
import { useWorkspace } from "../config/workspace.js";
import { ROOT } from "../../support/run.js";
import { EXTENDS, filesOf, lint } from "./oxlint.js";

const project = useWorkspace();
const AMBIENT = "export const today = new Date();";
const MOCKS = 'import { vi } from "vitest"; vi.mock("./a");';
const each = (text: string, ...paths: string[]) => Object.fromEntries(paths.map((path) => [path, text]));
const TWO_FOLDERS = {
  ...each(
    AMBIENT,
    "src/new/a.ts",
    "src/new/deep/a.ts",
    "src/new/adapters/a.ts",
    "src/newer/a.ts",
    "src/old/a.ts",
  ),
  ...each(MOCKS, "src/new/a.test.ts", "src/old/a.test.ts"),
};
const IN_NEW_FOLDER = ["src/new/a.test.ts", "src/new/a.ts", "src/new/deep/a.ts"];

test("oxlint.json is the preset; `npm run preset` writes it", () => {
  expect(JSON.parse(readFileSync(join(ROOT, "oxlint.json"), "utf8"))).toEqual(preset);
});

test("adapters, tests and tooling may reach the outside world", async () => {
  const free = [
    "src/adapters/a.ts",
    "src/db.adapter.ts",
    "src/a.test.ts",
    "tests/a.ts",
    "vite.config.ts",
    "scripts/a.js",
  ];
  const bound = ["src/a.ts", "src/adapters-list.ts", "src/config.ts", "src/contest/a.tsx"];
  expect(filesOf(await lint(project({ ...EXTENDS, ...each(AMBIENT, ...free, ...bound) })))).toEqual(bound);
});

test("rules that misfire on tests are off there, and the project's others stay on", async () => {
  const code = `
    import { expect, test as base } from "stillport/vitest";
    import { expect as vitests } from "vitest";
    const test = base.extend({ a: async ({}, use) => use(7) });
    test("a", ({ a }) => { vitests(a, String(a)).toBe(7); expect(a!).toBe(new Array(7)); });`;
  const rules = { "no-magic-numbers": "error", "typescript/no-non-null-assertion": "error" };
  const directory = project({
    ".oxlintrc.json": JSON.stringify({ extends: ["./node_modules/stillport/oxlint.json"], rules }),
    ...each(code, "a.test.ts", "a.ts"),
  });
  const findings = await lint(directory);
  const rulesIn = (path: string) =>
    new Set(findings.filter(({ file }) => file === path).map(({ rule }) => rule));
  expect(rulesIn("a.test.ts")).toEqual(new Set(["unicorn(no-new-array)"]));
  expect(rulesIn("a.ts")).toEqual(
    new Set([
      "unicorn(no-new-array)",
      "eslint(no-empty-pattern)",
      "eslint(no-magic-numbers)",
      "typescript(no-non-null-assertion)",
    ]),
  );
});

test("a folder adopts the preset with a config of its own", async () => {
  const directory = project({
    ...TWO_FOLDERS,
    ".oxlintrc.json": "{}",
    "src/new/.oxlintrc.json":
      '{ "extends": ["../../.oxlintrc.json", "../../node_modules/stillport/oxlint.json"] }',
  });
  expect(filesOf(await lint(directory))).toEqual(IN_NEW_FOLDER);
});

test("presetFor() keeps to its folders", async () => {
  const directory = project({ ...TWO_FOLDERS, ".oxlintrc.json": JSON.stringify(presetFor(["./src/new/"])) });
  expect(filesOf(await lint(directory))).toEqual(IN_NEW_FOLDER);
  expect(() => presetFor("src" as never)).toThrow("takes a list of folders");
});

test("a project's own override has the last word", async () => {
  const overrides = [
    {
      files: ["src/old/**", "src/newer/**"],
      plugins: ["vitest"],
      rules: { "stillport/no-ambient-access": "off", "vitest/no-restricted-vi-methods": "off" },
    },
  ];
  const directory = project({
    ...TWO_FOLDERS,
    ".oxlintrc.json": JSON.stringify({ extends: ["./node_modules/stillport/oxlint.json"], overrides }),
  });
  expect(filesOf(await lint(directory))).toEqual(IN_NEW_FOLDER);
});
