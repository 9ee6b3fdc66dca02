// Middleware, agents and tools, beside a provider that really listens.
import { once } from "node:events";
import { request } from "node:http";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible, OpenAICompatibleChatLanguageModel } from "@ai-sdk/openai-compatible";
import {
  customProvider,
  extractReasoningMiddleware,
  generateText,
  type LanguageModelMiddleware,
  tool,
  ToolLoopAgent,
  wrapEmbeddingModel,
  wrapLanguageModel,
} from "ai";
import { z } from "zod";
import { createFakePorts } from "../../src/fakes/index.js";
import { test as base, describe, expect } from "../../src/vitest/index.js";
import { type ChatEndpoint, startChatEndpoint } from "../support/chat-endpoint.js";

type Model = ReturnType<typeof wrapLanguageModel>;

const test = base.extend<{ endpoint: ChatEndpoint; real: Model }>({
  async endpoint({ task: _task }, use) {
    const endpoint = await startChatEndpoint();
    await use(endpoint);
    await endpoint.close();
  },
  real: ({ endpoint: { baseURL } }, use) => use(createOpenAICompatible({ name: "real", baseURL })("big")),
});

const prompt = "Hi";
const thinking = extractReasoningMiddleware({ tagName: "think" });
const fallBackTo = (backup: Model): LanguageModelMiddleware => ({
  wrapGenerate: async ({ doGenerate, params }) =>
    doGenerate().then(undefined, () => backup.doGenerate(params)),
});

class Cooling extends OpenAICompatibleChatLanguageModel {
  override doGenerate(params: Parameters<Model["doGenerate"]>[0]) {
    return super.doGenerate({ ...params, temperature: 0 });
  }
}
const configOf = (baseURL: string) => ({
  provider: "own.chat",
  url: ({ path }: { path: string }) => baseURL + path,
  headers: () => ({}),
});

test("a subclass that sends requests as its provider does is only a name", async ({ ai, endpoint }) => {
  class Plain extends OpenAICompatibleChatLanguageModel {}
  ai.reply("Hello");
  const { text } = await ai.generateText({ model: new Plain("m", configOf(endpoint.baseURL)), prompt });
  expect([text, endpoint.requests]).toEqual(["Hello", []]);
});

describe("middleware runs", () => {
  test("around a provider's model over ai.fetch, with its retries on the clock, as one call", async ({
    ai,
    clock,
    journal,
  }) => {
    const model = wrapLanguageModel({
      model: createOpenAI({ apiKey: "k", fetch: ai.fetch }).chat("m"),
      middleware: thinking,
    });
    ai.reply([{ error: { status: 429 } }, "<think>Hmm</think>Hello"]);
    const { text } = await clock.run(() => ai.generateText({ model, prompt }));
    expect([text, clock.monotonic(), journal.timeline()]).toEqual([
      "Hello",
      2000,
      '+0ms  ai.generateText("Hi") → 429, "<think>Hmm</think>Hello" (took 2s)',
    ]);
  });

  test("when it rebuilds its parameters and overrides supportedUrls", async ({ ai, journal }) => {
    const middleware: LanguageModelMiddleware = {
      overrideSupportedUrls: () => ({}),
      transformParams: async ({ params }) => ({ prompt: params.prompt, temperature: 2 }),
    };
    ai.reply("Hello");
    await ai.streamText({ model: wrapLanguageModel({ model: ai.model, middleware }), prompt }).text;
    expect([ai.requests[0]!.settings, journal.calls.length]).toEqual([{ temperature: 2 }, 1]);
  });

  test("as a guardrail, which needs no provider", async ({ ai, real }) => {
    const middleware = { transformParams: () => Promise.reject(new Error("Blocked")) };
    await expect(
      ai.generateText({ model: wrapLanguageModel({ model: real, middleware }), prompt }),
    ).rejects.toThrow("Blocked");
  });

  test("as a class that holds its models", async ({ ai }) => {
    class Twice {
      readonly specificationVersion = "v4";
      readonly provider = "twice";
      readonly settings = { models: [ai.model] };
      async doGenerate(params: never) {
        await this.settings.models[0]!.doGenerate(params);
        return this.settings.models[0]!.doGenerate(params);
      }
    }
    ai.reply(["Draft", "Final"]);
    expect((await ai.generateText({ model: new Twice() as never, prompt })).text).toBe("Final");
  });

  test("as a class that hides its model, as a patched method, and when it is recorded", async ({
    ai,
    real,
    journal,
  }) => {
    const inner = wrapLanguageModel({
      model: createOpenAI({ apiKey: "k", fetch: ai.fetch }).chat("m"),
      middleware: thinking,
    });
    class Hiding {
      readonly specificationVersion = "v4";
      readonly provider = "hiding";
      readonly #inner = inner;
      doGenerate(params: never) {
        return this.#inner.doGenerate(params);
      }
    }
    const models = [
      new Hiding() as never,
      Object.assign(real, { doGenerate: inner.doGenerate }),
      journal.record("model", inner),
    ];
    ai.reply("<think>Hmm</think>Hello");
    const results = await Promise.all(models.map((model) => ai.generateText({ model, prompt })));
    expect(results.map(({ text }) => text)).toEqual(["Hello", "Hello", "Hello"]);
  });

  test("as a subclass of a provider's model, however far down", async ({ ai, endpoint }) => {
    class Lower extends Cooling {}
    const config = { ...configOf(endpoint.baseURL), fetch: ai.fetch };
    ai.reply("Hello");
    await ai.generateText({ model: new Cooling("m", config), prompt });
    await ai.generateText({ model: new Lower("m", config), prompt });
    expect(ai.requests.map(({ settings }) => settings.temperature)).toEqual([0, 0]);
  });

  test("from the program's default provider", async ({ ai, onTestFinished }) => {
    const smart = wrapLanguageModel({ model: ai.model, middleware: thinking });
    /* oxlint-disable stillport/no-global-patching -- The SDK has no other way to set it. */
    globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({ languageModels: { smart } });
    onTestFinished(() => void (globalThis.AI_SDK_DEFAULT_PROVIDER = undefined));
    /* oxlint-enable stillport/no-global-patching */
    ai.reply("<think>Hmm</think>Hello");
    expect((await ai.generateText({ model: "smart", prompt })).text).toBe("Hello");
  });

  test("around an embedding model", async ({ ai }) => {
    const model = wrapEmbeddingModel({
      model: createOpenAI({ apiKey: "k", fetch: ai.fetch }).embedding("m"),
      middleware: { transformParams: async ({ params }) => ({ ...params, values: ["changed"] }) },
    });
    await ai.embed({ model, value: "given" });
    expect(ai.requests).toMatchObject([{ values: ["changed"] }]);
  });
});

