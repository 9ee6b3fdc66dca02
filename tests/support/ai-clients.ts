// Each vendor's client and each of the AI SDK's providers, behind one interface.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { createGateway, generateText, type LanguageModel, Output, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import { zodFunction, zodResponseFormat, zodResponsesFunction, zodTextFormat } from "openai/helpers/zod";
import { z } from "zod";

type Fetch = typeof fetch;

export interface Said {
  readonly text: string;
  readonly isCut: boolean;
  /** Input with its cached parts, the part read from a cache, output, and its reasoning. */
  readonly tokens: readonly (number | undefined)[];
}

export interface Client {
  /** Asks with `SYSTEM` and `PROMPT`. A stream adds its chunks of text to `chunks`. */
  ask(chunks: string[]): Promise<Said>;
  /** Asks for a `CITY`. */
  object(): Promise<unknown>;
  /** Offers the tool `weather`, runs it for as long as the model calls it, and gives the last text. */
  useTool(): Promise<string>;
}

export const SYSTEM = "Be brief";
export const PROMPT = "Weather?";
const CITY = z.object({ city: z.string() });
const model = "some-model";
const user = { role: "user" as const, content: PROMPT };
const weather = ({ city }: z.infer<typeof CITY>): string => `Rain in ${city}`;
const settings = (fetch: Fetch) => ({ apiKey: "sk-test", fetch, maxRetries: 0 });

function chat(fetch: Fetch, isStream: boolean): Client {
  const { completions } = new OpenAI(settings(fetch)).chat;
  const body = { model, messages: [{ role: "developer" as const, content: SYSTEM }, user] };
  const streamed = { ...body, stream_options: { include_usage: true } };
  return {
    async ask(chunks) {
      const { choices, usage } = await (isStream
        ? completions
            .stream(streamed)
            .on("content", (chunk) => void chunks.push(chunk))
            .finalChatCompletion()
        : completions.create(body));
      const tokens = [
        usage?.prompt_tokens,
        usage?.prompt_tokens_details?.cached_tokens,
        usage?.completion_tokens,
        usage?.completion_tokens_details?.reasoning_tokens,
      ];
      return {
        text: choices[0]!.message.content ?? "",
        isCut: choices[0]!.finish_reason === "length",
        tokens,
      };
    },
    async object() {
      const asked = { ...body, response_format: zodResponseFormat(CITY, "city") };
      const { choices } = await (isStream
        ? completions.stream(asked).finalChatCompletion()
        : completions.parse(asked));
      return choices[0]!.message.parsed;
    },
    async useTool() {
      const asked = {
        ...body,
        tools: [zodFunction({ name: "weather", parameters: CITY, function: weather })],
      };
      return (await (
        isStream ? completions.runTools({ ...asked, stream: true }) : completions.runTools(asked)
      ).finalContent())!;
    },
  };
}

function responses(fetch: Fetch, isStream: boolean): Client {
  const client = new OpenAI(settings(fetch)).responses;
  const send = (given: object, chunks: string[] = []) => {
    const body = { model, instructions: SYSTEM, input: PROMPT, ...given };
    return isStream
      ? client
          .stream(body)
          .on("response.output_text.delta", ({ delta }) => void chunks.push(delta))
          .finalResponse()
      : client.parse(body);
  };
  return {
    async ask(chunks) {
      const { output_text: text, status, usage } = await send({}, chunks);
      const tokens = [
        usage?.input_tokens,
        usage?.input_tokens_details.cached_tokens,
        usage?.output_tokens,
        usage?.output_tokens_details.reasoning_tokens,
      ];
      return { text, isCut: status === "incomplete", tokens };
    },
    object: async () => (await send({ text: { format: zodTextFormat(CITY, "city") } })).output_parsed,
    async useTool() {
      const tools = [zodResponsesFunction({ name: "weather", parameters: CITY })];
      const { id, output } = await send({ tools });
      const input = output
        .filter((item) => item.type === "function_call")
        .map(({ call_id, parsed_arguments }) => ({
          type: "function_call_output",
          call_id,
          output: weather(parsed_arguments),
        }));
      return (await send({ tools, input, previous_response_id: id })).output_text;
    },
  };
}

function anthropic(fetch: Fetch, isStream: boolean): Client {
  const { messages, beta } = new Anthropic(settings(fetch));
  const body = { model, max_tokens: 99, system: SYSTEM, messages: [user] };
  const textOf = (content: readonly { type: string; text?: string }[]): string =>
    content.map(({ text = "" }) => text).join("");
  return {
    async ask(chunks) {
      const { content, stop_reason, usage } = await (isStream
        ? messages
            .stream(body)
            .on("text", (chunk) => void chunks.push(chunk))
            .finalMessage()
        : messages.create(body));
      const read = usage.cache_read_input_tokens!;
      const tokens = [
        usage.input_tokens + read + usage.cache_creation_input_tokens!,
        read,
        usage.output_tokens,
        usage.output_tokens_details?.thinking_tokens,
      ];
      return { text: textOf(content), isCut: stop_reason === "max_tokens", tokens };
    },
    async object() {
      const asked = { ...body, output_config: { format: zodOutputFormat(CITY) } };
      return (await (isStream ? messages.stream(asked).finalMessage() : messages.parse(asked))).parsed_output;
    },
    async useTool() {
      const tools = [betaZodTool({ name: "weather", description: "", inputSchema: CITY, run: weather })];
      return textOf(
        (await beta.messages.toolRunner({ ...body, tools, stream: isStream }).runUntilDone()).content,
      );
    },
  };
}

const aiSdk =
  (create: (fetch: Fetch) => LanguageModel) =>
  (fetch: Fetch, isStream: boolean): Client => {
    async function send(given: object, chunks: string[] = []) {
      const options = {
        model: create(fetch),
        system: SYSTEM,
        prompt: PROMPT,
        maxOutputTokens: 99,
        maxRetries: 0,
        ...given,
      };
      if (!isStream) return generateText(options);
      const result = streamText({ ...options, onError() {} });
      for await (const part of result.fullStream) {
        if (part.type === "error") throw part.error;
        if (part.type === "text-delta" && part.text) chunks.push(part.text);
      }
      return result;
    }
    return {
      async ask(chunks) {
        const result = await send({}, chunks);
        const usage = await result.usage;
        const tokens = [
          usage.inputTokens,
          usage.inputTokenDetails.cacheReadTokens,
          usage.outputTokens,
          usage.outputTokenDetails.reasoningTokens,
        ];
        return { text: await result.text, isCut: (await result.finishReason) === "length", tokens };
      },
      object: async () => (await send({ output: Output.object({ schema: CITY }) })).output,
      useTool: async () =>
        (
          await send({
            tools: { weather: tool({ inputSchema: CITY, execute: weather }) },
            stopWhen: stepCountIs(5),
          })
        ).text,
    };
  };

export const CLIENTS: Record<string, (fetch: Fetch, isStream: boolean) => Client> = {
  "openai's Chat Completions": chat,
  "openai's Responses": responses,
  "@anthropic-ai/sdk": anthropic,
  "@ai-sdk/openai's Chat Completions": aiSdk((fetch) => createOpenAI(settings(fetch)).chat(model)),
  "@ai-sdk/openai's Responses": aiSdk((fetch) => createOpenAI(settings(fetch))(model)),
  "@ai-sdk/anthropic": aiSdk((fetch) => createAnthropic(settings(fetch))(model)),
  "the gateway": aiSdk((fetch) => createGateway(settings(fetch))(model)),
};
