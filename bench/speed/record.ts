import { type Act, same, type Workloads } from "../workload.ts";

interface User {
  id: number;
  name: string;
  tags: string[];
}

const save = async (user: User): Promise<number> => user.id;

function calls(count: number, repo: { save: typeof save }): Act {
  return async () => {
    for (let id = 0; id < count; id++) same(await repo.save({ id, name: "Ada", tags: ["a", "b"] }), id);
    return count;
  };
}

async function spy(): Promise<typeof save> {
  const { vi } = await import("vitest");
  vi.clearAllMocks(); // Vitest would otherwise keep the calls of every earlier batch.
  return vi.fn(save);
}

export const workloads: Workloads = {
  async "call Stillport"(count) {
    return calls(count, (await import("stillport/fakes")).createFakePorts().journal.record("repo", { save }));
  },
  "call vi.fn": async (count) => calls(count, { save: await spy() }),
  async "call vi.fn and structuredClone"(count) {
    const spied = await spy();
    return calls(count, { save: (user) => spied(structuredClone(user)) });
  },
};
