import { APICallError, Output, RetryError } from "ai";
import { z } from "zod";
import { describe, expect, test } from "../../vitest/index.js";
import { aiErrors, type AiScript, type FakeAi } from "../index.js";

const ask = { model: "m", prompt: "Hi" };
const say = async (ai: FakeAi, prompt = "Hi") => (await ai.generateText({ model: "m", prompt })).text;

async function collect<T>(stream: AsyncIterable<T>, each: (item: T) => unknown = (item) => item) {
  const items: unknown[] = [];
  for await (const item of stream) items.push(each(item));
  return items;
}

describe("a script", () => {
  test("uses up its lists, however nested, before its single value", async ({ ai }) => {
    ai.reply("always");
    ai.reply(["one", [{ text: ["t", "wo"] }, () => "three"]]);
    const texts = [await say(ai), await say(ai), await say(ai), await say(ai), await say(ai)];
    expect(texts).toEqual(["one", "two", "three", "always", "always"]);
  });

  test("is read when it is given", async ({ ai }) => {
    const object = { count: 1 };
    ai.reply({ object });
    object.count = 2;
    expect(await say(ai)).toBe('{"count":1}');
  });

  test("that is a function answers parallel calls by request, and may wait", async ({ ai, clock }) => {
    ai.reply(({ prompt }) => clock.sleep(Number(prompt)).then(() => ({ text: `at ${clock.monotonic()}` })));
    expect(await clock.run(() => Promise.all([say(ai, "20"), say(ai, "10")]))).toEqual(["at 20", "at 10"]);
  });

  test("that is a function is not waited for after an abort", async ({ ai, clock }) => {
    ai.reply([() => "quick", () => new Promise(() => {})]);
    expect((await ai.generateText({ ...ask, timeout: 5 })).text).toBe("quick");
    await expect(clock.run(() => ai.generateText({ ...ask, timeout: 5 }))).rejects.toThrow("due to timeout");
  });

  test("that throws, or gives no reply, is a problem", async ({ ai, journal }) => {
    ai.reply([() => Promise.reject(new Error("Oops")), (() => ["a"]) as never]);
    await expect(say(ai)).rejects.toThrow("The function given to ai.reply threw: Error: Oops");
    await expect(say(ai)).rejects.toThrow("The function given to ai.reply gave [Array]. A reply is");
    expect(journal.takeProblems().map(({ kind }) => kind)).toEqual(["threw", "unsupported"]);
  });
});

describe("a bad script fails where it is given", () => {
  test.for<[unknown, string]>([
    [{ txt: "Hi" }, ' cannot have "txt". Use any of text, object, toolCalls, reasoning, sources,'],
    [["ok", { usage: { promptTokens: 1 } }], `'s usage cannot have "promptTokens". Use any of inputTokens,`],
    [
      { toolCalls: [{ name: "a", args: {} }] },
      `'s tool call cannot have "args". Use any of name, input, id.`,
    ],
    [
      { toolCalls: [{ name: "a", input: 1n }] },
      "'s tool input has no JSON: Do not know how to serialize a BigInt",
    ],
    [{ toolCalls: [{ name: "" }] }, `'s tool call: "name" must be a string that is not empty.`],
    [{ toolCalls: [{}] }, `'s tool call needs "name".`],
    [{ sources: [{ title: "A" }] }, `'s source needs "url".`],
    [
      { providerMetadata: { openai: 1 } },
      ': "providerMetadata" must be an object in which each value is an object.',
    ],
    [{ error: 429 }, ': "error" must be an object.'],
    [{ error: {} }, `'s error needs "status".`],
    [{ error: { status: 200 } }, `'s error: "status" must be a whole number from 400 to 599.`],
    [{ error: { status: 600 } }, `'s error: "status" must be a whole number from 400 to 599.`],
    [{ text: 1 }, ': "text" must be a string, or a list in which each item is a string.'],
    [{ delayMs: -1 }, ': "delayMs" must be milliseconds from 0.'],
    [{ chunkDelayMs: "5" }, ': "chunkDelayMs" must be milliseconds from 0.'],
    [{ object: Symbol("a") }, "'s object has no JSON: it is a symbol."],
    [{ text: "", object: {} }, ": give text or object, not both."],
    [{ error: { status: 500 }, disconnect: true }, ": give error or disconnect, not both."],
    [
      { usage: { inputTokens: 1, cacheReadTokens: 1, cacheWriteTokens: 1 } },
      ": cacheReadTokens and cacheWriteTokens are parts",
    ],
    [{ usage: { outputTokens: 1, reasoningTokens: 2 } }, ": reasoningTokens is a part of outputTokens"],
  ])("%o", ([script, fault], { ai }) => {
    expect(() => ai.reply(script as AiScript)).toThrow(`ai.reply was given a bad reply. The reply${fault}`);
  });

  test.for<[unknown, string]>([
    [undefined, "undefined"],
    [new Error("Oops"), "Error: Oops"],
    [Promise.resolve("Hi"), "[Promise]"],
  ])("%o", ([script, shown], { ai }) => {
    expect(() => ai.reply(script as AiScript)).toThrow(
      `ai.reply was given ${shown}. A reply is a string, or an object such as { object }, { toolCalls } or { error: { status: 429 } }.`,
    );
  });

  test("two scripts at once", ({ ai }) => {
    expect(() => (ai.reply as (...scripts: string[]) => void)("a", "b")).toThrow(
      'ai.reply takes one script. For several replies, give a list: ai.reply(["a", "b"]).',
    );
  });
});

