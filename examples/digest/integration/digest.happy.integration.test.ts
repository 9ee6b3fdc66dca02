// npm run test:integration:happy
// Needs: a PostgreSQL server on this machine, named by TEST_DATABASE_URL. `.ci/integration` starts one.
// Starts: `nitro dev`, and stand-ins on loopback for the news, the model and SMTP. It waits out real backoffs.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Pool } from "pg";
import { expect } from "vitest";
import { createDrizzleStore } from "../store/store.drizzle.js";
import { freshEvent, test } from "./stack.fixture.js";

/** An event's rows, by plain SQL. Each has its `xmin`, which changes whenever Postgres writes the row. */
async function rowsOf(pool: Pool, eventId: string) {
  const query = async (text: string) => (await pool.query(text, [eventId])).rows;
  return {
    headers: await query("select xmin, * from digests where event_id = $1"),
    articles: await query("select xmin, * from digest_articles where event_id = $1 order by rank"),
    deliveries: await query("select * from digest_deliveries where event_id = $1 order by address"),
  };
}

test("a run outlasts a 503, and stores, saves and mails the digest", async ({
  app,
  db,
  directory,
  standIns,
}) => {
  const eventId = freshEvent("comet");
  const report = join(directory, `${eventId}.txt`);
  const [ada, bob] = [`ada@${eventId}.test`, `bob@${eventId}.test`];
  for (const address of [ada, bob]) await createDrizzleStore(db).subscribe(eventId, address);

  expect(await app.run(eventId)).toEqual({
    status: "completed",
    result: { status: "ready", report, mail: { sent: 2 } },
  });

  expect(await rowsOf(db.$client, eventId)).toMatchObject({
    headers: [
      { status: "ready", headline: "A bright comet", overview: "Reports from Sky Daily and Orbit Weekly." },
    ],
    articles: [
      { rank: 1, title: "When to look", summary: "The comet will be visible before dawn all week." },
      { rank: 2, title: "The tail grows", summary: "Its tail has doubled in length since Monday." },
      { rank: 3, title: "Comets in history", summary: null },
    ],
    deliveries: [
      { address: ada, state: "sent" },
      { address: bob, state: "sent" },
    ],
  });
  expect(await readFile(report, "utf8")).toContain("2. The tail grows (Orbit Weekly)");
  expect(standIns.traffic).toContain("news 503 /a/tail");
  expect(
    standIns.delivered
      .flat()
      .filter((to) => to.includes(eventId))
      .toSorted(),
  ).toEqual([ada, bob]);
});

test("a second run leaves the same rows, asks no service and sends no mail", async ({
  app,
  db,
  standIns,
}) => {
  const eventId = freshEvent("comet");
  await createDrizzleStore(db).subscribe(eventId, `ada@${eventId}.test`);
  expect(await app.run(eventId)).toMatchObject({ result: { mail: { sent: 1 } } });
  const rows = await rowsOf(db.$client, eventId);
  const traffic = [...standIns.traffic];

  expect(await app.run(eventId)).toMatchObject({ result: { mail: { "already-sent": 1 } } });

  expect(rows).toMatchObject({ headers: { length: 1 }, articles: { length: 3 }, deliveries: { length: 1 } });
  expect(await rowsOf(db.$client, eventId)).toEqual(rows);
  expect(standIns.traffic).toEqual(traffic);
});
