import assert from "node:assert/strict";
import type { LanguageModel, ToolSet } from "ai";
import { z } from "zod";
import type { Ai } from "../ports/ai.js";
import { type Contract, defineContract } from "./contract.js";

/** What the contract needs a provider to do with one request. The fake's `reply` takes it as it is. */
export interface AiContractReply {
  /** A list is the chunks of a stream. */
  readonly text?: string | readonly string[];
  readonly object?: unknown;
  readonly reasoning?: string;
  readonly toolCalls?: readonly { readonly name: string; readonly input: unknown }[];
  readonly finishReason?: "stop" | "length" | "content-filter" | "tool-calls";
  readonly usage?: { readonly inputTokens: number; readonly outputTokens: number };
  readonly error?: {
    readonly status: number;
    readonly headers?: Record<string, string>;
    readonly message?: string;
  };
  /** The connection drops, after any text. */
  readonly disconnect?: boolean;
  /** Only `Infinity` is used: the provider never answers. */
  readonly delayMs?: number;
  /** Only `Infinity` is used: the stream begins, and no text follows. */
  readonly chunkDelayMs?: number;
}

/** An `ai` port, and a provider behind it that a case can arrange. The fake is one as it stands. */
export interface AiSubject extends Pick<Ai, "generateText" | "streamText"> {
  readonly model: LanguageModel;
  /** Queues replies, one for each request. */
  reply(this: void, replies: readonly AiContractReply[]): void;
  /** The requests that have reached the provider. It must be a live list. */
  readonly requests: readonly { readonly messages: readonly { readonly role: string }[] }[];
}

const tokens = z.int().min(0);
const someTokens = z.union([tokens, z.undefined()]);

/** A complete `usage`, in versions 6 and 7 of the SDK. */
export const aiUsageSchema: z.ZodType = z.strictObject({
  inputTokens: tokens,
  inputTokenDetails: z.strictObject({
    noCacheTokens: tokens,
    cacheReadTokens: tokens,
    cacheWriteTokens: someTokens,
  }),
  outputTokens: tokens,
  outputTokenDetails: z.strictObject({ textTokens: tokens, reasoningTokens: tokens }),
  totalTokens: tokens,
  raw: z.unknown().optional(),
  // Version 6 alone has these.
  reasoningTokens: tokens.optional(),
  cachedInputTokens: tokens.optional(),
});

/** The complete `response` of a result or a step. */
export const aiResponseSchema: z.ZodType = z.strictObject({
  id: z.string().min(1),
  modelId: z.string().min(1),
  timestamp: z.date(),
  headers: z.record(z.string(), z.string()),
  body: z.unknown().optional(),
  messages: z.array(z.looseObject({ role: z.enum(["assistant", "tool"]) })),
});

// The SDK is optional, so it is loaded only when a case runs.
const loadSdk = (): Promise<typeof import("ai")> => import("ai");

const prompt = "Hello?";
const BUSY = { error: { status: 429, headers: { "retry-after-ms": "5" } } };
const CITY = z.object({ city: z.string() });
const weather: ToolSet = {
  weather: { inputSchema: CITY, execute: ({ city }: z.infer<typeof CITY>) => `Rain in ${city}` },
};

async function collect<T>(stream: AsyncIterable<T>, items: T[] = []): Promise<T[]> {
  for await (const item of stream) items.push(item);
  return items;
}

