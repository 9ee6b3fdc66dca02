// One contract for every client over ai.fetch, plain and streamed.
import { inspect } from "node:util";
import OpenAI from "openai";
import { sweepFaults } from "../../src/explore/index.js";
import { test as base, describe, expect } from "../../src/vitest/index.js";
import { type Client, CLIENTS, PROMPT, SYSTEM } from "../support/ai-clients.js";

const ways = Object.entries(CLIENTS).flatMap(([name, create]) =>
  [false, true].map((stream) => ({ name, create, stream })),
);
const failureOf = (call: Promise<unknown>): Promise<string> =>
  call.then(
    () => "no failure",
    (error: unknown) => inspect(error, { depth: 9 }),
  );

describe.for(ways)("$name, stream: $stream", ({ create, stream }) => {
  const test = base.extend<{ client: Client }>({ client: ({ ai }, use) => use(create(ai.fetch, stream)) });

  test("text comes apart from reasoning, with its usage", async ({ ai, client }) => {
    const chunks: string[] = [];
    const usage = {
      inputTokens: 20,
      cacheReadTokens: 5,
      cacheWriteTokens: 3,
      outputTokens: 9,
      reasoningTokens: 4,
    };
    const text = ["Rain\n\n", "é😀"];
    ai.reply([{ reasoning: "Look up", text, usage, sources: [{ url: "https://met.test/" }] }]);
    expect(await client.ask(chunks)).toEqual({ text: "Rain\n\né😀", isCut: false, tokens: [20, 5, 9, 4] });
    expect(chunks).toEqual(text.filter(() => stream));
    expect(ai.requests).toMatchObject([
      {
        modelId: "some-model",
        system: SYSTEM,
        prompt: PROMPT,
        messages: [{ role: "user", content: PROMPT }],
        tools: [],
        stream,
      },
    ]);
  });

  test("a reply can be cut off, or empty", async ({ ai, client }) => {
    ai.reply([{ text: "Ra", finishReason: "length" }, {}]);
    expect([await client.ask([]), await client.ask([])]).toMatchObject([
      { text: "Ra", isCut: true },
      { text: "", isCut: false },
    ]);
  });

  test("an object is parsed by its schema", async ({ ai, client }) => {
    ai.reply([{ object: { city: "Oslo" } }]);
    expect(await client.object()).toEqual({ city: "Oslo" });
  });

  test("tools run, and their results come back in the common form", async ({ ai, client }) => {
    const cities = ["Oslo", "Rome"];
    ai.reply([
      { text: "Wait", toolCalls: cities.map((city) => ({ name: "weather", input: { city }, id: city })) },
      "Take a coat",
    ]);
    expect(await client.useTool()).toBe("Take a coat");
    const ofCity = (type: string, city: string) => ({ type, toolCallId: city, toolName: "weather" });
    expect(ai.requests[1]).toMatchObject({
      system: SYSTEM,
      prompt: PROMPT,
      tools: [{ name: "weather", inputSchema: { properties: { city: { type: "string" } } } }],
      messages: [
        { role: "user", content: PROMPT },
        {
          role: "assistant",
          content: [
            { type: "text", text: "Wait" },
            ...cities.map((city) => ({ ...ofCity("tool-call", city), input: { city } })),
          ],
        },
        {
          role: "tool",
          content: cities.map((city) => ({
            ...ofCity("tool-result", city),
            output: { type: "text", value: `Rain in ${city}` },
          })),
        },
      ],
    });
  });

  test("an error has its status, its message and its headers", async ({ ai, client }) => {
    ai.reply([{ error: { status: 429, message: "Slow down", headers: { "Retry-After": "7" } } }]);
    const error = await client.ask([]).catch((thrown) => thrown);
    const headers = new Headers(error.headers ?? (error.cause ?? error).responseHeaders);
    expect([error.status ?? error.statusCode, headers.get("retry-after")]).toEqual([429, "7"]);
    expect(error.message).toContain("Slow down");
  });

  test("an error after some text is no success", async ({ ai, client }) => {
    const chunks: string[] = [];
    ai.reply([{ text: "Rain", error: { status: 500, message: "It broke" } }]);
    expect(await failureOf(client.ask(chunks))).toContain("It broke");
    expect(chunks).toEqual(["Rain"].filter(() => stream));
  });

  test.for([[[]], [["Rain ", "in"]]])(
    "a connection that drops after %j is no success",
    async ([text], { ai, client }) => {
      const chunks: string[] = [];
      ai.reply([{ text, disconnect: true }]);
      expect(await failureOf(client.ask(chunks))).toContain("UND_ERR_SOCKET");
      expect(chunks).toEqual(text!.filter(() => stream));
    },
  );

  test("delays are on the clock", async ({ ai, client, clock }) => {
    ai.reply([{ text: "a b", delayMs: 5000, chunkDelayMs: 100 }]);
    await clock.run(() => client.ask([]));
    expect(clock.monotonic()).toBe(5200);
  });

  test("a request with no reply says so at once", async ({ client, journal }) => {
    expect(await failureOf(client.ask([]))).toContain(
      'ai.fetch asked some-model "Weather?", but no reply is scripted',
    );
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });
});

base("every AI fault strikes a client's request, and a retry gets the reply that one spoilt", async () => {
  const ask = { model: "m", messages: [{ role: "user" as const, content: PROMPT }] };
  const seen: string[] = [];
  await sweepFaults(({ ai, clock }) => {
    ai.reply(["Hello there"]);
    const call = () =>
      new OpenAI({ apiKey: "k", fetch: ai.fetch, maxRetries: 0 }).chat.completions.create(ask, {
        signal: clock.timeout(100),
      });
    return {
      async act() {
        const { choices } = await call().catch((error: Error) => (seen.push(error.constructor.name), call()));
        seen.push(choices[0]!.message.content!);
      },
      check: ({ ok }) => ok,
    };
  });
  expect(new Set(seen)).toEqual(
    new Set([
      "Hello there",
      "RateLimitError",
      "AuthenticationError",
      "Hello",
      "TypeError",
      "APIUserAbortError",
    ]),
  );
});
