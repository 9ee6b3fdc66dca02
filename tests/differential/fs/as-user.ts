// Runs one job on the real disk as an ordinary user, in the empty directory that it is given.
// Root passes every permission check, so it cannot stand beside the fake.
import { chownSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { createNodeFs } from "../../../src/adapters/fs.js";
import { checkContract } from "../../../src/contracts/contract.js";
import { fsPermissionsContract } from "../../../src/contracts/fs.js";
import { compare, successes, tally } from "./compare.js";
import { edgeSequences } from "./edges.js";
import { compareGlobs } from "./globs.js";
import { sequences } from "./steps.js";
import { compareEvents, heard, watchedSequences } from "./watches.js";

const NOBODY = 65_534;
const [job, directory] = process.argv.slice(2) as [keyof typeof jobs, string];

const jobs = {
  async permissions() {
    await checkContract(fsPermissionsContract, (run) =>
      run({ fs: createNodeFs(), directory: mkdtempSync(join(directory, "case-")) }),
    );
    return { cases: fsPermissionsContract.length };
  },

  async sequences() {
    await fc.assert(
      fc.asyncProperty(sequences, (steps) => compare(steps, directory)),
      { numRuns: Number(process.env.FS_SEQUENCES), seed: Number(process.env.FS_SEED ?? 1) },
    );
    return { ...tally, successes };
  },

  async watches() {
    await fc.assert(
      fc.asyncProperty(watchedSequences, (watched) => compareEvents(watched, directory)),
      { numRuns: Number(process.env.FS_SEQUENCES) / 2, seed: Number(process.env.FS_SEED ?? 1) },
    );
    return heard;
  },

  globs: () => compareGlobs(directory),

  async edges() {
    for (const steps of edgeSequences) await compare(steps, directory);
    return tally;
  },
};

if (process.getuid!() === 0) {
  chownSync(directory, NOBODY, NOBODY);
  process.setgroups!([]);
  process.setgid!(NOBODY);
  process.setuid!(NOBODY);
}
process.umask(0o022);
console.log(JSON.stringify(await jobs[job]()));
