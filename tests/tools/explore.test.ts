// What needs real work, a process of its own, or ten thousand runs.
import { pbkdf2 } from "node:crypto";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import {
  assertDeterministic,
  assertIdempotent,
  type Scenario,
  sweepFaults,
} from "../../src/explore/index.js";
import { failsBefore } from "../../src/fakes/index.js";
import { bin, run } from "../support/run.js";

const strayRejection = (prelude: string) =>
  run(process.execPath, [
    "--import=tsx",
    "--input-type=module",
    "--eval",
    `import { sweepFaults } from "./src/explore/index.ts";
     ${prelude}
     const sweep = sweepFaults(({ fs }) => ({ act: () => fs.writeFile("/a", "a") }));
     Promise.reject(new Error("not the sweep's"));
     console.log((await sweep).stoppedShort);`,
  ]);

test("another's unhandled rejection still ends the process during a sweep", async () => {
  expect(await strayRejection("")).toEqual({
    code: 1,
    output: expect.stringContaining("Error: not the sweep's"),
  });
});

test("another's unhandled rejection still reaches the process's listener during a sweep", async () => {
  const listener = 'process.on("unhandledRejection", (error) => console.log(error.message));';
  expect(await strayRejection(listener)).toEqual({ code: 0, output: "not the sweep's\nfalse\n" });
});

test("the default limit is never met quietly", async () => {
  const faults = Array.from({ length: 100 }, (_, at) => failsBefore(`fault-${at}`, "it failed", () => "no"));
  const sweep = sweepFaults(
    ({ journal }) => {
      const repo = journal.record("repo", { save: async () => {} }, { faults });
      return { act: () => repo.save().catch(repo.save) };
    },
    { depth: 2 },
  );
  await expect(sweep).rejects.toThrow("stopped short at its limit of 10,000 runs");
});

test("a sweep that outlasts its test shows its progress, and its failures in the timeout's error", async () => {
  const { output } = await run(bin("vitest"), ["run", "--root", "tests/tools/explore/fixtures"]);
  expect(output).toMatch(
    /a slow sweep\nsweepFaults is at run \d+ of about 202, with \d+ failures? so far.\n/,
  );
  expect(output).toMatch(/Test timed out in 3500ms[^]*longer timeout[^]*replay: "api.get#1:fails-before"/);
  expect(output).not.toContain("Unhandled");
});

test("work that a real timer does after each act is seen", async () => {
  const exploring = assertIdempotent(({ logger }) => ({
    // oxlint-disable-next-line stillport/no-real-sleep -- the code under test has a real timer
    act: () => (logger.info("queued"), void setTimeout(() => logger.warn("sent"), 20)),
    snapshot: () => logger.entries.filter(({ level }) => level === "warn").length,
  }));
  await expect(exploring).rejects.toThrow("snapshot was 1, then 2");
});

test(
  "correct code that hashes in parallel passes, in whatever order the hashes end",
  { repeats: 10 },
  async () => {
    const hashing: Scenario = ({ fs }) => {
      const save = async (name: string) =>
        fs.writeFile(name, await promisify(pbkdf2)(name, "", 500, 8, "sha256"));
      return { act: () => Promise.all(["/a", "/b", "/c", "/d"].map(save)), snapshot: () => fs.tree() };
    };
    expect(await assertDeterministic(hashing)).toMatchObject({ runs: 2 });
    expect(await sweepFaults(hashing)).toMatchObject({ stoppedShort: false });
  },
);

/* oxlint-disable stillport/no-global-patching -- as a library does */
test("a wrapper that a library puts on process.emit during a sweep stays, and still works", async ({
  onTestFinished,
}) => {
  const { emit } = process;
  onTestFinished(() => void (process.emit = emit));
  const sweep = sweepFaults(({ fs }) => ({ act: () => fs.mkdir("/a") }));
  const wrapper = (process.emit = process.emit.bind(process));
  await sweep;
  expect(process.emit).toBe(wrapper);
  expect(process.emit("nobody listens" as never)).toBe(false);
});
