import { jsonSchema, Output, stepCountIs } from "ai";
import { expect, test } from "../../vitest/index.js";

const schema = { type: "object", properties: {} } as const;

test("a simple prompt is simple data", async ({ ai, clock }) => {
  ai.reply("ok");
  await ai.generateText({ model: "openai/gpt-5", system: "Be kind", prompt: "Hi" });
  expect(ai.requests).toStrictEqual([
    {
      modelId: "openai/gpt-5",
      provider: "gateway",
      system: "Be kind",
      prompt: "Hi",
      messages: [{ role: "user", content: "Hi" }],
      tools: [],
      settings: {},
      stream: false,
      time: clock.now(),
    },
  ]);
});

test("settings hold what the call gave", async ({ ai }) => {
  const settings = {
    temperature: 0,
    maxOutputTokens: 9,
    topP: 0.5,
    topK: 3,
    presencePenalty: 0.1,
    frequencyPenalty: 0.2,
    stopSequences: ["END"],
    seed: 7,
    reasoning: "low" as const,
    providerOptions: { openai: { store: false } },
  };
  ai.reply({ object: {} });
  await ai.streamText({
    ...settings,
    model: "m",
    prompt: "Hi",
    headers: { "X-Team": "a", "User-Agent": "app", "x-none": undefined },
    tools: { look: { description: "Looks", inputSchema: jsonSchema(schema) } },
    toolChoice: "none",
    output: Output.object({ schema: jsonSchema(schema) }),
  }).text;
  expect(ai.requests[0]!.settings).toStrictEqual({
    ...settings,
    headers: { "x-team": "a" },
    toolChoice: { type: "none" },
    responseFormat: { type: "json", schema },
  });
  expect(ai.requests[0]!.tools).toStrictEqual([{ name: "look", description: "Looks", inputSchema: schema }]);
});

test("a later step holds the tool's result as it was", async ({ ai }) => {
  const found = { items: ["a"] };
  ai.reply([{ toolCalls: [{ name: "look", id: "1" }] }, "ok"]);
  const tools = { look: { inputSchema: jsonSchema(schema), execute: () => found } };
  await ai.generateText({ model: "m", prompt: "Hi", tools, stopWhen: stepCountIs(2) });
  found.items.pop();
  expect(ai.requests[1]).toMatchObject({ prompt: "Hi", system: undefined });
  expect(ai.requests[1]!.settings).toStrictEqual({});
  expect(ai.requests[1]!.messages.slice(1)).toStrictEqual([
    { role: "assistant", content: [{ type: "tool-call", toolCallId: "1", toolName: "look", input: {} }] },
    {
      role: "tool",
      content: [
        {
          type: "tool-result",
          toolCallId: "1",
          toolName: "look",
          output: { type: "json", value: { items: ["a"] } },
        },
      ],
    },
  ]);
});

test("only the system messages that come first are `system`, and provider options are kept", async ({
  ai,
}) => {
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const rest = [
    { role: "user" as const, content: "One", providerOptions },
    { role: "system" as const, content: "C" },
    { role: "user" as const, content: [{ type: "text" as const, text: "Two", providerOptions }] },
  ];
  ai.reply("ok");
  await ai.generateText({
    model: "m",
    system: "A",
    messages: [{ role: "system", content: "B" }, ...rest],
    allowSystemInMessages: true,
  });
  expect(ai.requests[0]).toMatchObject({ system: "A\n\nB", prompt: "Two" });
  expect(ai.requests[0]!.messages).toStrictEqual(rest);
});

test("files keep their bytes or their URL, which is not downloaded", async ({ ai }) => {
  const [first, last] = [
    { type: "text" as const, text: "Compare" },
    { type: "text" as const, text: "these" },
  ];
  const bytes = { type: "file" as const, mediaType: "text/plain", data: new Uint8Array([1]) };
  const link = { type: "file" as const, mediaType: "application/pdf", data: "https://files.invalid/a.pdf" };
  ai.reply("ok");
  await ai.generateText({ model: "m", messages: [{ role: "user", content: [first, bytes, link, last] }] });
  expect(ai.requests[0]!.messages).toStrictEqual([{ role: "user", content: [first, bytes, link, last] }]);
  expect(ai.requests[0]!.prompt).toBe("Compare\nthese");
});

test("a request with no user message has an empty prompt", async ({ ai }) => {
  ai.reply("ok");
  await ai.generateText({ model: "m", messages: [{ role: "assistant", content: "Well" }] });
  expect(ai.requests[0]!.prompt).toBe("");
});
