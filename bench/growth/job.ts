import { createFakePorts, type FakePorts } from "stillport/fakes";
import type { Promisable } from "type-fest";
import { type Act, repeat, type Workload } from "../workload.ts";

/** One operation on an input of size N, with the N that `bench:growth` tries. */
export type Job = Workload & { readonly size: number };

export type Jobs = Readonly<Record<string, Job>>;

/** `arrange` is not timed. The act that it gives is, and the ports stay alive to be weighed. */
export function arranged(
  size: number,
  arrange: (ports: FakePorts, n: number) => Promisable<() => unknown>,
): Job {
  async function workload(n: number): Promise<Act> {
    const ports = createFakePorts();
    return Object.assign(repeat(1, await arrange(ports, n)), { ports });
  }
  return Object.assign(workload, { size });
}

export const job = (size: number, act: (ports: FakePorts, n: number) => unknown): Job =>
  arranged(size, (ports, n) => () => act(ports, n));

/** A job inside `clock.run`, where context ports and the bridge lead to its fakes. */
export const scoped = (size: number, act: (ports: FakePorts, n: number) => unknown): Job =>
  job(size, (ports, n) => ports.clock.run(() => act(ports, n)));

/** Takes `count` steps in turn. */
export const times = (count: number, step: (index: number) => unknown): Promisable<number> =>
  repeat(count, step)();

/** The length of all the text or bytes in a stream. */
export async function lengthOf<T>(
  chunks: AsyncIterable<T>,
  textOf = (chunk: T): string | false | null | undefined => chunk as string,
): Promise<number> {
  let length = 0;
  for await (const chunk of chunks) length += (textOf(chunk) || "").length;
  return length;
}
