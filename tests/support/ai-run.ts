// Prints a hash of all that concurrent calls with tools, steps and retries give.
import { createHash } from "node:crypto";
import { stepCountIs, tool } from "ai";
import { z } from "zod";
import { createFakePorts } from "../../src/fakes/index.js";

const { ai, clock, journal } = createFakePorts();
const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => clock.sleep(250).then(() => `Rain in ${city}`),
});
const options = { model: "openai/gpt-5", prompt: "Weather?", tools: { weather }, stopWhen: stepCountIs(5) };

ai.reply([{ error: { status: 429 } }, { error: { status: 503 } }]);
ai.reply(({ messages }) =>
  messages.length < 5 ? { toolCalls: [{ name: "weather", input: { city: "Oslo" } }] } : "Take a coat",
);

async function streamed(): Promise<unknown[]> {
  const result = ai.streamText(options);
  const parts: string[] = [];
  for await (const part of result.fullStream) parts.push(JSON.stringify(part));
  return [parts, await result.steps];
}

const results = await clock.run(() =>
  Promise.all([ai.generateText(options), streamed(), ai.generateText(options)]),
);
journal.verify();
const all = JSON.stringify([results, results[0].steps, ai.requests, journal.timeline()]);
console.log(createHash("sha256").update(all).digest("hex"));
