// Clears up after each test file that shares a worker. A worker loads this once.
import { relative } from "node:path";
// oxlint-disable-next-line layers/direction -- only a worker loads this file, and `stillport/config` never does
import { afterAll, expect, inject, vi } from "vitest";
import { Baseline } from "./globals.js";
import { IMPORTED, LEAVES_STATE } from "./guard-setup.js";

const baseline = new Baseline();
Reflect.set(globalThis, Symbol.for(IMPORTED), () => baseline.keepAdditions());

/** The file that has not been cleared up after. */
let pending: { readonly file: string; readonly leavesState: boolean } | undefined;

function clearUp(): void {
  if (!pending) return;
  const { file, leavesState } = pending;
  pending = undefined;
  const changed = baseline.restore();
  if (leavesState) vi.resetModules();
  if (changed.length === 0) return;
  // A reporter may hide the console of a file that passed.
  process.stderr.write(
    `Stillport: ${relative(process.cwd(), file)} left ${changed.join(", ")} changed, in a worker that other files share. ` +
      "That has been undone. Use a port in its place, or list the file in testProjects({ isolate }).\n",
  );
}

/** Takes the present as where the next test file starts from, and returns to it after that file. */
export function guardFile(): void {
  // Vitest runs no `afterAll` for a file that fails to load or skips all its tests.
  clearUp();
  baseline.update();
  const file = expect.getState().testPath!;
  const stateful = inject(LEAVES_STATE as never) as string[] | undefined;
  pending = { file, leavesState: stateful?.includes(file) ?? false };
  afterAll(clearUp);
}
