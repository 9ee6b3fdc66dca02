// Code that takes no port, over the bridge.
import "stillport/bridge";
import { createOpenAI } from "@ai-sdk/openai";
import {
  embed,
  extractReasoningMiddleware,
  generateText,
  streamText,
  ToolLoopAgent,
  wrapLanguageModel,
} from "ai";
import OpenAI from "openai";
import { expect, test } from "stillport/vitest";

const ask = { model: "openai/gpt-5", prompt: "Hi" };
const openai = createOpenAI({ apiKey: "k" });

test("a model named by a string needs no key, and is retried on the clock", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429 } }, "Hello"]);
  expect([(await clock.run(() => generateText(ask))).text, clock.monotonic()]).toEqual(["Hello", 2000]);
  expect((await embed({ model: "openai/small", value: "Hi" })).embedding).toHaveLength(1536);
  expect(ai.requests).toMatchObject([
    { modelId: "openai/gpt-5", provider: "gateway" },
    {},
    { values: ["Hi"] },
  ]);
});

test("the SDK's own timeouts are on the clock", async ({ ai, clock }) => {
  ai.reply({ text: "a b", chunkDelayMs: 60_000 });
  await expect(clock.run(() => generateText({ ...ask, timeout: 30_000 }))).rejects.toMatchObject({
    name: "TimeoutError",
  });
  await clock.run(() => streamText({ ...ask, timeout: { chunkMs: 10_000 } }).consumeStream());
  expect(clock.monotonic()).toBe(100_000);
});

test("the port's retries wait once", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429 } }, { error: { status: 429 } }, "Hello"]);
  await clock.run(() => ai.generateText(ask));
  expect(clock.monotonic()).toBe(6000);
});

test("middleware around a provider's model runs, and prepareStep's model is answered", async ({ ai }) => {
  const model = wrapLanguageModel({
    model: openai("gpt-5"),
    middleware: extractReasoningMiddleware({ tagName: "think" }),
  });
  const agent = new ToolLoopAgent({ model: ai.model, prepareStep: () => ({ model }) });
  ai.reply("<think>Hmm</think>Hello");
  expect([
    (await ai.generateText({ ...ask, model })).text,
    (await agent.generate({ prompt: "Hi" })).text,
  ]).toEqual(["Hello", "Hello"]);
});

test("a route can lead another provider's host to the script", async ({ ai, http }) => {
  http.post("https://openrouter.ai/api/v1/chat/completions", (request) => ai.fetch(request));
  ai.reply("Hello");
  const client = new OpenAI({ apiKey: "k", baseURL: "https://openrouter.ai/api/v1" });
  const { choices } = await client.chat.completions.create({
    model: "m",
    messages: [{ role: "user", content: "Hi" }],
  });
  expect(choices[0]!.message.content).toBe("Hello");
});
