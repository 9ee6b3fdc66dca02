import { emailErrors } from "stillport/fakes";
import { expect } from "stillport/vitest";
import { store } from "../store/store.js";
import { test } from "./test.fixture.js";
import { ADA, COMET, runDigest } from "./world.fixture.js";

const REPORT = "/reports/comet.txt";
const START = COMET.createdAt.getTime();

test("reads, summarises, stores and reports, and only then mails", async ({
  ai,
  email,
  fs,
  http,
  journal,
}) => {
  expect(await runDigest("comet")).toEqual({ status: "ready", report: REPORT, mail: { sent: 2 } });

  expect(await store.find("comet")).toEqual(COMET);
  const mail = [store.claim, email.send, store.confirm];
  const fetches = [http.fetch, http.fetch, http.fetch, http.fetch];
  expect(journal).toHaveCalledInOrder([...fetches, ai.generateText, store.save, fs.rename, ...mail, ...mail]);
});

test("a slow article does not hold up the others", async ({ clock, http, journal }) => {
  journal.on(http.fetch).delays(1000);
  await clock.run(() => runDigest("comet"));
  expect(clock.monotonic()).toBe(2000);
});

test("when every scrape fails, it keeps placeholders and skips the rest", async ({
  ai,
  clock,
  email,
  fs,
  http,
}) => {
  http.get("/a/*", { status: 503 });
  expect(await clock.run(() => runDigest("comet"))).toEqual({ status: "placeholder" });

  expect(await store.find("comet")).toEqual({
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

test("a later run fills the placeholders in, and mails", async ({ http }) => {
  http.get("/a/*", { status: 403 }, { times: 3 });
  expect(await runDigest("comet")).toEqual({ status: "placeholder" });
  expect(await runDigest("comet")).toMatchObject({ mail: { sent: 2 } });
  expect(await store.find("comet")).toEqual(COMET);
});

test("a second run asks no service, and mails only a new subscriber", async ({ ai, http }) => {
  await runDigest("comet");
  await store.subscribe("comet", "eve@example.com");
  expect(await runDigest("comet")).toMatchObject({ mail: { "already-sent": 2, sent: 1 } });
  expect([http.requests.length, ai.requests.length]).toEqual([4, 1]);
});

test("a refused address does not keep the digest from the others", async ({ email }) => {
  email.refuse(ADA);
  expect(await runDigest("comet")).toMatchObject({ mail: { refused: 1, sent: 1 } });
});

test("a server that keeps hanging up stops the run, and a later run mails the rest", async ({
  email,
  journal,
}) => {
  for (const name of ["cy", "di", "ed"]) await store.subscribe("comet", `${name}@example.com`);
  journal.on(email.send).rejects(emailErrors.connectionClosed(), { times: 3 });
  await expect(runDigest("comet")).rejects.toThrow("left 3 mails unanswered");
  expect(await runDigest("comet")).toMatchObject({ mail: { unconfirmed: 3, sent: 2 } });
});

test("an unknown event fails at once, and stores nothing", async ({ http }) => {
  await expect(runDigest("eclipse")).rejects.toThrow("answered 404");
  expect(http).toHaveRequested(["GET https://news.test/events/eclipse"]);
  expect(store.save).not.toHaveBeenCalled();
});

test("an id that could be a path is refused before any step", async ({ journal }) => {
  await expect(runDigest("../comet")).rejects.toThrow("An event's id must match");
  expect(journal.calls.filter(({ port }) => port === "step")).toEqual([]);
});

test("a step backs off for 1, 2 and 4 seconds, and then fails the run", async ({ clock, http }) => {
  http.get("/events/comet", { status: 503 });
  await expect(clock.run(() => runDigest("comet"))).rejects.toThrow(
    /failed after 3 retries: .* answered 503/,
  );
  expect(http.requests.map(({ time }) => time - START)).toEqual([0, 1000, 3000, 7000]);
});

test("the model is asked again after a rate limit and after a bad reply", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429, headers: { "retry-after": "30" } } }, "Sorry!"]);
  expect(await clock.run(() => runDigest("comet"))).toMatchObject({ status: "ready" });
  expect(ai.requests.map(({ time }) => time - START)).toEqual([0, 30_000, 32_000]);
});
