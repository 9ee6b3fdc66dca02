// npm run test:integration
// Needs: a PostgreSQL server on this machine, named by TEST_DATABASE_URL. `.ci/integration` starts one.
// Starts: `nitro dev`, and stand-ins on loopback. It asks no model and sends no mail.
import { expect } from "vitest";
import { createDrizzleStore } from "../store/store.drizzle.js";
import { freshEvent, test } from "./stack.fixture.js";

test("an unknown event fails with no retry, and stores nothing", async ({ app, db, standIns }) => {
  const eventId = freshEvent("unknown");

  expect(await app.run(eventId)).toEqual({
    status: "failed",
    error: expect.stringContaining(`/events/${eventId} answered 404`),
  });
  expect(standIns.traffic.filter((line) => line.includes(eventId))).toEqual([`news 404 /events/${eventId}`]);
  expect(await createDrizzleStore(db).find(eventId)).toBeNull();
});

test("when no article can be read, placeholders are kept, and the model and the mail are skipped", async ({
  app,
  db,
  standIns,
}) => {
  const eventId = freshEvent("blackout");
  const store = createDrizzleStore(db);
  await store.subscribe(eventId, "ada@example.com");

  expect(await app.run(eventId)).toEqual({ status: "completed", result: { status: "placeholder" } });
  expect(await store.find(eventId)).toMatchObject({
    status: "placeholder",
    headline: "A power cut",
    articles: [{ title: "Lights out", summary: null }],
  });
  expect(standIns.traffic.filter((line) => !line.startsWith("news"))).toEqual([]);
});

test("a caller with no token is refused", async ({ app }) => {
  expect((await fetch(`${app.url}/runs`, { method: "POST" })).status).toBe(401);
});

test("an id that is no id is refused", async ({ app }) => {
  expect((await app.post({ eventId: "../comet" })).status).toBe(400);
});
