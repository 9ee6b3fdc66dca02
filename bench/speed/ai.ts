import { APICallError, generateText } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { repeat, same, type Workloads } from "../workload.ts";

const ASK = { model: "openai/gpt-5", prompt: "Say hello" };
const TEXT = "Hello there";

/** A model that answers 429 so many times, and then with the text. */
function mockModel(failures: number): MockLanguageModelV4 {
  return new MockLanguageModelV4({
    async doGenerate() {
      if (failures-- > 0) {
        throw new APICallError({
          message: "Too Many Requests",
          url: "",
          requestBodyValues: {},
          statusCode: 429,
        });
      }
      return {
        content: [{ type: "text", text: TEXT }],
        finishReason: { unified: "stop", raw: "stop" },
        usage: {
          inputTokens: { total: 3, noCache: 3, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 3, text: 3, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}

export const workloads: Workloads = {
  async "text Stillport"(count) {
    const { ai } = (await import("stillport/fakes")).createFakePorts();
    ai.reply(TEXT);
    return repeat(count, async () => same((await ai.generateText(ASK)).text, TEXT));
  },
  "text ai/test"(count) {
    const ask = { ...ASK, model: mockModel(0) };
    return repeat(count, async () => same((await generateText(ask)).text, TEXT));
  },
  "retries Stillport": (count) =>
    repeat(count, async () => {
      const { ai, clock } = (await import("stillport/fakes")).createFakePorts();
      ai.reply([{ error: { status: 429 } }, { error: { status: 429 } }, TEXT]);
      same((await clock.run(() => ai.generateText(ASK))).text, TEXT);
      same(clock.monotonic(), 6000);
    }),
  "retries ai/test": (count) =>
    repeat(count, async () => same((await generateText({ ...ASK, model: mockModel(2) })).text, TEXT)),
};
