import { expect } from "stillport/vitest";
import { summarise } from "./agent.js";
import { test } from "./test.fixture.js";

const page = {
  url: "https://pages.test/a",
  title: "When to look",
  publisher: "Sky Daily",
  text: "Before dawn.",
};
const summary = {
  headline: "A comet",
  overview: "It is bright.",
  articles: [{ url: page.url, summary: "Rise early." }],
};

const ask = (pages = [page]) => summarise("Comet", pages);

test("gives the model the articles, and gives back its summary", async ({ ai }) => {
  ai.reply({ object: summary });
  expect(await ask()).toEqual(summary);
  expect(ai).toHavePrompted([
    {
      system: expect.stringContaining("You write a news digest."),
      prompt: JSON.stringify({ event: "Comet", articles: [page] }),
      settings: { responseFormat: expect.objectContaining({ type: "json" }) },
    },
  ]);
});

test("makes the headline one line, as a subject must be", async ({ ai }) => {
  ai.reply({ object: { ...summary, headline: "A\r\ncomet" } });
  expect(await ask()).toEqual(summary);
});

test("with no articles, it does not ask the model", async ({ ai }) => {
  await expect(ask([])).rejects.toMatchObject({ name: "FatalError" });
  expect(ai).toHavePrompted([]);
});

test.for([
  { what: "no output", reply: { finishReason: "content-filter" as const } },
  { what: "prose", reply: { text: "Here is your digest!" } },
  { what: "the wrong schema", reply: { object: { title: "A comet" } } },
  { what: "an article left out", reply: { object: { ...summary, articles: [] } } },
])("a reply with $what is retried", async ({ reply }, { ai }) => {
  ai.reply(reply);
  await expect(ask()).rejects.toMatchObject({ name: "RetryableError" });
});

test("a rate limit is passed on with its wait, after one request", async ({ ai }) => {
  ai.reply({ error: { status: 429, headers: { "retry-after": "30" } } });
  await expect(ask()).rejects.toMatchObject({ retryAfter: new Date(Date.now() + 30_000) });
  expect(ai.requests).toHaveLength(1);
});

test("a refused key is permanent", async ({ ai }) => {
  ai.reply({ error: { status: 401 } });
  await expect(ask()).rejects.toMatchObject({
    name: "FatalError",
    message: "The model failed: Unauthorized",
  });
});

test("a silent model is given two minutes", async ({ ai, clock }) => {
  ai.reply({ delayMs: Infinity });
  await expect(clock.run(ask)).rejects.toThrow("timeout");
  expect(clock.monotonic()).toBe(120_000);
});
