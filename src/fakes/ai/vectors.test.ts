import { createOpenAI } from "@ai-sdk/openai";
import { cosineSimilarity, embedMany } from "ai";
import { MockEmbeddingModelV3 } from "ai/test";
import OpenAI from "openai";
import { expect, test } from "../../vitest/index.js";
import { createFakePorts } from "../index.js";

const model = "openai/text-embedding-3-small";

test("a text has the same unit vector whatever the seed, and is unlike another's", async ({ ai }) => {
  const {
    embeddings: [cat, dog],
    usage,
  } = await ai.embedMany({ model, values: ["cat", "dog"] });
  const { embedding } = await createFakePorts({ seed: 9 }).ai.embed({ model, value: "cat" });
  expect([embedding, cat!.length, usage.tokens]).toEqual([cat, 1536, 2]);
  expect(Math.hypot(...cat!)).toBeCloseTo(1, 5);
  expect(cosineSimilarity(cat!, dog!)).toBeCloseTo(0, 0.7);
});

test("every client gets the same vector, of the length that it asks for", async ({ ai }) => {
  const options = { apiKey: "k", fetch: ai.fetch };
  const providerOptions = { openai: { dimensions: 4 } };
  const { embeddings } = await ai.embedMany({ model, values: ["cat"], providerOptions });
  const { data } = await new OpenAI(options).embeddings.create({ model, input: "cat", dimensions: 4 });
  const provided = await embedMany({
    model: createOpenAI(options).embedding(model),
    values: ["cat"],
    providerOptions,
  });
  expect(embeddings[0]).toHaveLength(4);
  expect([data.map(({ embedding }) => embedding), provided.embeddings]).toEqual([embeddings, embeddings]);
  expect(ai.requests.map(({ values }) => values)).toEqual([["cat"], ["cat"], ["cat"]]);
});

test("scripted vectors go first, and the others take their length", async ({ ai }) => {
  ai.embeddings({ cat: [1, 0] });
  ai.embeddings((text) => ({ kitten: [0.9, 0.1], cat: [0, 0] })[text]);
  const { embeddings } = await ai.embedMany({ model, values: ["car", "cat", "kitten"] });
  expect(embeddings).toMatchObject([{ length: 2 }, [1, 0], [0.9, 0.1]]);
});

test("a provider's model is not asked, and its batch size holds", async ({ ai, journal }) => {
  const real = new MockEmbeddingModelV3({ maxEmbeddingsPerCall: 2 });
  await ai.embedMany({ model: real, values: ["a", "b", "c"] });
  expect([ai.requests.map(({ values }) => values), real.doEmbedCalls]).toEqual([[["a", "b"], ["c"]], []]);
  expect(journal.timeline()).toBe(String.raw`+0ms  ai.embedMany("a\nb\nc") → vectors, vectors`);
});

test("an embedding takes a failure from the script, and leaves a reply", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429 } }, "Hello"]);
  await clock.run(() => ai.embed({ model, value: "cat" }));
  expect([clock.monotonic(), (await ai.generateText({ model, prompt: "Hi" })).text]).toEqual([2000, "Hello"]);
});

test.for([{ cat: [] }, { cat: [NaN] }, { cat: "1" }, [[1]], new Map(), undefined])(
  "ai.embeddings refuses %o",
  (vectors, { ai }) => {
    expect(() => ai.embeddings(vectors as never)).toThrow(/^ai.embeddings/);
  },
);

test("a function that gives no vector, or a length beyond reason, is a problem", async ({ ai, journal }) => {
  const providerOptions = { openai: { dimensions: 1e9 } };
  await expect(ai.embed({ model, value: "a", providerOptions })).rejects.toThrow(
    "vectors of 1 to 65536 numbers",
  );
  ai.embeddings(() => "near" as never);
  await expect(ai.embed({ model, value: "a" })).rejects.toThrow("must give a list of finite numbers");
  expect(journal.takeProblems()).toHaveLength(2);
});
