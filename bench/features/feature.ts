import { createFakePorts, type FakePorts } from "stillport/fakes";
import type { Promisable } from "type-fest";
import { list, repeat, type Workload } from "../workload.ts";

/** Arranges fresh ports for `count` steps on an input of size `n`, and gives the step that is timed. */
type Arrange = (ports: FakePorts, n: number, count: number) => Promisable<(index: number) => unknown>;

/** A workload of as many steps as a large test might take, so that the journal stays of a likely size. */
export function feature(arrange: Arrange): Workload {
  return async (n) => {
    const count = n > 1 ? 5 : 200;
    return repeat(count, await arrange(createFakePorts(), n, count));
  };
}

export const row = (id: number): { id: number; name: string; tags: string[] } => ({
  id,
  name: `User ${id}`,
  tags: ["a", "b"],
});
export const rows = (n: number): ReturnType<typeof row>[] => list(n, row);
export const kilobytes = (n: number): string => "123456789\n".repeat(100 * n);

/** Gives the error of a step that must fail. */
export async function failureOf(step: () => unknown): Promise<Error & { code?: string }> {
  try {
    await step();
  } catch (error) {
    return error as Error;
  }
  throw new Error("Wrong answer: the step did not fail.");
}
