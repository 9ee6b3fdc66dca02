import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import type { FakeAi } from "stillport/fakes";
import { kilobytes } from "../features/feature.ts";
import { list, same } from "../workload.ts";
import { type Job, job, type Jobs, lengthOf, times } from "./job.ts";

const model = "openai/gpt-5";
const said = (id: number): { role: "user"; content: string } => ({ role: "user", content: `Line ${id}` });
const ASK = { model, messages: [said(0)] };
const openai = ({ fetch }: FakeAi): OpenAI => new OpenAI({ apiKey: "k", fetch });

/** `read` gives the length of the text that it got. */
const streamed = (read: (ai: FakeAi) => Promise<number>): Job =>
  job(2e4, async ({ ai }, n) => {
    ai.reply({ text: list(n, () => "word ") });
    same(await read(ai), n * 5);
  });

export const workloads: Jobs = {
  "ai.fetch: N chat completions": job(1e4, ({ ai }, n) => {
    const { chat } = openai(ai);
    ai.reply("Yes");
    return times(n, async () =>
      same((await chat.completions.create(ASK)).choices[0]!.message.content, "Yes"),
    );
  }),
  "ai.fetch: a chat of N messages": job(1e5, async ({ ai }, n) => {
    ai.reply("Yes");
    await openai(ai).chat.completions.create({ model, messages: list(n, said) });
    same(ai.requests[0]!.messages.length, n);
  }),
  "ai.fetch: a response of N kB": job(1e4, async ({ ai }, n) => {
    ai.reply(kilobytes(n));
    same((await openai(ai).responses.create({ model, input: "Hi" })).output_text.length, n * 1000);
  }),
  "ai.fetch: N chunks of a chat": streamed(async (ai) =>
    lengthOf(
      await openai(ai).chat.completions.create({ ...ASK, stream: true }),
      ({ choices }) => choices[0]?.delta.content,
    ),
  ),
  "ai.fetch: N chunks of a response": streamed(async (ai) =>
    lengthOf(
      await openai(ai).responses.create({ model, input: "Hi", stream: true }),
      (event) => event.type === "response.output_text.delta" && event.delta,
    ),
  ),
  "ai.fetch: N chunks of Anthropic's": streamed(async ({ fetch }) =>
    lengthOf(
      await new Anthropic({ apiKey: "k", fetch }).messages.create({ ...ASK, max_tokens: 9, stream: true }),
      (event) => event.type === "content_block_delta" && "text" in event.delta && event.delta.text,
    ),
  ),
  "ai.streamText: N chunks through the gateway": streamed((ai) => lengthOf(ai.streamText(ASK).textStream)),
  "ai.fetch: embeddings of N texts": job(2000, async ({ ai }, n) =>
    same((await openai(ai).embeddings.create({ model, input: list(n, String) })).data.length, n),
  ),
  "ai.embedMany: N texts": job(2000, async ({ ai }, n) =>
    same((await ai.embedMany({ model, values: list(n, String) })).embeddings.length, n),
  ),
  "ai.embed: each of a table of N": job(1e4, ({ ai }, n) => {
    ai.embeddings(Object.fromEntries(list(n, (id) => [`Text ${id}`, [id, 1]])));
    return times(n, async (id) => same((await ai.embed({ model, value: `Text ${id}` })).embedding[0], id));
  }),
};