const cases = defineContract<AiSubject>({
  "a text reply has complete usage and response": async ({ generateText, model, reply }) => {
    reply([{ text: "Hi", usage: { inputTokens: 7, outputTokens: 2 } }]);
    const { text, finishReason, usage, response } = await generateText({ model, prompt });
    assert.deepEqual([text, finishReason, usage.inputTokens, usage.totalTokens], ["Hi", "stop", 7, 9]);
    aiUsageSchema.parse(usage);
    aiResponseSchema.parse(response);
  },

  "reasoning is kept apart from the text": async ({ generateText, model, reply }) => {
    reply([{ reasoning: "Be brief.", text: "Hi" }]);
    const { reasoningText, text } = await generateText({ model, prompt });
    assert.deepEqual([reasoningText, text], ["Be brief.", "Hi"]);
  },

  "an empty reply has no content": async ({ generateText, model, reply }) => {
    reply([{ finishReason: "content-filter" }]);
    const result = await generateText({ model, prompt });
    assert.deepEqual([result.text, result.content, result.finishReason], ["", [], "content-filter"]);
    assert.throws(() => result.output, { name: "AI_NoOutputGeneratedError" });
  },

  "an object is parsed by its schema": async ({ generateText, model, reply }) => {
    const output = (await loadSdk()).Output.object({ schema: CITY });
    reply([{ object: { city: "Oslo", stray: 1 } }]);
    assert.deepEqual((await generateText({ model, prompt, output })).output, { city: "Oslo" });
  },

  "invalid JSON, or JSON of the wrong shape, is NoObjectGeneratedError": async ({
    generateText,
    model,
    reply,
  }) => {
    const { NoObjectGeneratedError, Output } = await loadSdk();
    const output = Output.object({ schema: CITY });
    reply([{ text: '{"city": "Os' }, { object: { city: 1 } }]);
    await assert.rejects(generateText({ model, prompt, output }), NoObjectGeneratedError);
    await assert.rejects(generateText({ model, prompt, output }), /did not match schema/);
  },

  "a tool runs, and its result goes back to the model": async ({ generateText, model, reply, requests }) => {
    const stopWhen = (await loadSdk()).stepCountIs(5);
    reply([{ toolCalls: [{ name: "weather", input: { city: "Oslo" } }] }, { text: "Take a coat" }]);
    const { steps, text } = await generateText({ model, prompt, tools: weather, stopWhen });
    assert.deepEqual(
      steps.map((step) => step.finishReason),
      ["tool-calls", "stop"],
    );
    assert.deepEqual([steps[0]?.toolResults[0]?.output, text], ["Rain in Oslo", "Take a coat"]);
    assert.deepEqual(
      requests[1]?.messages.map(({ role }) => role),
      ["user", "assistant", "tool"],
    );
  },

  "a tool call with bad input is a tool error": async ({ generateText, model, reply }) => {
    reply([{ toolCalls: [{ name: "weather", input: { town: "Oslo" } }] }]);
    const { content } = await generateText({ model, prompt, tools: weather });
    assert.deepEqual(
      content.map(({ type }) => type),
      ["tool-call", "tool-error"],
    );
  },

  "a 401 is an APICallError, and is not retried": async ({ generateText, model, reply, requests }) => {
    const { APICallError } = await loadSdk();
    reply([{ error: { status: 401, message: "Bad key" } }]);
    const call = generateText({ model, prompt });
    await assert.rejects(call, (error) => APICallError.isInstance(error));
    await assert.rejects(call, {
      message: "Bad key",
      statusCode: 401,
      isRetryable: false,
      responseBody: /Bad key/,
    });
    assert.equal(requests.length, 1);
  },

  "a 429 is retried": async ({ generateText, model, reply, requests }) => {
    reply([BUSY, BUSY, { text: "Hi" }]);
    assert.equal((await generateText({ model, prompt })).text, "Hi");
    assert.equal(requests.length, 3);
  },

  "three 429s are a RetryError that keeps each one's headers": async ({ generateText, model, reply }) => {
    const { APICallError, RetryError } = await loadSdk();
    reply([BUSY, BUSY, BUSY]);
    await assert.rejects(generateText({ model, prompt }), (error) => {
      assert.ok(error instanceof RetryError);
      assert.match(error.message, /^Failed after 3 attempts. Last error: .*Too Many Requests$/);
      const waits = error.errors.map(
        (each) => APICallError.isInstance(each) && each.responseHeaders?.["retry-after-ms"],
      );
      assert.deepEqual(waits, ["5", "5", "5"]);
      return true;
    });
  },

  "a dropped connection is a retryable APICallError": async ({ generateText, model, reply }) => {
    reply([{ disconnect: true }]);
    await assert.rejects(generateText({ model, prompt, maxRetries: 0 }), {
      name: "AI_APICallError",
      message: /^Cannot connect to API/,
      isRetryable: true,
    });
  },

  "a timeout ends a call that is never answered": async ({ generateText, model, reply }) => {
    reply([{ delayMs: Infinity }]);
    await assert.rejects(generateText({ model, prompt, timeout: 50 }), { name: "TimeoutError" });
  },

  "a call that is already aborted never reaches the provider": async ({ generateText, model, requests }) => {
    const reason = new DOMException("Stop", "AbortError");
    const call = generateText({ model, prompt, abortSignal: AbortSignal.abort(reason) });
    await assert.rejects(call, (error) => error === reason);
    assert.equal(requests.length, 0);
  },

  "a stream gives its chunks, and then the whole": async ({ streamText, model, reply }) => {
    reply([{ text: ["Hi ", "there"], usage: { inputTokens: 7, outputTokens: 2 } }]);
    const result = streamText({ model, prompt });
    assert.deepEqual(await collect(result.textStream), ["Hi ", "there"]);
    assert.deepEqual([await result.text, (await result.usage).totalTokens], ["Hi there", 9]);
    aiUsageSchema.parse(await result.usage);
    aiResponseSchema.parse(await result.response);
  },

  "a stream's failure goes to onError, and its text ends quietly": async ({ streamText, model, reply }) => {
    const errors: unknown[] = [];
    reply([{ error: { status: 400 } }]);
    const result = streamText({ model, prompt, onError: ({ error }) => void errors.push(error) });
    assert.deepEqual(await collect(result.textStream), []);
    assert.deepEqual(errors.map(String), ["AI_APICallError: Bad Request"]);
    await assert.rejects(Promise.resolve(result.text), { name: "AI_NoOutputGeneratedError" });
  },

  "an error in the middle of a stream keeps the text before it": async ({ streamText, model, reply }) => {
    const errors: unknown[] = [];
    reply([{ text: "Hi", error: { status: 500, message: "Broke" } }]);
    const result = streamText({ model, prompt, onError: ({ error }) => void errors.push(error) });
    assert.deepEqual([await result.text, await result.finishReason], ["Hi", "error"]);
    assert.deepEqual(
      errors.map((error) => (error as Error).message),
      ["Broke"],
    );
  },

  "a stream whose connection drops rejects; it is not a short success": async ({
    streamText,
    model,
    reply,
  }) => {
    const chunks: string[] = [];
    reply([{ text: ["Hi ", "there"], disconnect: true }]);
    await assert.rejects(collect(streamText({ model, prompt }).textStream, chunks), {
      name: "AI_APICallError",
    });
    assert.ok("Hi there".startsWith(chunks.join("")));
  },

  "a timeout ends a stalled stream with an abort part": async ({ streamText, model, reply }) => {
    reply([{ text: "Hi", chunkDelayMs: Infinity }]);
    const parts = await collect(streamText({ model, prompt, timeout: 50 }).fullStream);
    assert.equal(parts.at(-1)?.type, "abort");
  },
});

/** What every `ai` port does. Run a fake's cases under `clock.run`. */
export const aiContract: Contract<AiSubject> = cases.map(({ name, run }) => ({
  name,
  // A fake cannot load the SDK while a concurrent case is importing it.
  run: (subject) => loadSdk().then(() => run(subject)),
}));
