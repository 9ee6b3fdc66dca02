import { test as base, expect } from "stillport/vitest";
import { summarise } from "./agent.js";
import type { Page, Summary } from "./digest.js";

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

const test = base.extend<{ ask: (pages?: Page[]) => Promise<Summary> }>({
  ask: ({ ai, clock }, use) =>
    use((pages = [page]) => clock.run(() => summarise({ ai, clock, model: ai.model }, "Comet", pages))),
});

test("gives the model the articles, and gives back its summary", async ({ ai, ask }) => {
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

test("makes the headline one line, as a subject must be", async ({ ai, ask }) => {
  ai.reply({ object: { ...summary, headline: "A\r\ncomet" } });
  expect(await ask()).toEqual(summary);
});

test("with no articles, it does not ask the model", async ({ ai, ask }) => {
  await expect(ask([])).rejects.toMatchObject({ name: "PermanentError" });
  expect(ai).toHavePrompted([]);
});

test.for([
  {
    what: "no output",
    reply: { finishReason: "content-filter" as const },
    name: "AI_NoOutputGeneratedError",
  },
  { what: "prose", reply: { text: "Here is your digest!" }, name: "AI_NoObjectGeneratedError" },
  { what: "the wrong schema", reply: { object: { title: "A comet" } }, name: "AI_NoObjectGeneratedError" },
  {
    what: "an article left out",
    reply: { object: { ...summary, articles: [] } },
    name: "AI_NoObjectGeneratedError",
  },
])("a reply with $what is an error that the step will retry", async ({ reply, name }, { ai, ask }) => {
  ai.reply(reply);
  await expect(ask()).rejects.toMatchObject({ name });
});

test("a rate limit is passed on with its wait, after one request", async ({ ai, ask }) => {
  ai.reply({ error: { status: 429, headers: { "retry-after": "30" } } });
  await expect(ask()).rejects.toMatchObject({ name: "BusyError", retryAfter: "30" });
  expect(ai.requests).toHaveLength(1);
});

test("a refused key is permanent", async ({ ai, ask }) => {
  ai.reply({ error: { status: 401 } });
  await expect(ask()).rejects.toMatchObject({
    name: "PermanentError",
    message: "The model failed: Unauthorized",
  });
});

test("an unknown error is passed on as it is", async ({ ai, ask, journal }) => {
  const error = new Error("Out of the blue");
  journal.on(ai.generateText).rejects(error);
  await expect(ask()).rejects.toBe(error);
});

test("a silent model is given two minutes", async ({ ai, ask, clock }) => {
  ai.reply({ delayMs: Infinity });
  await expect(ask()).rejects.toMatchObject({ name: "TimeoutError" });
  expect(clock.monotonic()).toBe(120_000);
});
