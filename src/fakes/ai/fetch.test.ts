import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, Output, streamText } from "ai";
import OpenAI from "openai";
import { z } from "zod";
import { describe, expect, test } from "../../vitest/index.js";
import type { FakeAi } from "../index.js";
import { isAiHost } from "./hosts.js";

const CHAT = "https://api.openai.com/v1/chat/completions";
const ask = { model: "m", messages: [{ role: "user" as const, content: "Hi" }] };
const options = ({ fetch }: FakeAi) => ({ apiKey: "sk-very-secret", fetch, maxRetries: 0 });
const post = (body: unknown) => ({ method: "POST", body: JSON.stringify(body) });

test.for([
  ["https://api.openai.com/v1", true],
  ["https://eu.api.openai.com/v1", true],
  ["https://api.anthropic.com", true],
  ["https://ai-gateway.vercel.sh/v4/ai", true],
  ["https://api.openai.com.example.test", false],
  ["https://openai.com/blog", false],
] as const)("whether %s is a provider's host", ([url, expected]) => {
  expect(isAiHost(new URL(url))).toBe(expected);
});

describe("what it cannot answer is a problem", () => {
  test.for([
    [
      "https://api.openai.com/v1/images/generations",
      post({}),
      "does not model POST https://api.openai.com/v1/images/generations.",
    ],
    ["https://api.openai.com/v1/threads/1/messages", post({}), "does not model POST"],
    [CHAT, {}, `does not model GET ${CHAT}.`],
    [CHAT, { method: "POST", body: "{" }, `cannot answer POST ${CHAT}: `],
    [CHAT, post({ model: "m" }), 'its body has no "messages".'],
    [CHAT, post({ model: "m", messages: [] }), 'its body has no "messages".'],
    ["https://api.anthropic.com/v1/messages", post(ask), 'its body has no "max_tokens".'],
    [
      "https://api.openai.com/v1/responses",
      post({ model: "m", input: "", background: true }),
      '"background" is not modelled.',
    ],
  ] as const)("%s %j", async ([url, init, message], { ai, journal }) => {
    await expect(ai.fetch(url, init)).rejects.toThrow(message);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unsupported" }]);
  });

  test("and a client shows it without retrying", async ({ ai, journal }) => {
    const client = new OpenAI({ ...options(ai), maxRetries: 2 });
    await expect(client.models.list()).rejects.toThrow(
      "ai.fetch does not model GET https://api.openai.com/v1/models",
    );
    expect(journal.takeProblems()).toHaveLength(1);
  });
});

test("a Request to any host is answered by its path", async ({ ai }) => {
  ai.reply({ reasoning: "Hmm", text: "Hello" });
  const response = await ai.fetch(new Request("https://llm.test/api/chat/completions", post(ask)));
  expect(await response.json()).toMatchObject({
    choices: [{ message: { content: "Hello", reasoning_content: "Hmm" } }],
  });
  expect(await (await ai.fetch(CHAT, post(ask))).text()).not.toContain("Hmm");
});

test("the journal has the prompt and the reply, and no API key", async ({ ai, journal }) => {
  ai.reply("Hello");
  await new OpenAI(options(ai)).chat.completions.create(ask);
  expect(journal.timeline()).toBe('+0ms  ai.fetch("Hi") → "Hello"');
  expect(JSON.stringify([journal.calls.map(({ args }) => args), ai.requests])).not.toContain("very-secret");
  expect(ai).toHavePrompted(["Hi"]);
});

test("a signal ends a request that is unanswered, or held", async ({ ai, clock, journal }) => {
  const call = () => clock.run(() => ai.fetch(CHAT, { ...post(ask), signal: clock.timeout(50) }));
  ai.reply({ delayMs: Infinity });
  await expect(call()).rejects.toMatchObject({ name: "TimeoutError" });
  journal.on(ai.fetch).holds();
  await expect(call()).rejects.toMatchObject({ name: "TimeoutError" });
  expect([clock.monotonic(), ai.requests.length]).toEqual([100, 1]);
});

test("errors are the clients' own classes", async ({ ai }) => {
  ai.reply([{ error: { status: 429, code: "insufficient_quota" } }, { error: { status: 529 } }]);
  const openai = new OpenAI(options(ai)).chat.completions.create(ask);
  await expect(openai).rejects.toBeInstanceOf(OpenAI.RateLimitError);
  await expect(openai).rejects.toMatchObject({ code: "insufficient_quota" });
  await expect(new Anthropic(options(ai)).messages.create({ ...ask, max_tokens: 1 })).rejects.toMatchObject({
    status: 529,
    type: "overloaded_error",
  });
});

describe("a request's settings and files have their common names", () => {
  const file = { type: "file", mediaType: "image/png", data: "AQ==" };

  test("from OpenAI", async ({ ai }) => {
    ai.reply("{}");
    await new OpenAI(options(ai)).chat.completions.create({
      model: "m",
      messages: [
        { role: "user", content: [{ type: "image_url", image_url: { url: "data:image/png;base64,AQ==" } }] },
      ],
      temperature: 0,
      max_completion_tokens: 9,
      stop: "END",
      tool_choice: { type: "function", function: { name: "look" } },
      response_format: { type: "json_object" },
      store: false,
    });
    expect(ai.requests[0]!.messages).toEqual([{ role: "user", content: [file] }]);
    expect(ai.requests[0]!.settings).toStrictEqual({
      temperature: 0,
      maxOutputTokens: 9,
      stopSequences: ["END"],
      toolChoice: { type: "tool", toolName: "look" },
      responseFormat: { type: "json" },
      providerOptions: { openai: { store: false } },
    });
  });

  test("from Anthropic", async ({ ai }) => {
    ai.reply("ok");
    await new Anthropic(options(ai)).messages.create({
      model: "m",
      max_tokens: 9,
      system: [
        { type: "text", text: "A" },
        { type: "text", text: "B" },
      ],
      messages: [
        {
          role: "user",
          content: [{ type: "image", source: { type: "base64", media_type: "image/png", data: "AQ==" } }],
        },
      ],
      tool_choice: { type: "any" },
      metadata: { user_id: "ada" },
    });
    expect(ai.requests).toMatchObject([
      { provider: "anthropic.messages", system: "A\n\nB", messages: [{ content: [file] }] },
    ]);
    expect(ai.requests[0]!.settings).toStrictEqual({
      maxOutputTokens: 9,
      toolChoice: { type: "required" },
      providerOptions: { anthropic: { metadata: { user_id: "ada" } } },
    });
  });
});

describe.for([
  ["OpenAI", (ai: FakeAi) => createOpenAI(options(ai))("gpt-5")],
  ["Anthropic", (ai: FakeAi) => createAnthropic(options(ai))("claude-3-haiku")],
] as const)("through the AI SDK's provider for %s", ([, create]) => {
  const ways = [generateText, streamText];

  test.for(ways)("reasoning and sources arrive (%#)", async (call, { ai }) => {
    ai.reply({
      reasoning: "Look it up",
      text: "Rain",
      sources: [{ url: "https://met.test/", title: "Met" }],
    });
    const result = await call({ model: create(ai), prompt: "Hi" });
    expect([await result.reasoningText, await result.sources]).toMatchObject([
      "Look it up",
      [{ url: "https://met.test/", title: "Met" }],
    ]);
  });

  test.for(ways)("a bare list is an array output (%#)", async (call, { ai }) => {
    ai.reply({ object: [1, 2] });
    const result = await call({
      model: create(ai),
      prompt: "Hi",
      output: Output.array({ element: z.number() }),
    });
    expect(await result.output).toEqual([1, 2]);
  });
});
