import { join } from "node:path";
import { createNodeFs } from "stillport/adapters";
import { defineContract } from "stillport/contracts";
import { expect, test } from "stillport/vitest";
import { InMemorySubscribers } from "./subscribers.fake.js";
import { createFileSubscribers, type Subscribers } from "./subscribers.js";

const ada = { address: "ada@example.com", dueAt: 10 };
const bob = { address: "bob@example.com", dueAt: 20 };

const contract = defineContract<Subscribers>({
  "a subscriber is due from their time on": async (subscribers) => {
    await subscribers.save(ada);
    expect([await subscribers.due(9), await subscribers.due(10)]).toEqual([[], [ada]]);
  },
  "saving again moves the reminder and keeps the order": async (subscribers) => {
    for (const subscriber of [ada, bob, { ...ada, dueAt: 30 }]) await subscribers.save(subscriber);
    expect(await subscribers.due(30)).toEqual([{ ...ada, dueAt: 30 }, bob]);
  },
  "a removed subscriber is never due": async (subscribers) => {
    await subscribers.save(ada);
    await subscribers.remove(ada.address);
    expect(await subscribers.due(Infinity)).toEqual([]);
  },
});

test.for(contract)("in memory, $name", ({ run }) => run(new InMemorySubscribers()));

test.for(contract)("in a real file, $name", ({ run }, { tempDir }) =>
  run(createFileSubscribers(createNodeFs(), join(tempDir, "subscribers.json"))),
);
