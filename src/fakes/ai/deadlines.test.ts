import { stepCountIs, type ToolSet } from "ai";
import { z } from "zod";
import { describe, expect, test } from "../../vitest/index.js";

const ask = { model: "m", prompt: "Hi" };
const TOTAL = { name: "TimeoutError", message: "The operation was aborted due to timeout" };
const inputSchema = z.object({});
const calling = (...names: string[]) => ({ toolCalls: names.map((name) => ({ name })) });

describe("generateText", () => {
  test.for([30_000, { totalMs: 30_000 }])(
    "is pending until its timeout of %j",
    async (timeout, { ai, clock }) => {
      ai.reply({ delayMs: Infinity });
      const failure = ai.generateText({ ...ask, timeout }).catch((error: unknown) => error);
      await clock.advance(29_999);
      expect(clock.pending[0]).toEqual({ source: "ai's timeout", ms: 30_000, dueIn: 1 });
      await clock.advance(1);
      expect([await failure, clock.pending]).toMatchObject([TOTAL, []]);
    },
  );

  test("that answers in time needs no clock, and leaves no timer", async ({ ai, clock }) => {
    ai.reply("ok");
    await ai.generateText({ ...ask, timeout: { totalMs: 0, stepMs: 0 } });
    expect(clock.pending).toEqual([]);
  });

  test("gives each step its own stepMs", async ({ ai, clock }) => {
    ai.reply([{ ...calling("a"), delayMs: 900 }, { delayMs: 1100 }]);
    const tools = { a: { inputSchema, execute: () => "done" } };
    const call = clock.run(() =>
      ai.generateText({ ...ask, tools, stopWhen: stepCountIs(2), timeout: { stepMs: 1000.5 } }),
    );
    await expect(call).rejects.toMatchObject({
      name: "TimeoutError",
      message: "Step timeout of 1000.5ms exceeded",
    });
    expect(clock.monotonic()).toBe(1900);
  });

  test.for([2000, { stepMs: 2000 }])(
    "counts the journal's delay against %j",
    async (timeout, { ai, clock, journal }) => {
      ai.reply({ delayMs: 1000 });
      journal.on(ai.generateText).delays(5000, { times: 1 }).delays(1500);
      await expect(clock.run(() => ai.generateText({ ...ask, timeout }))).rejects.toMatchObject({
        name: "TimeoutError",
      });
      await expect(clock.run(() => ai.generateText({ ...ask, timeout }))).rejects.toMatchObject({
        name: "TimeoutError",
      });
      expect([clock.monotonic(), ai.requests.length, clock.pending]).toEqual([4000, 1, []]);
    },
  );

  test.for([undefined, 9000])(
    "that is held ends when its signal aborts (timeout: %s)",
    async (timeout, { ai, clock, journal }) => {
      journal.on(ai.generateText).holds();
      const call = clock.run(() => ai.generateText({ ...ask, timeout, abortSignal: clock.timeout(10) }));
      await expect(call).rejects.toMatchObject(TOTAL);
      expect([clock.monotonic(), clock.pending]).toEqual([10, []]);
    },
  );

  test("warns about chunk timeouts as the SDK does", async ({ ai }) => {
    const warned: unknown[] = [];
    ai.reply("ok");
    await ai.generateText({
      ...ask,
      timeout: { chunkMs: 1, firstChunkMs: 1 },
      onWarning: ({ warnings }) => warned.push(...warnings),
    });
    expect(warned).toMatchObject([{ feature: "timeout.firstChunkMs" }, { feature: "timeout.chunkMs" }]);
  });

  test("rejects a timeout that Node refuses, also when a real timer has just been made", async ({ ai }) => {
    // oxlint-disable-next-line stillport/no-real-sleep -- The engine then asks for the call's signal before its effect.
    clearTimeout(setTimeout(() => {}, 1));
    await expect(ai.generateText({ ...ask, timeout: -1 })).rejects.toMatchObject({
      code: "ERR_OUT_OF_RANGE",
    });
  });
});

