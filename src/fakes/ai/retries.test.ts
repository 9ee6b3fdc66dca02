import { type APICallError, generateText, stepCountIs, wrapLanguageModel } from "ai";
import { z } from "zod";
import { describe, expect, test } from "../../vitest/index.js";
import { aiErrors, type FakeAi } from "../index.js";

const START = Date.UTC(2030, 0, 1);
const ask = { model: "m", prompt: "Hi" };
const busy = (headers: Record<string, string> = {}) => ({ error: { status: 429, headers } });
const times = ({ requests }: FakeAi) => requests.map(({ time }) => time - START);

test("429, 429, then success is three requests and 6 virtual seconds", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429 } }, { error: { status: 429 } }, "ok"]);
  expect((await clock.run(() => ai.generateText(ask))).text).toBe("ok");
  expect([times(ai), clock.monotonic(), clock.pending]).toEqual([[0, 2000, 6000], 6000, []]);
});

test("one advance carries a stream through its retries", async ({ ai, clock }) => {
  ai.reply([busy(), { disconnect: true }, "ok"]);
  const { text } = ai.streamText(ask);
  await clock.advance(5999);
  expect(clock.pending).toEqual([{ source: "ai's retry", ms: 4000, dueIn: 1 }]);
  await clock.advance(1);
  expect([await text, times(ai)]).toEqual(["ok", [0, 2000, 6000]]);
});

test.for<[Record<string, string>, number]>([
  [{ "Retry-After": "30" }, 30_000],
  [{ "retry-after": "60" }, 2000],
  [{ "retry-after": "-1" }, 2000],
  [{ "retry-after": "soon" }, 2000],
  [{ "retry-after": "Tue, 01 Jan 2030 00:00:09 GMT" }, 9000],
  [{ "retry-after-ms": "150.5", "retry-after": "30" }, 150],
])("after %j a retry waits %i ms", async ([headers, ms], { ai, clock }) => {
  ai.reply([busy(headers), "ok"]);
  await clock.run(() => ai.generateText(ask));
  expect(times(ai)).toEqual([0, ms]);
});

test("a wait of over a minute is honoured once the backoff is longer still", async ({ ai, clock }) => {
  ai.reply([
    ...Array.from({ length: 5 }, () => busy({ "retry-after": "0" })),
    busy({ "retry-after": "63" }),
    "ok",
  ]);
  await clock.run(() => ai.generateText({ ...ask, maxRetries: 6 }));
  expect(times(ai)).toEqual([0, 0, 0, 0, 0, 0, 63_000]);
});

test("a retry after 0 ms needs no clock", async ({ ai }) => {
  ai.reply([busy({ "retry-after": "0" }), "ok"]);
  expect((await ai.generateText(ask)).text).toBe("ok");
});

test("the last failure is followed by no wait", async ({ ai, clock }) => {
  ai.reply([busy(), { error: { status: 400 } }]);
  await expect(clock.run(() => ai.generateText(ask))).rejects.toMatchObject({ reason: "errorNotRetryable" });
  expect([clock.monotonic(), clock.pending]).toEqual([2000, []]);
});

test("each step has its own backoff, and a tool runs once", async ({ ai, clock }) => {
  let runs = 0;
  const tools = { count: { inputSchema: z.object({}), execute: () => ++runs } };
  ai.reply([busy(), { toolCalls: [{ name: "count" }] }, busy(), "ok"]);
  await clock.run(() => ai.generateText({ ...ask, tools, stopWhen: stepCountIs(2) }));
  expect([times(ai), runs]).toEqual([[0, 2000, 2000, 4000], 1]);
});

test("concurrent calls wait side by side", async ({ ai, clock }) => {
  ai.reply(({ time }) => (time < START + 5000 ? busy() : "ok"));
  await clock.run(() =>
    Promise.all([
      ai.generateText(ask),
      ai.streamText(ask).text,
      clock.sleep(500).then(() => ai.generateText(ask)),
    ]),
  );
  expect(times(ai)).toEqual([0, 0, 500, 2000, 2000, 2500, 6000, 6000, 6500]);
});

