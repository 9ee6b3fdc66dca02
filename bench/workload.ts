import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Promisable } from "type-fest";

/** The part that is timed. It throws on a wrong answer, and gives the number of operations that it made. */
export type Act = () => Promisable<number>;

/** Arranges fresh state, which is not timed, and gives the act. */
export type Workload = (size: number) => Promisable<Act>;

/** What a module gives to be measured, by name. */
export type Workloads = Readonly<Record<string, Workload>>;

/** Checks an answer at next to no cost, so that it can sit in a timed loop. */
export function same(actual: unknown, expected: unknown): void {
  if (actual !== expected)
    throw new Error(`Wrong answer: expected ${String(expected)}, got ${String(actual)}`);
}

/** An act of `count` steps in turn. A step that gives no promise is not awaited. */
export function repeat(count: number, step: (index: number) => unknown): Act {
  return async () => {
    for (let index = 0; index < count; index++) {
      const result = step(index);
      if (result instanceof Promise) await result;
    }
    return count;
  };
}

export function list<T>(length: number, item: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => item(index));
}

/** The memory in use after a full collection. */
export async function liveBytes(): Promise<number> {
  setFlagsFromString("--expose-gc");
  for (let pass = 0; pass < 2; pass++) {
    await setImmediate();
    runInNewContext("gc()");
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** Set by a workload that weighs itself in mid-course, in place of being weighed afterwards. */
export const weighed: { bytes?: number } = {};
