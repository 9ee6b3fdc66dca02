// The fake beside the real things: a provider package that calls a loopback server, and the SDK's real timers.
import { createHook } from "node:async_hooks";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, Output, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import fc from "fast-check";
import { test as base, describe, expect } from "vitest";
import { z } from "zod";
import { createSdkAi } from "../../src/adapters/ai.js";
import { aiContract, type AiContractReply, type AiSubject } from "../../src/contracts/index.js";
import { createFakePorts } from "../../src/fakes/index.js";
import { type ChatEndpoint, startChatEndpoint } from "../support/chat-endpoint.js";
import { bin, succeed } from "../support/run.js";

function realSubject({ baseURL, reply, requests }: ChatEndpoint): AiSubject {
  const provider = createOpenAICompatible({ name: "loopback", baseURL, supportsStructuredOutputs: true });
  return { ...createSdkAi(), model: provider("loopback"), reply, requests };
}

const test = base.extend<{ endpoint: ChatEndpoint }>({
  async endpoint({ task: _task }, use) {
    const endpoint = await startChatEndpoint();
    await use(endpoint);
    await endpoint.close();
  },
});

describe("the contract, on the adapter and a real provider package", () => {
  test.for(aiContract)("$name", ({ run }, { endpoint }) => run(realSubject(endpoint)));
});

