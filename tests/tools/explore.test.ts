// What needs a process of its own, or ten thousand runs.
import { expect, test } from "vitest";
import { sweepFaults } from "../../src/explore/index.js";
import { failsBefore } from "../../src/fakes/index.js";
import { run } from "../support/run.js";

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