test("an abort during the wait is the SDK's own error, and leaves no timer", async ({ ai, clock }) => {
  ai.reply(busy());
  const call = clock.run(() => ai.generateText({ ...ask, timeout: 3000 }));
  await expect(call).rejects.toMatchObject({ name: "AbortError", message: "Delay was aborted" });
  expect([times(ai), clock.monotonic(), clock.pending]).toEqual([[0, 2000], 3000, []]);
});

test("streamRetries waits on the clock", async ({ ai, clock }) => {
  const broken = { text: "Half", error: { status: 500 } };
  ai.reply([broken, broken, busy(), "Whole"]);
  const result = ai.streamText({ ...ask, streamRetries: 2, onError: () => {} });
  expect([await clock.run(() => result.text), times(ai)]).toEqual(["Whole", [0, 2000, 6000, 8000]]);
  expect((await result.response).headers).toEqual({ "content-type": "text/event-stream" });
});

describe("through ai.model", () => {
  test("concurrent calls are told apart, and a retry is journaled when it is due", async ({
    ai,
    clock,
    journal,
  }) => {
    ai.reply([busy({ "retry-after": "9" }), busy(), busy(), "ok", "ok"]);
    await clock.run(() => Promise.all(["a", "b"].map((prompt) => generateText({ model: ai.model, prompt }))));
    expect(ai.requests.map(({ prompt }) => prompt).join("")).toBe("abbba");
    expect(journal.calls.map(({ startedAt }) => startedAt - START)).toEqual([0, 0, 2000, 6000, 9000]);
  });

  test("the caller's own retry sees the true headers, and is not delayed", async ({ ai, clock }) => {
    const call = () => generateText({ ...ask, model: ai.model, maxRetries: 0 });
    ai.reply([busy({ "retry-after": "9" }), "ok"]);
    const { responseHeaders } = (await call().catch((error: unknown) => error)) as APICallError;
    expect(responseHeaders).toEqual({ "content-type": "application/json", "retry-after": "9" });
    expect([(await call()).text, clock.pending]).toEqual(["ok", []]);
  });

  test("a failure from the journal is retried on the clock too", async ({ ai, clock, journal }) => {
    journal.on(ai.model.doGenerate).rejects(aiErrors.rateLimited(), { times: 2 });
    ai.reply("ok");
    await clock.run(() => generateText({ ...ask, model: ai.model }));
    expect(times(ai)).toEqual([6000]);
  });

  test("middleware that reads a failure's headers sees the true ones", async ({ ai, clock }) => {
    const seen: unknown[] = [];
    const log = (error: APICallError) => (
      seen.push(error.isRetryable, error.responseHeaders),
      Promise.reject(error)
    );
    const model = wrapLanguageModel({
      model: ai.model,
      middleware: { wrapGenerate: async ({ doGenerate }) => doGenerate().then(undefined, log) },
    });
    ai.reply([busy({ "retry-after": "9" }), "ok"]);
    await clock.run(() => generateText({ ...ask, model }));
    expect([seen, times(ai)]).toMatchObject([
      [true, { "retry-after": "9" }],
      [0, 9000],
    ]);
  });
});

test("the platform's timer and date are its own again while a retry waits", async ({ ai, clock }) => {
  const before = [setTimeout, Date.now];
  ai.reply([busy(), "ok"]);
  const call = ai.generateText(ask);
  await clock.advance(1);
  expect([setTimeout, Date.now]).toEqual(before);
  await clock.run(() => call);
});

test("a caller that reads a failure and then starts a timer keeps its real timer", async ({ ai, clock }) => {
  ai.reply(busy());
  const error = (await ai
    .generateText({ ...ask, model: ai.model, maxRetries: 0 })
    .catch((thrown) => thrown)) as APICallError;
  expect([error.isRetryable, error.responseHeaders]).toEqual([true, { "content-type": "application/json" }]);
  // oxlint-disable-next-line stillport/no-real-sleep -- It is cleared at once.
  const timer = setTimeout(() => {}, 5000);
  expect(clock.pending).toEqual([]);
  clearTimeout(timer);
});
