import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import fc from "fast-check";
import { inSandbox, runSteps } from "./compare.js";
import { hasNoOneAnswer, isSafe } from "./exceptions.js";
import { FURNITURE, Opened, type Step, step } from "./steps.js";

export const heard = { events: 0 };

/** The kernel merges events that have not been read yet, so only sync calls have one right list. */
const STEADY = "appendFile chmod link mkdir rename rmdir symlink truncate unlink utimes writeFile".split(" ");

const steady = step
  .filter(({ method, args }) => STEADY.includes(method) && !(args[0] instanceof Opened))
  .filter(({ method, args }) => method !== "rmdir" || !args[1])
  .map((one) => ({ ...one, isSync: true }));

export const watchedSequences = fc.tuple(
  fc.constantFrom(".", "a", "b", "a/c", "b/a", "c"),
  fc.array(steady, { minLength: 10, maxLength: 20 }),
);

/** Watches one path on both sides, and compares the events of each step. */
export function compareEvents([path, steps]: [string, Step[]], parent: string): Promise<void> {
  return inSandbox(parent, async (real, fake) => {
    await runSteps(FURNITURE, real, fake);
    const [expected, actual]: [string[], string[]] = [[], []];
    const watchers = [
      real.fs.watch(path, (type, name) => expected.push(`${type} ${name}`)),
      fake.fs.watch(path, (type, name) => actual.push(`${type} ${name}`)),
    ];
    // All of a process's events are in one queue, so once this file's has come, the step's have too.
    const mark = `${parent}/mark`;
    fs.writeFileSync(mark, "");
    const marks = fs.watch(mark);
    try {
      for (const one of steps) {
        if (!isSafe(one, real.root) || hasNoOneAnswer(one, real.root)) continue;
        await Promise.all([real.perform(one), fake.perform(one)]);
        fs.appendFileSync(mark, "x");
        await Promise.all([once(marks, "change"), fake.fs.exists("/")]);
        heard.events += expected.length;
        assert.deepEqual(actual.splice(0), expected.splice(0));
        if (!fs.existsSync(real.root)) break;
      }
    } finally {
      for (const watcher of [...watchers, marks]) watcher.close();
    }
  });
}
