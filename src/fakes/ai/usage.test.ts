import { expect, test } from "../../vitest/index.js";

test("usage may have the SDK's totalTokens", async ({ ai }) => {
  const usage = { inputTokens: 3, outputTokens: 4, totalTokens: 7 };
  ai.reply({ text: "a", usage });
  expect((await ai.generateText({ model: "a/b", prompt: "p" })).usage).toMatchObject(usage);
});

test.for([
  { inputTokens: 3, outputTokens: 4, totalTokens: 8 },
  { inputTokens: 3, totalTokens: 3 },
  { totalTokens: 0 },
])("usage of %o is refused", (usage, { ai }) => {
  expect(() => ai.reply({ usage })).toThrow(
    "totalTokens must be the sum of inputTokens and outputTokens, so give both",
  );
});
