import { emailErrors } from "stillport/fakes";
import { expect } from "stillport/vitest";
import { runDigest } from "./orchestration.js";
import { test } from "./test.fixture.js";
import { ADA, COMET } from "./world.fixture.js";

const REPORT = "/reports/comet.txt";

test("reads, summarises, stores and reports, and only then mails", async ({
  world: { steps, store },
  ai,
  email,
  fs,
  http,
  journal,
}) => {
  expect(await runDigest(steps, "comet")).toEqual({ status: "ready", report: REPORT, mail: { sent: 2 } });

  expect(await store.find("comet")).toEqual(COMET);
  const mail = [store.claim, email.send, store.confirm];
  const fetches = [http.fetch, http.fetch, http.fetch, http.fetch];
  expect(journal).toHaveCalledInOrder([...fetches, ai.generateText, store.save, fs.rename, ...mail, ...mail]);
});

test("a slow article does not hold up the others", async ({ world, clock, http, journal }) => {
  journal.on(http.fetch).delays(1000);
  await clock.run(() => runDigest(world.steps, "comet"));
  expect(clock.monotonic()).toBe(2000);
});

test("when every scrape fails, it keeps placeholders and skips the rest", async ({
  world,
  ai,
  clock,
  email,
  fs,
  http,
}) => {
  http.get("/a/*", { status: 503 });
  expect(await clock.run(() => runDigest(world.steps, "comet"))).toEqual({ status: "placeholder" });

  expect(await world.store.find("comet")).toEqual({
    ...COMET,
    status: "placeholder",
    overview: null,
    createdAt: new Date(clock.now()),
    articles: COMET.articles.map((article) => ({ ...article, summary: null })),
  });
  expect(ai).toHavePrompted([]);
  expect(fs).toHaveFiles({});
  expect(email).toHaveSent([]);
});

test("a later run fills the placeholders in, and mails", async ({ world: { steps, store }, http }) => {
  http.get("/a/*", { status: 403 }, { times: 3 });
  expect(await runDigest(steps, "comet")).toEqual({ status: "placeholder" });
  expect(await runDigest(steps, "comet")).toMatchObject({ mail: { sent: 2 } });
  expect(await store.find("comet")).toEqual(COMET);
});

test("a second run asks no service, and mails only a new subscriber", async ({
  world: { steps, store },
  ai,
  http,
}) => {
  await runDigest(steps, "comet");
  await store.subscribe("comet", "eve@example.com");
  expect(await runDigest(steps, "comet")).toMatchObject({ mail: { "already-sent": 2, sent: 1 } });
  expect([http.requests.length, ai.requests.length]).toEqual([4, 1]);
});

test("a refused address does not keep the digest from the others", async ({ world, email }) => {
  email.refuse(ADA);
  expect(await runDigest(world.steps, "comet")).toMatchObject({ mail: { refused: 1, sent: 1 } });
});

test("a server that keeps hanging up stops the run, and a later run mails the rest", async ({
  world: { steps, store },
  email,
  journal,
}) => {
  for (const name of ["cy", "di", "ed"]) await store.subscribe("comet", `${name}@example.com`);
  journal.on(email.send).rejects(emailErrors.connectionClosed(), { times: 3 });
  await expect(runDigest(steps, "comet")).rejects.toThrow("left 3 mails unanswered");
  expect(await runDigest(steps, "comet")).toMatchObject({ mail: { unconfirmed: 3, sent: 2 } });
});

test("an unknown event fails at once, and stores nothing", async ({ world: { steps, store }, http }) => {
  await expect(runDigest(steps, "eclipse")).rejects.toThrow("answered 404");
  expect(http).toHaveRequested(["GET https://news.test/events/eclipse"]);
  expect(store.save).not.toHaveBeenCalled();
});

test("an id that could be a path is refused before any step", async ({ world: { steps } }) => {
  await expect(runDigest(steps, "../comet")).rejects.toThrow("An event's id must match");
  expect(steps.load).not.toHaveBeenCalled();
});
