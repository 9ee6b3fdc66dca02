import { type Act, repeat, same, type Workloads } from "../workload.ts";

interface User {
  id: number;
  name: string;
  tags: string[];
}

const save = (user: User): number => user.id;

function calls(count: number, repo: { save: typeof save }): Act {
  return repeat(count, (id) => same(repo.save({ id, name: "Ada", tags: ["a", "b"] }), id));
}

export const workloads: Workloads = {
  async "call Stillport"(count) {
    return calls(count, (await import("stillport/fakes")).createFakePorts().journal.record("repo", { save }));
  },
  async "call vi.fn"(count) {
    const { vi } = await import("vitest");
    vi.clearAllMocks(); // Vitest would otherwise keep the calls of every earlier batch.
    return calls(count, { save: vi.fn(save) });
  },
  "call structuredClone alone": (count) => calls(count, { save: (user) => save(structuredClone(user)) }),
};