describe("a reply", () => {
  const list = Output.array({ element: z.number() });
  const choice = Output.choice({ options: ["yes", "no"] });

  test.for<[unknown, Output.Output, unknown]>([
    [[1, 2], list, [1, 2]],
    [{ elements: [1] }, list, [1]],
    ["no", choice, "no"],
    [{ result: "no" }, choice, "no"],
    [[1], Output.json(), [1]],
    ["no", Output.json(), "no"],
    [null, Output.json(), null],
  ])("gives the object %j as the output that was asked for", async ([object, output, expected], { ai }) => {
    ai.reply({ object });
    expect(await ai.streamText({ ...ask, output }).output).toEqual(expected);
  });

  test("sends a tool's string input as it is, and no input as {}", async ({ ai }) => {
    ai.reply({
      toolCalls: [
        { name: "a", input: '{"cut', id: "first" },
        { name: "a", id: "second" },
      ],
    });
    const result = await ai.generateText({ ...ask, tools: { a: { inputSchema: z.object({}) } } });
    expect(result.toolCalls).toMatchObject([
      { toolCallId: "first", input: '{"cut', invalid: true },
      { toolCallId: "second", input: {} },
    ]);
    expect([result.finishReason, result.rawFinishReason]).toEqual(["tool-calls", "tool_calls"]);
  });

  test.for(["stop", "length", "content-filter", "tool-calls", "error", "other"] as const)(
    "can finish with %s",
    async (finishReason, { ai }) => {
      ai.reply({ finishReason, delayMs: 0 });
      expect(await ai.generateText(ask)).toMatchObject({
        finishReason,
        warnings: [],
        response: { headers: { "content-type": "application/json" } },
      });
    },
  );

  test.for<[object, number[]]>([
    [{}, [3, 3, 0, 5, 3, 2]],
    [{ cacheReadTokens: 9, reasoningTokens: 7 }, [12, 3, 9, 10, 3, 7]],
    [{ inputTokens: 9, cacheReadTokens: 9, outputTokens: 1 }, [9, 0, 9, 1, 0, 1]],
  ])("fills in the usage that %j leaves out", async ([given, expected], { ai }) => {
    ai.reply({
      reasoning: "Hmm, so",
      text: "Hi there",
      toolCalls: [{ name: "a" }],
      usage: given,
    });
    const { usage } = await ai.generateText({ model: "m", system: "Be kind", prompt: "Hi" });
    const { inputTokenDetails: read, outputTokenDetails: written } = usage;
    expect([
      usage.inputTokens,
      read.noCacheTokens,
      read.cacheReadTokens,
      usage.outputTokens,
      written.textTokens,
      written.reasoningTokens,
    ]).toEqual(expected);
  });
});

test.for(["generateText", "streamText"] as const)(
  "%s gives sources, provider metadata and cache writes",
  async (method, { ai }) => {
    const providerMetadata = { gateway: { cost: "0.01" } };
    const usage = { inputTokens: 10, cacheReadTokens: 2, cacheWriteTokens: 3 };
    ai.reply({ text: "Hi", sources: [{ url: "https://a.test/", title: "A" }], providerMetadata, usage });
    const result = await ai[method](ask);
    expect(await result.sources).toMatchObject([{ sourceType: "url", url: "https://a.test/", title: "A" }]);
    expect(await result.providerMetadata).toEqual(providerMetadata);
    expect((await result.usage).inputTokenDetails).toEqual({
      noCacheTokens: 5,
      cacheReadTokens: 2,
      cacheWriteTokens: 3,
    });
  },
);

