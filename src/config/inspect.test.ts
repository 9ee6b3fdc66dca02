import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FindingsCache } from "./inspect.js";

const TEST = { isEntry: true, isSetup: false };
const SETS_ENV = 'process.env.A = "a"';

/** A cache on disk that knows one file, with its finding reworded so that a hit shows. */
function saved() {
  const directory = mkdtempSync(join(tmpdir(), "findings-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const [file, path] = [join(directory, "cache/findings.json"), join(directory, "a.ts")];
  const edit = (from: string, to: string) =>
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  writeFileSync(path, SETS_ENV);
  const cache = new FindingsCache(file);
  cache.inspect(SETS_ENV, path, TEST);
  cache.inspect(SETS_ENV, join(directory, "gone.ts"), TEST);
  cache.save();
  edit("changes process.env.A", "remembered");
  return { file, path, edit };
}

test("a later run takes the findings for the same text in the same role", () => {
  const { file, path } = saved();
  const { inspect } = new FindingsCache(file);
  expect(inspect(SETS_ENV, path, TEST).leak).toBe("remembered");
  expect(inspect(SETS_ENV, path, { isEntry: true, isSetup: true }).leak).toBeUndefined();
  expect(inspect("fetch = f", path, TEST).leak).toBe("changes fetch");
});

test.for([
  ["other rules", '"version":"', '"version":"old'],
  ["a write that was cut short", "}]]]}", ""],
] as const)("a cache from %s is not used", ([, from, to]) => {
  const { file, path, edit } = saved();
  edit(from, to);
  expect(new FindingsCache(file).inspect(SETS_ENV, path, TEST).leak).toBe("changes process.env.A");
});

test("a file that is gone is not kept", () => {
  expect(readFileSync(saved().file, "utf8")).not.toContain("gone.ts");
});
