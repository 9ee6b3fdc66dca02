import nodeFs, { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createNodeFs } from "../../src/adapters/fs.js";
import { fsContract } from "../../src/contracts/fs.js";
import { test } from "../../src/vitest/index.js";
import { isListable, staysInside } from "./fs/sandbox.js";
import { succeed } from "../support/run.js";

const SEQUENCES = Number(process.env.FS_SEQUENCES ?? 200);

async function asUser(job: string, directory: string) {
  const args = ["--no-warnings", "--import", "tsx", "tests/differential/fs/as-user.ts", job, directory];
  return JSON.parse(await succeed(process.execPath, args, undefined, { FS_SEQUENCES: String(SEQUENCES) }));
}

for (const { name, run } of fsContract) {
  test(`the real disk: ${name}`, ({ tempDir }) => run({ fs: createNodeFs(), directory: tempDir }));
}

test("the real disk keeps the permissions contract for an ordinary user", async ({ tempDir }) => {
  expect(await asUser("permissions", tempDir)).toEqual({ cases: 3 });
});

test(
  "the fake agrees with the disk on random sequences of calls",
  { timeout: 120_000 + SEQUENCES * 200 },
  async ({ tempDir, annotate }) => {
    const tally = await asUser("sequences", tempDir);
    await annotate(JSON.stringify(tally));
    expect(tally.sequences).toBe(SEQUENCES);
    expect(tally.steps).toBeGreaterThan(SEQUENCES * 15);
    expect(tally.succeeded).toBeGreaterThan(tally.steps / 3);
    const wide = ["cp", "link", "opendir", "read", "handle.write", "readStream", "writeStream"];
    expect(Math.min(...wide.map((method) => tally.successes[method]))).toBeGreaterThan(SEQUENCES / 50);
  },
);

test("the fake agrees with the disk on odd arguments and at Linux's limits", async ({ tempDir }) => {
  const tally = await asUser("edges", tempDir);
  expect(tally.sequences).toBeGreaterThan(2500);
  expect(tally.outOfBounds).toBe(0);
});

test(
  "a watcher hears what one on the disk hears",
  { timeout: 120_000 + SEQUENCES * 100 },
  async ({ tempDir }) => {
    expect((await asUser("watches", tempDir)).events).toBeGreaterThan(SEQUENCES / 4);
  },
);

test("glob finds what it finds on the disk, and is missing where Node has none", async ({ tempDir }) => {
  const { found } = await asUser("globs", tempDir);
  expect(found > 1000).toBe("globSync" in nodeFs);
});

test("no generated path can leave its sandbox", ({ tempDir }) => {
  const root = join(tempDir, "root");
  mkdirSync(join(root, "a/b"), { recursive: true });
  symlinkSync("..", join(root, "a/up"));
  symlinkSync("up/../missing", join(root, "a/out"));
  symlinkSync("a/b", join(root, "deep"));
  const inside = ["a/..", "a/up/a", `${root}/deep/..`, "missing/.."];
  const outside = ["..", "a/up/..", "a/out", "missing/../..", "deep/../..", `${root}/../root`, `${root}2`];
  expect([...inside, ...outside].filter((path) => staysInside(root, path))).toEqual(inside);
  expect([isListable(root, join(root, "a/b")), isListable(root, root)]).toEqual([true, false]);
});