describe("a real provider is not reached, and the test is told", () => {
  test("from inside middleware", async ({ ai, endpoint, real, journal }) => {
    const call = ai.generateText({ model: wrapLanguageModel({ model: real, middleware: thinking }), prompt });
    await expect(call).rejects.toThrow(
      "ran a model's middleware, which led to a real request to http://127.0.0.1",
    );
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test("from a subclass of its model", async ({ ai, endpoint, journal }) => {
    const call = ai.generateText({ model: new Cooling("m", configOf(endpoint.baseURL)), prompt });
    await expect(call).rejects.toThrow("Make the provider with `fetch: ai.fetch`");
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test("from a hand-written model on node:http", async ({ ai, endpoint, journal }) => {
    const doGenerate = () =>
      once(request(`${endpoint.baseURL}/generate`, { method: "POST" }).end("{}"), "response");
    const model = { specificationVersion: "v4", provider: "own", modelId: "m", doGenerate } as never;
    await expect(ai.generateText({ model, prompt })).rejects.toThrow(
      "which led to a real provider. Make the provider with",
    );
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test("from fakes that no fixture made", async ({ endpoint, real }) => {
    const { ai, journal } = createFakePorts({ real: true });
    ai.reply({ error: { status: 401 } });
    const model = wrapLanguageModel({ model: ai.model, middleware: fallBackTo(real) });
    await expect(ai.generateText({ model, prompt })).rejects.toThrow("led to a real request");
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test.for([
    [
      "an agent's prepareStep",
      (model: Model, real: Model) => new ToolLoopAgent({ model, prepareStep: () => ({ model: real }) }),
    ],
    [
      "an agent's fallback",
      (model: Model, real: Model) =>
        new ToolLoopAgent({
          model: wrapLanguageModel({ model, middleware: fallBackTo(real) }),
        }),
    ],
  ] as const)("from %s", async ([, create], { ai, endpoint, real, journal }) => {
    ai.reply({ error: { status: 401 } });
    await expect(create(ai.model, real).generate({ prompt })).rejects.toThrow(
      "sent a request to a real provider",
    );
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test("from a tool", async ({ ai, endpoint, real, journal }) => {
    const delegate = tool({
      inputSchema: z.object({}),
      execute: () => generateText({ model: real, prompt }),
    });
    ai.reply({ toolCalls: [{ name: "delegate" }] });
    await ai.generateText({ model: "m", prompt, tools: { delegate } });
    expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
  });

  test.for(["langchainjs-openai/1.0.0 (node/v24.16.0)", "Agents/JavaScript 0.20.0"])(
    "from a tool whose client is %s",
    async (agent, { ai, endpoint, journal }) => {
      const init = { method: "POST", headers: { "user-agent": agent }, body: "{}" };
      const execute = async () => (await fetch(`${endpoint.baseURL}/responses`, init)).status;
      ai.reply({ toolCalls: [{ name: "ask" }] });
      await ai.generateText({
        model: "m",
        prompt,
        tools: { ask: tool({ inputSchema: z.object({}), execute }) },
      });
      expect([endpoint.requests, journal.takeProblems()]).toMatchObject([[], [{ kind: "real" }]]);
    },
  );

  test("when it has no key", async ({ ai, endpoint: { baseURL }, journal }) => {
    const model = wrapLanguageModel({
      model: createOpenAI({ baseURL, apiKey: 1 as never })("m"),
      middleware: thinking,
    });
    await expect(ai.generateText({ model, prompt })).rejects.toThrow(
      "the provider inside it wants an API key",
    );
    expect(journal.takeProblems()).toMatchObject([{ kind: "real" }]);
  });
});

test("a tool may still call the test's own server, beside middleware", async ({ ai, endpoint }) => {
  const execute = async () =>
    (await fetch(`${endpoint.baseURL}/messages`, { method: "POST", body: "{}" })).status;
  ai.reply({ toolCalls: [{ name: "post" }] });
  endpoint.reply([{}]);
  const model = wrapLanguageModel({ model: ai.model, middleware: thinking });
  const result = ai.streamText({
    model,
    prompt,
    tools: { post: tool({ inputSchema: z.object({}), execute }) },
  });
  expect(await result.toolResults).toMatchObject([{ output: 200 }]);
});

test("a test may ask a real provider on this machine after using the port", async ({
  ai,
  endpoint,
  real,
}) => {
  ai.reply("Scripted");
  endpoint.reply([{ text: "Real" }]);
  await ai.generateText({ model: ai.model, prompt });
  expect((await generateText({ model: real, prompt })).text).toBe("Real");
});
