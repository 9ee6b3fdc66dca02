import { describe, expect, test } from "../../../vitest/index.js";
import type { FakeAi } from "../../index.js";

const RESPONSES = "https://api.openai.com/v1/responses";
const question = { role: "user", content: "Hi" };
const output = (call_id: string) => ({ type: "function_call_output", call_id, output: "Rain" });
const lookUp = { toolCalls: [{ name: "look", input: {}, id: "c1" }] };

async function send(ai: FakeAi, url: string, fields: object) {
  const body = JSON.stringify({ model: "m", max_tokens: 9, ...fields });
  return (await (await ai.fetch(url, { method: "POST", body })).json()) as {
    id: string;
    output: { id: string }[];
  };
}

describe.for([
  {
    url: "https://api.openai.com/v1/chat/completions",
    key: "messages",
    call: { role: "assistant", tool_calls: [{ id: "c1", function: { name: "look", arguments: "{}" } }] },
    result: { role: "tool", tool_call_id: "c1", content: "Rain" },
  },
  {
    url: RESPONSES,
    key: "input",
    call: { type: "function_call", call_id: "c1", name: "look", arguments: "{}" },
    result: output("c1"),
  },
  {
    url: "https://api.anthropic.com/v1/messages",
    key: "messages",
    call: { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "look", input: {} }] },
    result: { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: "Rain" }] },
  },
])("$url", ({ url, key, call, result }) => {
  test.for([
    ['the tool call "c1" has no result', [question, call, question]],
    ['the tool result for "c1" has no call', [question, result]],
  ] as const)("refuses a request in which %s", async ([message, list], { ai, journal }) => {
    ai.reply("Hello");
    await expect(send(ai, url, { [key]: list })).rejects.toThrow(message);
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("answers a pair, and leaves another host its own rules", async ({ ai }) => {
    ai.reply("Hello");
    await send(ai, url, { [key]: [question, call, result] });
    await send(ai, `https://llm.test${new URL(url).pathname}`, { [key]: [question, result] });
    expect(ai.requests).toHaveLength(2);
  });
});

describe("an earlier response", () => {
  test("still wants the result of its call, unless the tool is async", async ({ ai, journal }) => {
    ai.reply([lookUp, "Wait"]);
    const { id } = await send(ai, RESPONSES, { input: "Hi" });
    const next = { previous_response_id: id, input: "Well?" };
    await expect(send(ai, RESPONSES, next)).rejects.toThrow('"c1" has no result');
    await send(ai, RESPONSES, { ...next, tools: [{ type: "function", name: "look", async: true }] });
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("from before the test may hold any call", async ({ ai }) => {
    ai.reply("Hello");
    const { id } = await send(ai, RESPONSES, { previous_response_id: "resp_old", input: [output("c0")] });
    await send(ai, RESPONSES, { previous_response_id: id, input: "Thanks" });
    expect(ai.requests[1]!.messages.map(({ role }) => role)).toEqual(["tool", "assistant", "user"]);
  });

  test("gives an item to a reference that has only an id", async ({ ai }) => {
    ai.reply("Hello");
    const { output: items } = await send(ai, RESPONSES, { input: "Hi" });
    await send(ai, RESPONSES, { input: [{ id: items[0]!.id }, question] });
    expect(ai.requests[1]!.messages).toEqual([{ role: "assistant", content: "Hello" }, question]);
  });

  test("is gone if it was not stored", async ({ ai, journal }) => {
    ai.reply("Hello");
    const { id, output: items } = await send(ai, RESPONSES, { input: "Hi", store: false });
    const gone = 'which was made with "store": false';
    await expect(send(ai, RESPONSES, { previous_response_id: id, input: "Hi" })).rejects.toThrow(gone);
    await expect(send(ai, RESPONSES, { input: [{ id: items[0]!.id }] })).rejects.toThrow(gone);
    expect(journal.takeProblems()).toHaveLength(2);
  });
});
