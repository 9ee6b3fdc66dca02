import { expect } from "stillport/vitest";
import { test } from "./test.fixture.js";
import { COMET } from "./world.fixture.js";

const START = COMET.createdAt.getTime();
const EVENT = "https://news.test/events/comet";

test("a step backs off for 1, 2 and 4 seconds, and then fails", async ({ world, clock, http }) => {
  http.get(EVENT, { status: 503 });
  await expect(clock.run(() => world.steps.fetchEvent("comet"))).rejects.toThrow(
    `failed after 3 retries: ${EVENT} answered 503`,
  );
  expect(http.requests.map(({ time }) => time - START)).toEqual([0, 1000, 3000, 7000]);
});

test("a step waits as long as the news service asks", async ({ world, clock, http }) => {
  http.get(EVENT, [
    { status: 429, headers: { "retry-after": "20" } },
    { json: { title: "Comet", articles: [] } },
  ]);
  await clock.run(() => world.steps.fetchEvent("comet"));
  expect(http.requests.map(({ time }) => time - START)).toEqual([0, 20_000]);
});

test("the model is asked again after a rate limit and after a bad reply", async ({ world, ai, clock }) => {
  const page = { url: "https://news.test/a", title: "A", publisher: "Sky", text: "Look east." };
  const summary = { headline: "Comet", overview: "Bright.", articles: [{ url: page.url, summary: "East." }] };
  ai.reply([{ error: { status: 429, headers: { "retry-after": "30" } } }, "Sorry!", { object: summary }]);
  expect(await clock.run(() => world.steps.summarise("Comet", [page]))).toEqual(summary);
  expect(ai.requests.map(({ time }) => time - START)).toEqual([0, 30_000, 32_000]);
});
