import { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import { checkContract } from "stillport/contracts";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { COMET } from "../app/world.fixture.js";
import { storeContract } from "./contract.fixture.js";
import { migrations } from "./migrations.js";
import { createDrizzleStore } from "./store.drizzle.js";
import { InMemoryStore } from "./store.fake.js";

test.for(storeContract)("in memory, $name", ({ run }) =>
  run({ store: new InMemoryStore(), eventId: "comet" }),
);

test("the contract fails a store that grants every claim", async () => {
  const broken = () => Object.assign(new InMemoryStore(), { claim: async () => "claimed" as const });
  await expect(
    checkContract(storeContract, (run) => run({ store: broken(), eventId: "comet" })),
  ).rejects.toThrow("of claims made at once, one wins");
});

describe("on PGlite", () => {
  const db = drizzle(new PGlite());
  const store = createDrizzleStore(db);
  beforeAll(() => migrate(db, migrations), 120_000);
  afterAll(() => db.$client.close());

  test.for(storeContract)("$name", ({ name, run }) => run({ store, eventId: name }));

  test("a save that fails half way leaves no header", async () => {
    const articles = COMET.articles.map((article) => ({ ...article, title: "Postgres refuses \0" }));
    await expect(store.save({ ...COMET, articles })).rejects.toThrow('insert into "digest_articles"');
    expect(await store.find(COMET.eventId)).toBeNull();
  });
});