describe("random calls end the same on both", () => {
  const usage = fc.record({ inputTokens: fc.nat(99), outputTokens: fc.nat(99) });
  const text = fc.array(fc.constantFrom("Hi ", "é😀", '{"city":', '"Oslo"}'), { minLength: 1, maxLength: 3 });
  const status = fc.constantFrom(400, 401, 408, 409, 429, 500, 503);
  const error = fc.record({ status, headers: fc.constant({ "retry-after-ms": "1" }) });
  const toolCall = fc.record({
    name: fc.constantFrom("weather", "weather", "unknown"),
    input: fc.constantFrom({ city: "Oslo" }, { city: "" }, { town: 1 }, '{"city":'),
  });
  const finishReason = fc.constantFrom("stop", "length", "content-filter");
  const reply: fc.Arbitrary<AiContractReply> = fc.oneof(
    fc.record({ usage, text, finishReason }, { requiredKeys: ["usage"] }),
    fc.record({ usage, object: fc.constantFrom({ city: "Oslo" }, { city: 1 }) }),
    fc.record({ usage, toolCalls: fc.array(toolCall, { minLength: 1, maxLength: 2 }) }),
    fc.record({ error, text }, { requiredKeys: ["error"] }),
  );
  const scenario = fc.record({
    replies: fc.array(reply, { minLength: 9, maxLength: 9 }),
    isStream: fc.boolean(),
    wantsObject: fc.boolean(),
    maxRetries: fc.nat(2),
    steps: fc.integer({ min: 1, max: 3 }),
  });
  type Scenario = typeof scenario extends fc.Arbitrary<infer T> ? T : never;

  const city = z.object({ city: z.string() });
  const tools = {
    weather: tool({ inputSchema: city, execute: ({ city }) => z.string().min(1).parse(city) }),
  };

  const fields = (failure: unknown): unknown => {
    const { name, message, statusCode, isRetryable, responseBody, data } = failure as APICallError;
    return { name, message, statusCode, isRetryable, responseBody, data };
  };

  async function observe({ generateText, streamText, model, reply, requests }: AiSubject, given: Scenario) {
    const seen: unknown[] = [];
    const options = {
      model,
      prompt: "Hello?",
      tools,
      maxRetries: given.maxRetries,
      stopWhen: stepCountIs(given.steps),
      output: given.wantsObject ? Output.object({ schema: city }) : Output.text(),
    };
    reply(given.replies);
    try {
      const result = given.isStream
        ? streamText({ ...options, onError: ({ error }) => void seen.push(fields(error)) })
        : await generateText(options);
      for (const step of await result.steps) {
        const tokens = step.finishReason === "error" ? undefined : { ...step.usage, raw: undefined };
        seen.push(
          step.content.map(({ type }) => type).sort(),
          step.text,
          step.finishReason,
          step.rawFinishReason,
          tokens,
        );
      }
      seen.push(await result.output);
    } catch (failure) {
      seen.push(fields(failure));
    }
    // On the wire, each tool result is a message of its own.
    const roles = requests.map(({ messages }) => messages.map(({ role }) => role).join());
    return { seen, roles: roles.map((list) => list.replace(/(,tool)+/g, ",tool")) };
  }

  test.for([
    { text: undefined, isStream: false },
    { text: undefined, isStream: true },
    { text: "Hi", isStream: false },
    { text: "Hi", isStream: true },
  ])("a dropped connection: %j", async ({ text, isStream }, { endpoint }) => {
    const given = {
      replies: [{ text, disconnect: true }],
      isStream,
      wantsObject: false,
      maxRetries: 0,
      steps: 1,
    };
    expect(await observe(createFakePorts().ai, given)).toEqual(await observe(realSubject(endpoint), given));
  });

  test("150 scenarios", async () => {
    const property = fc.asyncProperty(scenario, async (given) => {
      const endpoint = await startChatEndpoint();
      const subject = realSubject(endpoint);
      const real = await observe(subject, given).finally(() => endpoint.close());
      const { ai, clock } = createFakePorts();
      const fake = await clock.run(() => observe({ ...ai, model: subject.model }, given));
      expect(fake).toEqual(real);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test.for<Record<string, string>>([
  {},
  { "retry-after": "7" },
  { "retry-after": "0.25" },
  { "retry-after": "59" },
  { "retry-after": "60" },
  { "retry-after": "-1" },
  { "retry-after": "soon" },
  { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" },
  { "retry-after-ms": "150", "retry-after": "7" },
  { "retry-after-ms": "x", "retry-after": "7" },
])("a retry after %j waits as long as the SDK's own timer would", async (headers) => {
  const controller = new AbortController();
  let realMs: number | undefined;
  const timers = createHook({
    init(_id, type, _trigger, timer) {
      if (type !== "Timeout") return;
      realMs ??= (timer as { _idleTimeout: number })._idleTimeout;
      queueMicrotask(() => controller.abort());
    },
  });
  const model = new MockLanguageModelV3({
    doGenerate() {
      timers.enable();
      throw new APICallError({
        message: "",
        url: "",
        requestBodyValues: {},
        statusCode: 429,
        responseHeaders: headers,
      });
    },
  });
  const real = createSdkAi().generateText({ model, prompt: "Hi", abortSignal: controller.signal });
  await expect(real.finally(() => timers.disable())).rejects.toThrow("Delay was aborted");

  const { ai, clock } = createFakePorts();
  ai.reply([{ error: { status: 429, headers } }, "ok"]);
  await clock.run(() => ai.generateText({ model, prompt: "Hi" }));
  expect(clock.monotonic()).toBe(realMs);
});

test("no way round the script reaches a server that is listening", async ({ endpoint }) => {
  const { model } = realSubject(endpoint);
  const { ai } = createFakePorts();
  const data = new URL(`${endpoint.baseURL}/report.pdf`);
  const messages = [
    { role: "user" as const, content: [{ type: "file" as const, mediaType: "application/pdf", data }] },
  ];
  ai.reply("scripted");
  const texts = [
    (await ai.generateText({ model, messages })).text,
    (await ai.generateText({ model: ai.model, messages, prepareStep: () => ({ model }) })).text,
    await ai.streamText({ model, messages, prepareStep: async () => ({ model }) }).text,
    (await createSdkAi().generateText({ model: ai.model, messages })).text,
  ];
  expect(texts).toEqual(["scripted", "scripted", "scripted", "scripted"]);
  expect(endpoint.requests).toEqual([]);
});

test("two processes give the same hash for a run with tools, steps and retries", async () => {
  const hash = () => succeed(bin("tsx"), ["tests/support/ai-run.ts"]);
  const [first, second] = await Promise.all([hash(), hash()]);
  expect(first).toMatch(/^[\da-f]{64}\n$/);
  expect(second).toBe(first);
});

test("generateText works while the program is still importing the SDK", async () => {
  const program = `
    const { ai } = (await import("./src/fakes/index.ts")).createFakePorts();
    ai.reply("ok");
    const [, { text }] = await Promise.all([import("ai"), ai.generateText({ model: "m", prompt: "Hi" })]);
    console.log(text);`;
  expect(await succeed(process.execPath, ["--import=tsx", "--input-type=module", "-e", program])).toBe(
    "ok\n",
  );
});
