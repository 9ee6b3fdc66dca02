import {
  type Call,
  clip,
  type Engine,
  type Entry,
  type Fault,
  Port,
  type PortTraits,
} from "../../engine/index.js";
import { replyText } from "./completion.js";
import { Deadlines, type Timeouts } from "./deadlines.js";
import { refusal } from "./guard.js";
import type { Reply } from "./reply.js";
import { type AiMessage, type AiRequest, textOf } from "./request.js";

/** Gives the reply to a request in place of the script, which it may consult. */
type ReplyOverride = (scripted: () => Reply | Promise<Reply>, request: AiRequest) => Reply | Promise<Reply>;

/** What passes between the SDK and the provider during one call in the journal. */
export interface Exchange {
  readonly replies: Reply[];
  /** The prompt of its first request. */
  prompt?: string;
  readonly deadlines: Deadlines | undefined;
  fault: ReplyOverride | undefined;
}

interface Options {
  readonly prompt?: string | readonly AiMessage[];
  readonly messages?: readonly AiMessage[];
  readonly value?: string;
  readonly values?: readonly string[];
  readonly abortSignal?: AbortSignal;
  readonly timeout?: number | Timeouts;
}

const optionsOf = (call: Call): Options => call.args[0] ?? {};
const isFetch = (call: Call): boolean => call.method === "fetch";
const isEmbedding = (call: Call): boolean => call.method === "embed" || call.method === "embedMany";
const signalOf = (call: Call): AbortSignal | undefined =>
  isFetch(call) ? ((call.args[1] as RequestInit).signal ?? undefined) : optionsOf(call).abortSignal;
const aiPortOf = (call: Call): AiPort => (call as Entry).owner.port as AiPort;

/** A call's exchange. The first to ask for it, a gate or the effect, starts the call's timeouts. */
export function exchangeOf(call: Call): Exchange {
  const { exchanges, engine } = aiPortOf(call);
  let exchange = exchanges.get(call);
  if (!exchange) {
    const { timeout, abortSignal } = optionsOf(call);
    const deadlines =
      timeout == null || isEmbedding(call) ? undefined : new Deadlines(engine.time, timeout, abortSignal);
    exchanges.set(call, (exchange = { replies: [], deadlines, fault: undefined }));
  }
  return exchange;
}

/** A fault of the provider, so the caller sees whatever the SDK makes of it. */
function fault(name: string, description: string, createOverride: () => ReplyOverride): Fault {
  return {
    name,
    description,
    strike(proceed, call) {
      exchangeOf(call).fault = createOverride();
      return proceed();
    },
  };
}

/** Lets the tools run, and then cuts the final reply in half, on each attempt. */
function cutShort(ending: Reply): ReplyOverride {
  let cut: Reply | undefined;
  return async (scripted, request) => {
    if (cut) return cut;
    const reply = await scripted();
    if (reply.toolCalls?.length || reply.error || reply.disconnect) return reply;
    const characters = Array.from(replyText(reply, request));
    return (cut = {
      ...reply,
      ...ending,
      json: undefined,
      text: characters.slice(0, characters.length / 2).join(""),
    });
  };
}

const MALFORMED = fault("malformed-reply", "the reply was cut off at the token limit", () =>
  cutShort({ finishReason: "length" }),
);

const FAULTS = [
  fault("rate-limit", "the provider answered 429", () => () => ({ error: { status: 429 } })),
  fault("unauthorized", "the provider refused the API key", () => () => ({ error: { status: 401 } })),
  MALFORMED,
  fault("connection-lost", "the connection dropped during the last reply", () =>
    cutShort({ disconnect: true }),
  ),
  { ...fault("never-answers", "the model never answered", () => () => ({ delayMs: Infinity })), hangs: true },
];

const EMBEDDING_FAULTS = FAULTS.filter((each) => each !== MALFORMED);

const quote = (text: string, call: Call): string =>
  JSON.stringify(clip(text, 60, aiPortOf(call).engine.redactor));

/** How the provider answers a request for embeddings that does not fail. */
export const VECTORS: Reply = {};

function showReply(reply: Reply, call: Call): string {
  const { error, disconnect, toolCalls, json, text = "", delayMs } = reply;
  if (reply === VECTORS) return "vectors";
  if (delayMs === Infinity) return "no answer";
  const said = json ?? quote(typeof text === "string" ? text : text.join(""), call);
  const calls = toolCalls?.map(({ name }) => `${name}()`) ?? [];
  const words = [said, ...calls, error?.status, disconnect && "disconnected"].filter(Boolean);
  return (words.length > 1 && said === '""' ? words.slice(1) : words).join(" + ");
}

const TRAITS: PortTraits = {
  keepsArguments: true,
  retriesWithin: true,
  timeoutHint: "{ abortSignal: clock.timeout(ms) }",
  callLimit: 20_000,
  signal: (call) => exchangeOf(call).deadlines?.signal ?? signalOf(call),
  // Not `isRemote`: `streamText` answers at once, so going unanswered has to happen in the provider.
  faults: (call) => (isEmbedding(call) ? EMBEDDING_FAULTS : FAULTS),
  showArgs(call) {
    if (isFetch(call)) return quote(aiPortOf(call).exchanges.get(call)?.prompt ?? String(call.args[0]), call);
    const { values, value = values?.join?.("\n"), messages, prompt = messages ?? value } = optionsOf(call);
    const content = Array.isArray(prompt)
      ? (prompt as AiMessage[]).findLast((message) => message?.role === "user")?.content
      : prompt;
    return typeof content === "string" || Array.isArray(content) ? quote(textOf(content), call) : "…";
  },
  showValue: (_value, call) =>
    aiPortOf(call)
      .exchanges.get(call)
      ?.replies.map((reply) => showReply(reply, call))
      .join(", ") ?? "",
};

/** The `ai` port, as the engine sees it. */
export class AiPort extends Port {
  readonly exchanges: Map<Call, Exchange> = new Map();
  /** The SDK has been given `ai.model` outside the port, where the fake sees no other model that it is led to. */
  hasLentModel = false;

  constructor(engine: Engine) {
    const traits = { ...TRAITS, refusal: (url: URL, agent: string) => refusal(this, url, agent) };
    super(engine, "ai", traits);
  }
}
