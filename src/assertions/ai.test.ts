import { Output, stepCountIs, tool } from "ai";
import { P } from "ts-pattern";
import { z } from "zod";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

const model = "openai/gpt-5";
const search = tool({ description: "Finds", inputSchema: z.object({}), execute: () => "found" });

test("toHavePrompted passes for each request's prompt, in full or as text", async ({ ai }) => {
  ai.reply("Done");
  await ai.generateText({ model, system: "Be brief", prompt: "Summarise" });
  expect(ai).toHavePrompted([{ system: "Be brief", prompt: "Summarise" }]);
  expect(ai).toHavePrompted(["Summarise"]);
  expect(ai).toHavePrompted([P.string.startsWith("Sum")]);
  expect(ai).toHavePrompted([
    {
      system: P.string,
      messages: [{ role: "user", content: "Summarise" }],
      modelId: model,
      stream: false,
      tools: [],
    },
  ]);
});

test("toHavePrompted fails on what the code set and the test left out", async ({ ai }) => {
  ai.reply("Done");
  await ai.generateText({
    model,
    system: "Be brief",
    prompt: "Summarise",
    temperature: 0,
    tools: { search },
  });
  expect(errorOf(() => expect(ai).toHavePrompted([{ prompt: "Translate" }])).message).toMatchInlineSnapshot(`
    "The prompts (1 in all) are not as expected.
      [0].prompt: expected "Translate", received "Summarise"
      [0].system: not expected, received "Be brief"
      [0].tools: not expected, received [{ name: "search", description: "Finds" }]
      [0].settings: not expected, received { temperature: 0 }"
  `);
});

test("toHavePrompted works under .not", async ({ ai }) => {
  ai.reply("Done");
  await ai.generateText({ model, prompt: "Summarise" });
  expect(ai).not.toHavePrompted(["Translate"]);
  expect(failure(() => expect(ai).not.toHavePrompted(["Summarise"]))).toEqual([
    'The prompts match, and were expected not to: [{ prompt: "Summarise" }]',
  ]);
});

test("each step is a request, and a tool may be given by name", async ({ ai }) => {
  ai.reply([{ toolCalls: [{ name: "search", input: {} }] }, "Done"]);
  await ai.generateText({ model, prompt: "Find", tools: { search }, stopWhen: stepCountIs(2) });
  const inputSchema = expect.objectContaining({ type: "object" });
  const described = { name: "search", description: "Finds" };
  expect(ai).toHavePrompted([
    { prompt: "Find", tools: ["search"] },
    { prompt: "Find", tools: [described] },
  ]);
  expect(ai).toHavePrompted([
    { prompt: "Find", tools: [{ ...described, inputSchema }] },
    { prompt: "Find", tools: P.array({ inputSchema: P.nonNullable }) },
  ]);
});

test("a conversation must be stated, and so must a message with more than text", async ({ ai }) => {
  ai.reply("Done");
  const chat = [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
    { role: "user", content: "Bye" },
  ] as const;
  const parts = [
    { type: "text", text: "A" },
    { type: "text", text: "B" },
  ] as const;
  await ai.generateText({ model, messages: [...chat] });
  await ai.generateText({ model, messages: [{ role: "user", content: [...parts] }] });
  expect(ai).toHavePrompted([
    { messages: chat },
    { messages: [{ role: "user", content: parts }], prompt: "A\nB" },
  ]);
  expect(ai).not.toHavePrompted([{ prompt: "Bye" }, P._]);
  expect(ai).not.toHavePrompted([P._, { prompt: "A\nB" }]);
});

test("the JSON Schema of an output need not be repeated", async ({ ai }) => {
  ai.reply({ object: {} });
  await ai.generateText({ model, prompt: "Extract", output: Output.object({ schema: z.object({}) }) });
  expect(ai).toHavePrompted([{ prompt: "Extract" }]);
  expect(ai).toHavePrompted([{ prompt: "Extract", settings: { responseFormat: P.nonNullable } }]);
});

test("what is not a prompt is refused", ({ ai }) => {
  expect([
    // @ts-expect-error not a prompt
    ...failure(() => expect(ai).not.toHavePrompted([1])),
    // @ts-expect-error no such field
    ...failure(() => expect(ai).not.toHavePrompted([{ promt: "a" }])),
  ]).toMatchInlineSnapshot(`
    [
      "toHavePrompted takes a list such as [{ system, prompt }] or ["Summarise this"], and one of its items is 1. In short, an item is a string.",
      "toHavePrompted knows no field "promt". The fields are system, prompt, messages, tools, settings, values, modelId, provider, stream, time.",
    ]
  `);
});

test("a request for embeddings is stated by its values", async ({ ai }) => {
  await ai.embedMany({ model: "a/b", values: ["one", "two"] });
  expect(ai).toHavePrompted([{ values: ["one", "two"] }]);
  expect(ai).toHavePrompted([{ prompt: "one\ntwo" }]);
  expect(ai).not.toHavePrompted([{ values: ["one\ntwo"] }]);
  expect(failure(() => expect(ai).toHavePrompted([{}]))[1]).toBe(
    '  [0].values: not expected, received ["one", "two"]',
  );
});
