import { type Act, same, type Workloads } from "../workload.ts";

/** About a microsecond of work. */
function hash(seed: number): number {
  let value = seed;
  for (let round = 0; round < 1000; round++) value = Math.imul(value, 31) ^ round;
  return value;
}

function calls(count: number, service: { hash: typeof hash }): Act {
  const expected = hash(count - 1);
  return () => {
    let last = 0;
    for (let index = 0; index < count; index++) last = service.hash(index);
    same(last, expected);
    return count;
  };
}

const forward = (seed: number): number => hash(seed);
const FORWARDING = new Proxy({ hash }, { get: () => forward });

let port: { hash: typeof hash } | undefined;

export const workloads: Workloads = {
  "call Stillport": async (count) =>
    calls(count, (port ??= (await import("stillport/context")).definePort("service", { hash }))),
  "call floor: a Proxy that only forwards": (count) => calls(count, FORWARDING),
  "call a direct call": (count) => calls(count, { hash }),
};