describe("a tool's timeout", () => {
  test("aborts its signal, by name or for all tools", async ({ ai, clock }) => {
    const stall: ToolSet[string] = {
      inputSchema,
      execute: (_input, { abortSignal }) =>
        clock.sleep(9999, { signal: abortSignal }).catch(() => [clock.monotonic(), abortSignal!.reason.name]),
    };
    ai.reply(calling("a", "b", "c"));
    const tools = { a: stall, b: stall, c: { inputSchema } };
    const result = await clock.run(() =>
      ai.generateText({ ...ask, tools, timeout: { toolMs: 50, tools: { bMs: 20 } } }),
    );
    expect(result.toolResults.map(({ output }) => output)).toEqual([
      [50, "TimeoutError"],
      [20, "TimeoutError"],
    ]);
  });

  test("leaves no timer, however the tool ends", async ({ ai, clock }) => {
    const tools: ToolSet = {
      gives: { inputSchema, execute: () => "given" },
      throws: { inputSchema, execute: () => JSON.parse("{") },
      yields: {
        inputSchema,
        execute: async function* () {
          yield* ["first", "last"];
        },
      },
    };
    ai.reply(calling("gives", "throws", "yields"));
    const { content } = await ai.generateText({ ...ask, tools, timeout: { toolMs: 50 } });
    expect(content.slice(3)).toMatchObject([
      { output: "given" },
      { error: { name: "SyntaxError" } },
      { output: "last" },
    ]);
    expect(clock.pending).toEqual([]);
  });

  test.for([{ totalMs: 30 }, { totalMs: 30, toolMs: 50 }])(
    "does not hide the call's: %j",
    async (timeout, { ai, clock }) => {
      const tools: ToolSet = {
        a: { inputSchema, execute: (_input, { abortSignal }) => clock.sleep(9999, { signal: abortSignal }) },
      };
      ai.reply(calling("a"));
      await clock.run(() => ai.generateText({ ...ask, tools, timeout }));
      expect(clock.monotonic()).toBe(30);
    },
  );
});

describe("streamText", () => {
  test.for([
    [{ totalMs: 250 }, 250, TOTAL.message],
    [{ stepMs: 250 }, 250, "Step timeout of 250ms exceeded"],
    [{ firstChunkMs: 50 }, 80, "First chunk timeout of 50ms exceeded"],
    [{ chunkMs: 50 }, 180, "Chunk timeout of 50ms exceeded"],
  ] as const)("is aborted by %j at %i ms", async ([timeout, ms, message], { ai, clock }) => {
    ai.reply({ text: "a b c", delayMs: 30, chunkDelayMs: 100 });
    await expect(clock.run(() => ai.streamText({ ...ask, timeout }).text)).rejects.toThrow(message);
    expect([clock.monotonic(), clock.pending]).toEqual([ms, []]);
  });

  test("times only the model's chunks, and leaves no timer", async ({ ai, clock }) => {
    ai.reply([calling("slow"), { text: "a b c", chunkDelayMs: 100 }]);
    const tools = { slow: { inputSchema, execute: () => clock.sleep(500) } };
    const timeout = { totalMs: 9000, stepMs: 600, firstChunkMs: 150, chunkMs: 150 };
    expect(
      await clock.run(() => ai.streamText({ ...ask, tools, timeout, stopWhen: stepCountIs(2) }).text),
    ).toBe("a b c");
    expect(clock.pending).toEqual([]);
  });

  test("leaves no timer when it fails, throws or is already aborted", async ({ ai, clock }) => {
    ai.reply({ error: { status: 400 } });
    await ai.streamText({ ...ask, timeout: 50, onError: () => {} }).consumeStream();
    expect(() => ai.streamText({ ...ask, timeout: 50, maxRetries: -1 })).toThrow("maxRetries must be >= 0");
    await ai.streamText({ ...ask, timeout: 50, abortSignal: AbortSignal.abort() }).consumeStream();
    expect(clock.pending).toEqual([]);
  });
});

test("a caller's abort takes the timeout off the clock at once", async ({ ai, clock, journal }) => {
  const stop = new AbortController();
  const held = journal.on(ai.generateText).holds();
  const call = ai.generateText({ ...ask, timeout: 30_000, abortSignal: stop.signal }).catch(String);
  await held.arrived;
  stop.abort("enough");
  expect([clock.pending, await call]).toEqual([[], "enough"]);
});

test("a timeout of 0 is due after 1 ms, as Node's is", async ({ ai, clock }) => {
  ai.reply({ delayMs: Infinity });
  await expect(clock.run(() => ai.generateText({ ...ask, timeout: 0 }))).rejects.toMatchObject(TOTAL);
  expect(clock.monotonic()).toBe(1);
});
