import { inspect } from "node:util";
import type { RefinementCtx, ZodType } from "zod";
import { loadZod } from "../load.js";
import type { AiRequest } from "./request.js";

const FINISH_REASONS = ["stop", "length", "content-filter", "tool-calls", "error", "other"] as const;

/** A failure that the provider reports. */
export interface AiProviderError {
  /** From 400 to 599. The SDK retries 408, 409, 429 and 5xx. */
  readonly status: number;
  /** Such as `{ "retry-after": "30" }`. */
  readonly headers?: Readonly<Record<string, string>>;
  /** By default, the name of the status. */
  readonly message?: string;
}

/** What the model does with one request. `{}` is an empty reply. */
export interface AiReply {
  /** A stream gives it word by word, or in the chunks of a list. */
  readonly text?: string | readonly string[];
  /** Sent as JSON, for `output`. For JSON that is invalid or cut off, use `text`. */
  readonly object?: unknown;
  /** An `input` that is a string is sent as it is, so it can be invalid JSON. */
  readonly toolCalls?: readonly { readonly name: string; readonly input?: unknown; readonly id?: string }[];
  readonly reasoning?: string;
  /** By default `tool-calls` if there are any, and otherwise `stop`. */
  readonly finishReason?: (typeof FINISH_REASONS)[number];
  /** By default, a token for every four characters of text. */
  readonly usage?: {
    readonly inputTokens?: number;
    readonly outputTokens?: number;
    /** The sum of those two, which must be given with it. */
    readonly totalTokens?: number;
    /** The part of `inputTokens` that was read from a cache. */
    readonly cacheReadTokens?: number;
    /** The part of `outputTokens` that was reasoning. */
    readonly reasoningTokens?: number;
  };
  /** The request fails. Beside text, a stream gives the text first. */
  readonly error?: AiProviderError;
  /** The connection drops. Beside text, a stream gives the text first. */
  readonly disconnect?: boolean;
  /** Virtual milliseconds before the response begins. `Infinity` is a model that never answers. */
  readonly delayMs?: number;
  /** Virtual milliseconds before each chunk. `generateText` waits for them all. */
  readonly chunkDelayMs?: number;
}

/** Answers by request. It may wait on the clock. */
type Responder = (request: AiRequest) => string | AiReply | PromiseLike<string | AiReply>;

/** A single value answers every request. A list is used up in order, and goes first. */
export type AiScript = string | AiReply | Responder | readonly AiScript[];

/** A reply that has been checked and copied, with its `object` and each tool's `input` as JSON. */
export interface Reply extends Omit<AiReply, "object" | "toolCalls"> {
  readonly json?: string | undefined;
  readonly toolCalls?: readonly { readonly name: string; readonly input: string; readonly id?: string }[];
}

export type Answer = Reply | Responder;

function toJson(value: unknown, context: RefinementCtx): string {
  try {
    const json = JSON.stringify(value) as string | undefined;
    if (json !== undefined) return json;
    context.addIssue(`${inspect(value)} has no JSON`);
  } catch (error) {
    context.addIssue((error as Error).message);
  }
  return "";
}

function createSchema(): ZodType<Reply> {
  const { z } = loadZod();
  const fields = <Shape extends Record<string, ZodType>>(shape: Shape) =>
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === "unrecognized_keys"
          ? `there is no field "${issue.keys[0]}". The fields are ${Object.keys(shape).join(", ")}`
          : undefined,
    });
  const tokens = z.int().min(0).optional();
  const delay = z.custom<number>((ms) => typeof ms === "number" && ms >= 0, "expected milliseconds from 0");
  const isWithin = (part = 0, whole = Infinity): boolean => part <= whole;
  return fields({
    text: z.union([z.string(), z.array(z.string())], "expected a string, or a list of chunks").optional(),
    object: z.unknown().transform(toJson).optional(),
    toolCalls: z
      .array(
        fields({
          name: z.string().min(1),
          input: z
            .unknown()
            .default({})
            .transform((input, context) => (typeof input === "string" ? input : toJson(input, context))),
          id: z.string().min(1).optional(),
        }),
      )
      .optional(),
    reasoning: z.string().optional(),
    finishReason: z.enum(FINISH_REASONS).optional(),
    usage: fields({
      inputTokens: tokens,
      outputTokens: tokens,
      totalTokens: tokens,
      cacheReadTokens: tokens,
      reasoningTokens: tokens,
    })
      .refine(
        (usage) => isWithin(usage.cacheReadTokens, usage.inputTokens),
        "cacheReadTokens is over inputTokens",
      )
      .refine(
        (usage) => isWithin(usage.reasoningTokens, usage.outputTokens),
        "reasoningTokens is over outputTokens",
      )
      .refine(
        ({ inputTokens = NaN, outputTokens = NaN, totalTokens }) =>
          totalTokens === undefined || totalTokens === inputTokens + outputTokens,
        "totalTokens must be the sum of inputTokens and outputTokens, so give both",
      )
      .optional(),
    error: fields({
      status: z.int().min(400).max(599),
      headers: z.record(z.string(), z.string()).optional(),
      message: z.string().optional(),
    }).optional(),
    disconnect: z.boolean().optional(),
    delayMs: delay.optional(),
    chunkDelayMs: delay.optional(),
  })
    .refine(
      (reply) => reply.text === undefined || reply.object === undefined,
      "give text or object, not both",
    )
    .refine((reply) => !(reply.error && reply.disconnect), "give error or disconnect, not both")
    .transform(({ object, ...reply }) => ({ ...reply, json: object }));
}

let schema: ZodType<Reply> | undefined;

/** Checks one reply. `what` begins the error for a bad one. */
export function toReply(value: unknown, what: string): Reply {
  if (typeof value === "string") return { text: value };
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    const given = value instanceof Error ? String(value) : inspect(value, { depth: -1 });
    throw new TypeError(
      `${what} ${given}. A reply is a string, or an object such as { object }, { toolCalls } or { error: { status: 429 } }.`,
    );
  }
  const { data, error } = (schema ??= createSchema()).safeParse(value);
  if (data) return data;
  const faults = error!.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new TypeError(`${what} a bad reply: ${faults.join("; ")}.`);
}

/** Checks a whole script, so that a mistake fails at the line that gives it. */
export function toAnswers(script: AiScript): Answer | Answer[] {
  if (Array.isArray(script)) return Array.from(script as AiScript[], toAnswers).flat();
  return typeof script === "function" ? script : toReply(script, "ai.reply was given");
}
