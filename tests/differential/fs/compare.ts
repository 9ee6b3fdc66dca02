import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { inspect, isDeepStrictEqual } from "node:util";
import { createNodeFs } from "../../../src/adapters/fs.js";
import { Engine } from "../../../src/engine/index.js";
import { createFakeFs } from "../../../src/fakes/fs/index.js";
import { failsInAnyOrder, hasNoOneAnswer, isSafe } from "./exceptions.js";
import { clear, survey } from "./sandbox.js";
import { argumentOf, Side } from "./side.js";
import { Opened, type Step } from "./steps.js";

export const tally = { sequences: 0, steps: 0, succeeded: 0, outOfBounds: 0, withoutOneAnswer: 0 };
/** How often each method succeeded. */
export const successes: Record<string, number> = {};

/** Gives `work` the real disk and the fake, both in a new directory under `parent`. */
export async function inSandbox(
  parent: string,
  work: (real: Side, fake: Side) => Promise<void>,
): Promise<void> {
  const root = join(parent, String(tally.sequences++));
  fs.mkdirSync(root);
  // oxlint-disable-next-line stillport/no-global-patching -- relative paths on the real disk need it
  process.chdir(root);
  const engine = new Engine({ now: Date.now(), seed: 1 });
  const real = new Side(createNodeFs(), root);
  try {
    await work(
      real,
      new Side(
        createFakeFs(engine, () => root, { [root]: { directory: true } }),
        root,
      ),
    );
  } finally {
    await real.closeAll();
    // oxlint-disable-next-line stillport/no-global-patching -- relative paths on the real disk need it
    process.chdir(parent);
    clear(Buffer.from(root));
  }
}

/** Runs the steps on both sides, and throws at the first difference. */
export async function runSteps(steps: readonly Step[], real: Side, fake: Side): Promise<void> {
  const { root } = real;
  const log: string[] = [];
  try {
    for (const step of steps) {
      const [first] = step.args;
      if (first instanceof Opened && real.opened[first.kind].length === 0) continue;
      if (!isSafe(step, root)) {
        tally.outOfBounds++;
        continue;
      }
      if (hasNoOneAnswer(step, root)) {
        tally.withoutOneAnswer++;
        continue;
      }
      const args = step.args.map((arg) => inspect(argumentOf(arg, root), { breakLength: Infinity }));
      log.push(`${step.method}${step.isSync ? "Sync" : ""}(${args.join(", ")})`);
      const mayDiffer = failsInAnyOrder(step, root);
      const [expected, actual] = [await real.perform(step), await fake.perform(step)];
      if (mayDiffer && expected.error && actual.error) {
        const isAlike = isDeepStrictEqual([actual, survey(fake.fs, root)], [expected, survey(real.fs, root)]);
        if (!isAlike) return void tally.withoutOneAnswer++;
      }
      assert.deepEqual(actual, expected);
      tally.steps++;
      if (!expected.error) {
        tally.succeeded++;
        successes[step.method] = (successes[step.method] ?? 0) + 1;
      }
      // Node's recursive mkdir never returns in a working directory that has been removed.
      if (step.method.startsWith("rm") && !fs.existsSync(root)) break;
      if (log.length % 8 === 0 || step.method === "cp") await age(real, fake);
    }
    await age(real, fake);
  } catch (error) {
    throw new Error(`${log.join("\n")}\n${(error as Error).message}`, { cause: error });
  }
}

export const compare = (steps: readonly Step[], parent: string) =>
  inSandbox(parent, (real, fake) => runSteps(steps, real, fake));

/** Compares the whole trees, and then makes what is in sight old, so that the next change to it shows. */
async function age(real: Side, fake: Side): Promise<void> {
  const tree = survey(real.fs, real.root);
  assert.deepEqual(survey(fake.fs, fake.root), tree);
  for (const [key, entry] of Object.entries(tree)) {
    if (entry.startsWith("12")) continue;
    const step = { method: "utimes", isSync: true, args: [Buffer.from(real.root + key, "latin1"), 5, 5] };
    assert.deepEqual(await fake.perform(step), await real.perform(step));
  }
}
