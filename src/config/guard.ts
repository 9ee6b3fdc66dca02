// The last setup file of each test file that shares a worker. It clears up after that file.
import { relative } from "node:path";
// oxlint-disable-next-line layers/direction -- only a worker loads this file, and `stillport/config` never does
import { afterAll, expect, inject, vi } from "vitest";
import { Baseline } from "./globals.js";
import { IMPORTED, LEAVES_STATE } from "./guard-setup.js";

/** Where the clearing up waits. Vitest runs no `afterAll` for a file that fails to load or skips all its tests. */
const PENDING = Symbol.for("stillport.clearUp");

const worker = globalThis as Record<symbol, (() => void) | undefined>;
worker[PENDING]?.();

const file = expect.getState().testPath!;
const leavesState = (inject(LEAVES_STATE as never) as string[] | undefined)?.includes(file);
const baseline = new Baseline();

function clearUp(): void {
  worker[PENDING] = undefined;
  const changed = baseline.restore();
  if (leavesState) vi.resetModules();
  if (changed.length === 0) return;
  // A reporter may hide the console of a file that passed.
  process.stderr.write(
    `Stillport: ${relative(process.cwd(), file)} left ${changed.join(", ")} changed, in a worker that other files share. ` +
      "That has been undone. Use a port in its place, or list the file in testProjects({ isolate }).\n",
  );
}

worker[PENDING] = clearUp;
worker[Symbol.for(IMPORTED)] = (): void => baseline.keepAdditions();
afterAll(clearUp);
