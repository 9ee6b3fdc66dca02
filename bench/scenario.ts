import type { Scenario } from "stillport/explore";
import { same } from "./workload.ts";

/** Ten calls over four ports, in two branches that run at once. It is right under every fault and schedule. */
export const tenCalls: Scenario = ({ http, fs, email, journal }) => {
  const orders = new Map<string, string>();
  const repo = journal.record("repo", {
    save: async (id: string, state: string) => void orders.set(id, state),
  });
  http.get("https://api.test/orders/:id", { json: { state: "paid" } });

  async function file(id: string): Promise<void> {
    const response = await http.fetch(`https://api.test/orders/${id}`);
    if (!response.ok) throw new Error(`The shop answered ${response.status}`);
    const { state } = (await response.json()) as { state: string };
    await fs.writeFile(`/${id}.tmp`, state);
    await fs.rename(`/${id}.tmp`, `/${id}.txt`);
    await repo.save(id, state);
    await email.send({ from: "app@example.com", to: "ada@example.com", subject: `Order ${id}` });
  }

  return {
    act: () => Promise.allSettled([file("a"), file("b")]),
    check: (_outcome, { faults }) =>
      same(faults.length > 0 ? email.sent.length <= orders.size : email.sent.length === 2, true),
    snapshot: () => fs.tree(),
  };
};
