import { expect, test } from "../../vitest/index.js";

const model = "openai/gpt-5";
test("smoke", async ({ ai, clock, journal }) => {
  ai.reply([{ error: { status: 429 } }, { error: { status: 429 } }, "ok", "Hello there"]);
  const { text } = await clock.run(() => ai.generateText({ model, prompt: "Hi" }));
  expect(text).toBe("ok");
  expect(clock.monotonic()).toBe(6000);
  expect(await ai.streamText({ model, prompt: "Hi" }).text).toBe("Hello there");
  expect(journal.timeline()).toBe(
    '+0ms  ai.generateText("Hi") → 429, 429, "ok" (took 6s)\n+6s   ai.streamText("Hi") → "Hello there"',
  );
});
