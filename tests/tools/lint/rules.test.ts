import { beforeAll, describe, expect, test } from "vitest";
import { preset } from "../../../src/lint/index.js";
import plugin from "../../../src/lint/plugin.js";
import { useWorkspace } from "../config/workspace.js";
import { CASES } from "./cases.js";
import { type Finding, lint } from "./oxlint.js";

const project = useWorkspace();
const MIRRORED = ["tests/a.test.ts", "test/deep/a.posix.test.ts", "packages/a/tests/a.spec.js"];
const NOT_MIRRORED = [
  "src/a.test.ts",
  "src/__tests__/a.test.ts",
  "src/commands/test/run.test.ts",
  "tests/a.integration.test.ts",
  "tests/a.real.e2e.test.ts",
  "tests/support.ts",
  "tests/sample/a.test.ts",
];
const samples = CASES.flatMap(({ file, flagged, allowed }) =>
  [...flagged.map(([code]) => code), ...allowed].map((code) => ({ file, code })),
);
const pathOf = (file: string, code: string) =>
  `${samples.findIndex((each) => each.file === file && each.code === code)}/${file}`;

let findings: Finding[] = [];
const findingsIn = (path: string) =>
  findings.filter(({ file }) => file === path).map(({ rule, text }) => ({ rule, text }));

beforeAll(async () => {
  const directory = project({
    ".oxlintrc.json":
      '{ "extends": ["./node_modules/stillport/oxlint.json"], "categories": { "correctness": "off" } }',
    ...Object.fromEntries(samples.map(({ file, code }) => [pathOf(file, code), code])),
    ...Object.fromEntries([...MIRRORED, ...NOT_MIRRORED].map((path) => [path, "run();"])),
    "src/commands/test/run.ts": "run();",
    "tests/sample/package.json": "{}",
  });
  findings = await lint(directory);
});

describe.for(CASES)("$rule in $file", ({ rule, file, flagged, allowed }) => {
  test.for(flagged)("flags %s", ([code, advice]) => {
    expect(findingsIn(pathOf(file, code))).toEqual([{ rule, text: expect.stringContaining(advice) }]);
  });
  test.for(allowed)("allows %s", (code) => {
    expect(findingsIn(pathOf(file, code))).toEqual([]);
  });
});

describe("stillport(no-mirrored-tests)", () => {
  test.for(MIRRORED)("flags %s", (path) => {
    expect(findingsIn(path)).toEqual([
      { rule: "stillport(no-mirrored-tests)", text: expect.stringContaining("Move it beside the file") },
    ]);
  });
  test.for(NOT_MIRRORED)("allows %s", (path) => {
    expect(findingsIn(path)).toEqual([]);
  });
});

test("every rule of the plugin is on, and every rule that is on was seen to flag something", () => {
  const on = preset
    .overrides!.flatMap(({ rules }) => Object.entries(rules!))
    .filter(([, setting]) => setting !== "off")
    .map(([name]) => name);
  const seen = findings.map(({ rule }) => rule.replace(/(.*)\((.*)\)/, "$1/$2").replace("eslint/", ""));
  expect(on).toEqual(expect.arrayContaining(Object.keys(plugin.rules).map((name) => `stillport/${name}`)));
  expect(new Set(seen)).toEqual(new Set(on));
});
