import { generateText, Output, stepCountIs, streamText, tool, ToolLoopAgent, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { aiContract, checkContract } from "../../contracts/index.js";
import { engineOf, portOf } from "../../engine/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { aiErrors, createFakePorts } from "../index.js";
import { checkVersion } from "./sdk.js";

const ask = { model: "openai/gpt-5", prompt: "Hi" };
const quiet = { ...ask, onError: () => {} };
const tools = {
  weather: tool({
    inputSchema: z.object({ city: z.string() }),
    execute: ({ city }) => ({ city, rain: true }),
  }),
};
const callWeather = { toolCalls: [{ name: "weather", input: { city: "Oslo" } }] };

describe("the contract", () => {
  test.for(aiContract)("$name", ({ run }, { ai, clock }) => clock.run(() => run(ai)));

  test("fails a fake that never retries", async () => {
    const check = checkContract(aiContract, (run) => {
      const { ai, clock } = createFakePorts();
      return clock.run(() =>
        run({ ...ai, generateText: (options) => ai.generateText({ ...options, maxRetries: 0 } as never) }),
      );
    });
    await expect(check).rejects.toThrow("2 of 18 contract cases failed:\n- a 429 is retried");
  });
});

describe("a call to a tool that the request does not offer", () => {
  test.for([
    ["wether", { forecast: tools.weather, ...tools, whereAmI: tools.weather }, 'Closest: "weather"'],
    ["weather", {}, "It has no tools"],
  ] as const)("is named if the test fails: %s", async ([name, offered, hint], { ai, journal }) => {
    ai.reply({ toolCalls: [{ name }] });
    await ai.generateText({ ...ask, tools: offered });
    expect(engineOf(journal)!.hints()).toEqual([
      `ai.reply called the tool "${name}", which the request to openai/gpt-5 did not offer. ${hint}.`,
    ]);
  });

  test("is the model's own mistake, as in production", async ({ ai, journal }) => {
    ai.reply({ toolCalls: [{ name: "teleport" }] });
    const { toolCalls } = await ai.generateText({ ...ask, tools });
    expect(toolCalls).toMatchObject([{ toolName: "teleport", error: { name: "AI_NoSuchToolError" } }]);
    expect(journal.takeProblems()).toEqual([]);
  });
});

test("tool and output types survive the port", async ({ ai }) => {
  ai.reply([callWeather, { object: { coat: true } }]);
  const output = Output.object({ schema: z.object({ coat: z.boolean() }) });
  const result = await ai.generateText({ ...ask, tools, output, stopWhen: stepCountIs(2) });
  expectTypeOf(result.output).toEqualTypeOf<{ coat: boolean }>();
  expectTypeOf(result.staticToolResults[0]!.output).toEqualTypeOf<{ city: string; rain: boolean }>();
  expect([result.output, result.staticToolResults[0]!.output]).toEqual([
    { coat: true },
    { city: "Oslo", rain: true },
  ]);
});

test("a project without the SDK is told to install it", () => {
  const missing = () => {
    throw new Error("Cannot find package");
  };
  expect(() => checkVersion(missing)).toThrow(
    new Error('The ai port needs the "ai" package, version 6 or 7. Install it: npm install ai'),
  );
});

test("a project with another version is told which it needs", () => {
  expect(() => checkVersion(() => import.meta.resolve("zod/package.json"))).toThrow(
    /^The ai port needs the "ai" package, version 6 or 7, and found 4\.\d+\.\d+\. Run: npm install ai@7$/,
  );
});

describe("a call that the script cannot answer", () => {
  test("says that the script ran out, and shows the prompt", async ({ ai, journal }) => {
    ai.reply(["one", "two"]);
    expect([(await ai.generateText(ask)).text, await ai.streamText(ask).text]).toEqual(["one", "two"]);
    const message =
      'ai.generateText asked openai/gpt-5 "A third?", but the script of 2 replies ran out. Each step and each retry takes one. Add a reply to the list, or find the extra call.';
    await expect(ai.generateText({ ...ask, prompt: "A third?" })).rejects.toThrow(message);
    expect(journal.takeProblems()).toMatchObject([{ kind: "exhausted", message }]);
  });

  test("says so when it is the step after a tool call", async ({ ai, journal }) => {
    ai.reply([callWeather]);
    await expect(ai.generateText({ ...ask, tools, stopWhen: stepCountIs(2) })).rejects.toThrow(
      '"Hi", and then the results of its tool calls, but the script of 1 reply ran out.',
    );
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("is a problem even though streamText swallows it", async ({ ai, journal }) => {
    await ai.streamText(quiet).consumeStream();
    expect(journal.takeProblems()).toMatchObject([
      {
        kind: "unscripted",
        message:
          'ai.streamText asked openai/gpt-5 "Hi", but no reply is scripted. Give one with ai.reply("…").',
      },
    ]);
  });

  test("an unused reply is a problem", ({ ai, journal }) => {
    ai.reply(["one"]);
    expect(journal.takeProblems()[0]!.message).toMatch(/^ai.reply has 1 scripted reply left/);
  });
});

describe("the journal", () => {
  test("has one short line for each call", async ({ ai, clock, journal }) => {
    ai.reply([
      { error: { status: 429 } },
      { disconnect: true },
      callWeather,
      "Take a coat",
      { object: { a: 1 } },
      {},
    ]);
    ai.reply([{ text: ["Half", " of"], error: { status: 500 } }, { delayMs: Infinity }]);
    await clock.run(async () => {
      await ai.generateText({ ...ask, tools, stopWhen: stepCountIs(2) });
      const messages = [
        { role: "user" as const, content: "First" },
        { role: "user" as const, content: [{ type: "text" as const, text: "Last" }] },
        { role: "assistant" as const, content: "Well" },
      ];
      await ai.streamText({ model: "m", messages }).text;
      await generateText({ model: ai.model, prompt: "x".repeat(70) });
      await ai.streamText(quiet).text;
      await ai.streamText({ ...ask, timeout: 5 }).consumeStream();
      await ai.generateText({ model: "m", messages: [] }).catch(() => {});
    });
    expect(journal.timeline().split("\n")).toEqual([
      '+0ms     ai.generateText("Hi") → 429, disconnected, weather(), "Take a coat" (took 6s)',
      '+6s      ai.streamText("Last") → {"a":1}',
      `+6s      ai.model.doGenerate("${"x".repeat(59)}…") → ""`,
      '+6s      ai.streamText("Hi") → "Half of" + 500',
      '+6s      ai.streamText("Hi") → no answer',
      "+6.005s  ai.generateText(…) ✗ AI_InvalidPromptError: Invalid prompt: messages must not be empty",
    ]);
  });

  test("holds the options that the caller gave", async ({ ai }) => {
    ai.reply("ok");
    await ai.generateText({ ...ask, model: ai.model, timeout: 5 });
    expect(ai.generateText).toHaveBeenCalledExactlyOnceWith({ ...ask, model: ai.model, timeout: 5 });
  });

  test("rejects a call before the SDK runs", async ({ ai, clock, journal }) => {
    journal.on(ai.generateText).rejects(aiErrors.retriesExhausted()).delays(100);
    await expect(clock.run(() => ai.generateText({ ...ask, timeout: 200 }))).rejects.toThrow(
      "Failed after 3 attempts",
    );
    expect([ai.requests, clock.pending]).toEqual([[], []]);
    expect(journal.timeline()).toContain('ai.generateText("Hi") ✗ AI_RetryError');
  });

  test("shows nothing for a result that it gave itself", ({ ai, journal }) => {
    journal.on(ai.streamText).returns({} as never);
    ai.streamText(ask);
    expect(journal.timeline()).toBe('+0ms  ai.streamText("Hi")');
  });

  test.for(["messages", "prompt"])("a held call sends its %s as it was", async (key, { ai, journal }) => {
    const held = journal.on(ai.generateText).holds();
    const messages = [{ role: "user" as const, content: "First" }];
    ai.reply(({ prompt }) => prompt);
    const call = ai.generateText({ model: "m", [key]: messages } as never);
    messages.push({ role: "user", content: "Later" });
    await held.arrived;
    held.release();
    expect((await call).text).toBe("First");
  });

  test("a reply comes on a later turn", async ({ ai }) => {
    const order: string[] = [];
    ai.reply("ok");
    setImmediate(() => order.push("turn"));
    order.push((await ai.generateText(ask)).text);
    expect(order).toEqual(["turn", "ok"]);
  });
});

describe("no way leads round the script", () => {
  const real = new MockLanguageModelV3({ provider: "real.chat", modelId: "big" });

  test("a provider's model keeps only its name", async ({ ai }) => {
    ai.reply("ok");
    const { response } = await ai.generateText({ ...ask, model: real });
    expect([response.modelId, ai.requests[0]!.provider, real.doGenerateCalls]).toEqual([
      "big",
      "real.chat",
      [],
    ]);
  });

  test("so does one from prepareStep, whose other settings hold", async ({ ai }) => {
    ai.reply(callWeather);
    const steps = [{ model: real }, { model: "small", system: "Hurry" }, { system: "Stop" }, undefined];
    await ai.generateText({
      ...ask,
      tools,
      stopWhen: stepCountIs(4),
      prepareStep: ({ stepNumber }) => steps[stepNumber],
    });
    expect(ai.requests.map(({ modelId, system }) => [modelId, system])).toEqual([
      ["big", undefined],
      ["small", "Hurry"],
      ["openai/gpt-5", "Stop"],
      ["openai/gpt-5", "Stop"],
    ]);
  });

  test("a model of specification v2 is stood in for too", async ({ ai }) => {
    ai.reply("ok");
    const model = { specificationVersion: "v2", provider: "old", modelId: "one" } as never;
    expect((await ai.generateText({ ...ask, model })).text).toBe("ok");
  });

  test("a model that the SDK refuses is refused in its words", async ({ ai }) => {
    const model = { specificationVersion: "v1", provider: "old", modelId: "one" } as never;
    await expect(ai.generateText({ ...ask, model })).rejects.toThrow(
      'Unsupported model version v1 for provider "old"',
    );
    await expect(ai.generateText({ ...ask, model: undefined as never })).rejects.toThrow(
      "specificationVersion",
    );
  });

  test("the caller's own download function is used", async ({ ai }) => {
    ai.reply("ok");
    const data = new Uint8Array([1]);
    await ai.generateText({
      model: "m",
      messages: [
        {
          role: "user",
          content: [{ type: "file", mediaType: "text/plain", data: new URL("https://files.invalid/a") }],
        },
      ],
      experimental_download: async () => [{ data, mediaType: "text/plain" }],
    });
    expect(ai.requests[0]!.messages[0]!.content).toEqual([{ type: "file", mediaType: "text/plain", data }]);
  });
});

describe("ai.model", () => {
  const shout = {
    transformParams: async ({ params }: { params: object }) => ({ ...params, temperature: 2 }) as never,
  };

  test("serves an agent, and the journal sees each request", async ({ ai, journal }) => {
    ai.reply([callWeather, "Take a coat", "Streamed"]);
    const agent = new ToolLoopAgent({ model: ai.model, tools });
    expect((await agent.generate({ prompt: "Hi" })).text).toBe("Take a coat");
    expect(await streamText({ ...ask, model: ai.model }).text).toBe("Streamed");
    expect(journal.calls.map(({ method }) => method)).toEqual([
      "model.doGenerate",
      "model.doGenerate",
      "model.doStream",
    ]);
    expect(ai.requests[0]).toMatchObject({ provider: "stillport", modelId: "fake", stream: false });
  });

  test("keeps the middleware around it, and the call is journaled once", async ({ ai, journal }) => {
    ai.reply("ok");
    const model = wrapLanguageModel({ model: ai.model, middleware: shout });
    await ai.generateText({ ...ask, model });
    await ai.streamText({ ...ask, model }).text;
    await ai.streamText({
      ...ask,
      prepareStep: (step) => ({
        model: wrapLanguageModel({ model: step.model as never, middleware: shout }),
      }),
    }).text;
    expect(ai.requests.map(({ settings, stream }) => [settings.temperature, stream])).toEqual([
      [2, false],
      [2, true],
      [2, true],
    ]);
    expect(journal.calls.map(({ method }) => method)).toEqual(["generateText", "streamText", "streamText"]);
  });
});

describe("results", () => {
  async function run(seed: number) {
    const { ai, clock } = createFakePorts({ seed });
    const slow = { weather: { ...tools.weather, execute: () => clock.sleep(250).then(() => "Rain") } };
    ai.reply([{ ...callWeather, delayMs: 100 }, "Done"]);
    return clock.run(() => ai.generateText({ ...ask, tools: slow, stopWhen: stepCountIs(2) }));
  }

  test("depend only on the seed", async () => {
    const [first, again, other] = [await run(1), await run(1), await run(2)];
    expect(JSON.stringify(again)).toBe(JSON.stringify(first));
    expect(other.response.id).not.toBe(first.response.id);
  });

  test("have distinct ids of the usual look", async () => {
    const { steps } = await run(1);
    const ids = [
      steps[0]!.callId,
      steps[0]!.response.id,
      steps[1]!.response.id,
      steps[0]!.toolCalls[0]!.toolCallId,
    ];
    expect(ids.map((id) => id.replace(/[\dA-Za-z]{24}$/, ""))).toEqual([
      "call-",
      "aitxt-",
      "aitxt-",
      "call_",
    ]);
    expect(new Set(ids.map((id) => id.slice(5))).size).toBe(4);
  });

  test("give an approval a repeatable id", async ({ ai }) => {
    ai.reply(callWeather);
    const { content } = await ai.generateText({ ...ask, tools, toolApproval: { weather: "user-approval" } });
    expect(content[1]).toMatchObject({ approvalId: expect.stringMatching(/^aitxt-\w{16}1000000\d$/) });
  });

  test("are timed by the virtual clock", async () => {
    const { steps } = await run(1);
    const { performance, toolCalls } = steps[0]!;
    expect(performance).toMatchObject({
      responseTimeMs: 100,
      stepTimeMs: 350,
      toolExecutionMs: { [toolCalls[0]!.toolCallId]: 250 },
    });
    expect(steps[1]!.response.timestamp).toEqual(new Date("2030-01-01T00:00:00.350Z"));
  });

  test.for([
    ["onToolExecutionStart", "onToolExecutionEnd", "onStepEnd"],
    ["experimental_onToolCallStart", "experimental_onToolCallFinish", "onStepFinish"],
  ] as const)("%s and its fellows hear virtual times", async ([start, end, step], { ai, clock }) => {
    const heard: unknown[] = [];
    ai.reply({ toolCalls: [{ name: "nap", id: "a" }] });
    const result = ai.streamText({
      ...ask,
      tools: { nap: tool({ inputSchema: z.object({}), execute: () => clock.sleep(250) }) },
      [start]: () => clock.sleep(7),
      [end]: (event: { toolExecutionMs: number }) => heard.push(event.toolExecutionMs),
      [step]: (event: { performance: { toolExecutionMs: object } }) =>
        heard.push(event.performance.toolExecutionMs),
      experimental_transform: () =>
        new TransformStream({
          transform(part, controller) {
            heard.push(
              ...Object.values(
                (part as { performance?: { toolExecutionMs: object } }).performance?.toolExecutionMs ?? {},
              ),
            );
            controller.enqueue(part);
          },
        }),
    });
    await clock.run(() => result.text);
    expect([heard, clock.monotonic()]).toEqual([[250, 250, { a: 250 }], 257]);
  });
});

describe("an explorer's faults come out as the SDK's own behaviour", () => {
  function faulted(name: string) {
    const ports = createFakePorts();
    const { engine, traits } = portOf(ports.ai)!;
    engine.attach({
      gate: (call) => {
        const fault = traits.faults?.(call).find((each) => each.name === name && call.port === "ai");
        return fault && { isAsync: false, pass: fault.strike };
      },
    });
    ports.ai.reply([callWeather, { object: { coat: true } }]);
    return ports;
  }
  const job = { ...ask, tools, stopWhen: stepCountIs(2), output: Output.json(), timeout: 60_000 };

  test.for([
    ["rate-limit", { name: "AI_RetryError", lastError: { statusCode: 429 } }, 3],
    ["unauthorized", { name: "GatewayAuthenticationError" }, 1],
    ["malformed-reply", { name: "AI_NoObjectGeneratedError", text: '{"coat', finishReason: "length" }, 2],
    ["connection-lost", { name: "AI_RetryError", lastError: { statusCode: 200 } }, 4],
    ["never-answers", { name: "TimeoutError" }, 1],
  ] as const)("%s", async ([name, error, requests]) => {
    const { ai, clock } = faulted(name);
    await expect(clock.run(() => ai.generateText(job))).rejects.toMatchObject(error);
    expect(ai.requests).toHaveLength(requests);
  });

  test("a stream is still given at once", async () => {
    const { ai, clock } = faulted("connection-lost");
    const { text } = ai.streamText(job);
    await expect(clock.run(() => text)).rejects.toThrow("Failed to process successful response");
  });

  test("a scripted failure is not cut short, and its retry is", async () => {
    const { ai, clock, journal } = faulted("malformed-reply");
    journal.takeProblems();
    ai.reply([{ error: { status: 500 } }, { disconnect: true }, "😀😀😀"]);
    expect((await clock.run(() => ai.generateText(ask))).text).toBe("😀");
  });

  test("each is described", ({ ai }) => {
    expect(portOf(ai)!.traits.faults!({} as never).map(({ description }) => description)).toEqual([
      "the provider answered 429",
      "the provider refused the API key",
      "the reply was cut off at the token limit",
      "the connection dropped during the last reply",
      "the model never answered",
    ]);
  });
});

describe("runaway code", () => {
  test("an endless loop of steps is stopped by the size of its requests", async () => {
    const { ai, clock, journal } = createFakePorts({ limits: { calls: 4 } });
    ai.reply(callWeather);
    const message =
      "ai.generateText was refused: after 10 requests, the ai port has had too many messages, streams, vectors or failures. The code is probably in an endless loop; give its steps, turns or retries an end. If the work really is that large, raise `limits.calls`.";
    const loop = () =>
      ai.generateText({ ...ask, tools, stopWhen: () => false }).catch(() => new Promise(() => {}));
    await expect(clock.run(loop)).rejects.toThrow(message);
    await expect(ai.generateText(ask)).rejects.toThrow("was refused");
    expect(ai.requests).toHaveLength(10);
    expect(journal.takeProblems().filter(({ kind }) => kind === "limit")).toMatchObject([{ message }]);
  });

  test("so is an endless loop of streams, which weigh more", async () => {
    const { ai } = createFakePorts({ limits: { calls: 9 } });
    ai.reply("word ".repeat(12));
    await ai.streamText(ask).text;
    await ai.streamText(ask).text;
    await expect(ai.generateText(ask)).rejects.toThrow("after 2 requests");
  });

  test.for([{ error: { status: 500 } }, { disconnect: true }])(
    "so are endless retries of %j",
    async (reply) => {
      const { ai, clock } = createFakePorts({ limits: { calls: 9 } });
      ai.reply(reply);
      await expect(clock.run(() => ai.generateText({ ...ask, maxRetries: 9 }))).rejects.toThrow(
        "after 3 requests",
      );
    },
  );

  test("a call that outlives its test gets no more replies", async () => {
    const { ai } = createFakePorts();
    const { engine } = portOf(ai)!;
    ai.reply("ok");
    void ai.generateText(ask);
    engine.halt();
    await new Promise(setImmediate);
    await engine.time.turns.next();
    expect(ai.requests).toEqual([]);
  });
});