describe("a stream", () => {
  test("gives text word by word", async ({ ai }) => {
    ai.reply("  Hello, wörld 😀 again");
    const result = ai.streamText(ask);
    expect(await collect(result.textStream)).toEqual(["  ", "Hello, ", "wörld 😀 ", "again"]);
    expect((await result.response).headers).toEqual({ "content-type": "text/event-stream" });
  });

  test("gives a long text whole, in no more than 500 chunks", async ({ ai }) => {
    const text = Array.from({ length: 1001 }, (_, at) => at).join(" ");
    ai.reply(text);
    const chunks = await collect(ai.streamText(ask).textStream);
    expect([chunks.length, chunks.join("")]).toEqual([334, text]);
  });

  test("gives reasoning, then text, then tool calls", async ({ ai }) => {
    ai.reply({ reasoning: "Hmm", text: ["Hi"], toolCalls: [{ name: "a", id: "x" }] });
    const { fullStream } = ai.streamText({ ...ask, tools: { a: { inputSchema: z.object({}) } } });
    const line = ({ type, id, toolName, text, delta }: Record<string, unknown>) =>
      [type, id, toolName, text, delta].filter(Boolean).join(" ");
    expect(await collect(fullStream, line)).toEqual([
      "start",
      "start-step",
      "reasoning-start reasoning-0",
      "reasoning-delta reasoning-0 Hmm",
      "reasoning-end reasoning-0",
      "text-start text-0",
      "text-delta text-0 Hi",
      "text-end text-0",
      "tool-input-start x a",
      "tool-input-delta x {}",
      "tool-input-end x",
      "tool-call a",
      "finish-step",
      "finish",
    ]);
  });

  test("gives an object as it grows", async ({ ai }) => {
    ai.reply({ object: { a: "x y" } });
    const { partialOutputStream } = ai.streamText({ ...ask, output: Output.json() });
    expect(await collect(partialOutputStream)).toEqual([{}, { a: "" }, { a: "x " }, { a: "x y" }]);
  });

  test("is paced by the clock, and generateText takes as long", async ({ ai, clock }) => {
    ai.reply({ text: "a b c", delayMs: 500, chunkDelayMs: 20 });
    expect(await clock.run(() => collect(ai.streamText(ask).textStream, clock.monotonic))).toEqual([
      520, 540, 560,
    ]);
    await clock.run(() => say(ai));
    expect(clock.monotonic()).toBe(1120);
  });

  test("that breaks has given all that came before", async ({ ai, clock }) => {
    const chunks: string[] = [];
    ai.reply({ reasoning: "Hmm", text: "a b", disconnect: true });
    const reading = collect(ai.streamText({ ...ask, timeout: 99 }).textStream, (chunk) => chunks.push(chunk));
    await expect(reading).rejects.toMatchObject({
      message: "Failed to process successful response",
      statusCode: 200,
      responseHeaders: { "content-type": "text/event-stream" },
      cause: { message: "terminated", cause: { name: "SocketError", code: "UND_ERR_SOCKET" } },
    });
    expect([chunks, clock.pending]).toEqual([["a ", "b"], []]);
  });

  test("that is cancelled leaves no timer", async ({ ai, clock }) => {
    ai.reply({ text: "a b", chunkDelayMs: 20 });
    const { stream } = await ai.model.doStream({ prompt: [] });
    const reading = stream.pipeTo(new WritableStream(), { signal: clock.timeout(30) }).catch(() => {});
    await clock.advance(29);
    expect(clock.pending.map(({ source }) => source)).toEqual(["clock.timeout", "ai's reply"]);
    await clock.advance(1);
    await reading;
    expect(clock.pending).toEqual([]);
  });

  test("that is aborted gives no more", async ({ ai }) => {
    const controller = new AbortController();
    ai.reply("a b c");
    const { stream } = await ai.model.doStream({ prompt: [], abortSignal: controller.signal });
    controller.abort(new Error("Stop"));
    await expect(collect(stream)).rejects.toThrow("Stop");
  });
});

describe("aiErrors", () => {
  test.for([
    [aiErrors.rateLimited, { statusCode: 429, message: "Too Many Requests", isRetryable: true }],
    [aiErrors.unauthorized, { statusCode: 401, message: "Unauthorized", isRetryable: false }],
    [
      aiErrors.serverError,
      { statusCode: 500, url: "https://ai.invalid/v1/chat/completions", requestBodyValues: {} },
    ],
    [aiErrors.disconnected, { message: "Cannot connect to API: other side closed", isRetryable: true }],
    [
      () => aiErrors.status(529),
      { message: "Provider Error", responseBody: '{"error":{"message":"Provider Error","code":529}}' },
    ],
    [
      () => aiErrors.status(400, { message: "Too long", headers: { "X-Id": "1" } }),
      { message: "Too long", responseHeaders: { "content-type": "application/json", "x-id": "1" } },
    ],
  ] as const)("gives the SDK's own APICallError (%#)", ([make, fields]) => {
    expect(make()).toBeInstanceOf(APICallError);
    expect(make()).toMatchObject(fields);
  });

  test("gives what a call really ends in", async ({ ai, clock }) => {
    ai.reply({ error: { status: 429 } });
    const real = (await clock
      .run(() => ai.generateText({ ...ask, model: ai.model }))
      .catch((error: unknown) => error)) as RetryError;
    expect(aiErrors.retriesExhausted()).toBeInstanceOf(RetryError);
    expect(aiErrors.retriesExhausted()).toMatchObject({
      message: real.message,
      reason: real.reason,
      errors: { length: 3 },
    });
    expect(aiErrors.timeout().name).toBe("TimeoutError");
  });
});

test("text that is given as chunks arrives in just those chunks", async ({ ai }) => {
  ai.reply({ text: ["He", "llo wor", "ld"] });
  expect(await collect(ai.streamText(ask).textStream)).toEqual(["He", "llo wor", "ld"]);
});

test("an empty text has no chunks", async ({ ai }) => {
  ai.reply("");
  expect(await collect(ai.streamText(ask).textStream)).toEqual([]);
});
