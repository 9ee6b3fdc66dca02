/** A completion in the AI SDK's own provider format, which is also what the gateway sends. */
import { chunksOf, type Completion, type Piece } from "./completion.js";
import { Chunk, type Delivery, type Events } from "./delivery.js";
import { disconnectError, errorDetails, statusError } from "./errors.js";
import type { Embedded, Generated, Streamed, StreamPart } from "./sdk.js";

type Source = Extract<StreamPart, { type: "source" }>;
type ToolCall = Extract<StreamPart, { type: "tool-call" }>;

const toolCallOf = ({ callId, toolName, text }: Piece): ToolCall => ({
  type: "tool-call",
  toolCallId: callId,
  toolName,
  input: text,
});

const sourcesOf = ({ reply, id }: Completion): Source[] =>
  reply.sources?.map((source, at) => ({
    type: "source",
    sourceType: "url",
    ...source,
    id: source.id ?? `src_${id}_${at}`,
  })) ?? [];

const metadataOf = ({ id, request }: Completion): { id: string; modelId: string; timestamp: Date } => ({
  id: `resp_${id}`,
  modelId: request.modelId,
  timestamp: new Date(request.time),
});

function endingOf({
  finishReason: unified,
  usage,
  reply,
}: Completion): Pick<Generated, "finishReason" | "usage" | "providerMetadata"> {
  const { input, cacheRead, cacheWrite, output, reasoning } = usage;
  const noCache = input - cacheRead - cacheWrite;
  return {
    finishReason: { unified, raw: reply.error ? undefined : unified.replace("-", "_") },
    usage: {
      inputTokens: { total: input, noCache, cacheRead, cacheWrite: reply.usage?.cacheWriteTokens },
      outputTokens: { total: output, text: output - reasoning, reasoning },
    },
    ...(reply.providerMetadata && { providerMetadata: structuredClone(reply.providerMetadata) as never }),
  };
}

export function generatedOf(completion: Completion): Generated {
  const said = completion.pieces.map((piece) =>
    piece.type === "tool-call" ? toolCallOf(piece) : { type: piece.type, text: piece.text },
  );
  return {
    content: [...said, ...sourcesOf(completion)],
    ...endingOf(completion),
    warnings: [],
    response: { headers: { "content-type": "application/json" }, ...metadataOf(completion) },
  };
}

export const embeddedOf = ({ vectors, usage }: Completion): Embedded => ({
  embeddings: vectors,
  usage: { tokens: usage.input },
  warnings: [],
});

const kindOf = ({ type }: Piece): "text" | "reasoning" | "tool-input" =>
  type === "tool-call" ? "tool-input" : type;
const idOf = (piece: Piece): string => piece.callId || `${piece.type}-0`;

function* endOf(piece: Piece): Iterable<StreamPart> {
  yield { type: `${kindOf(piece)}-end`, id: idOf(piece) };
  if (piece.type === "tool-call") yield toolCallOf(piece);
}

export function* partsOf(completion: Completion): Events<StreamPart> {
  yield { type: "stream-start", warnings: [] };
  yield { type: "response-metadata", ...metadataOf(completion) };
  for (const piece of completion.pieces) {
    const [kind, id] = [kindOf(piece), idOf(piece)];
    yield kind === "tool-input"
      ? { type: "tool-input-start", id, toolName: piece.toolName }
      : { type: `${kind}-start`, id };
    for (const delta of chunksOf(piece)) yield new Chunk<StreamPart>({ type: `${kind}-delta`, id, delta });
    yield* endOf(piece);
  }
  yield* sourcesOf(completion);
  yield { type: "finish", ...endingOf(completion) };
}

export function* failurePartsOf(completion: Completion, error: object): Iterable<StreamPart> {
  yield { type: "error", error };
  yield* endOf(completion.pieces.at(-1)!);
  yield { type: "finish", ...endingOf(completion) };
}

/** Answers as a provider's model does, with no wire between. */
export async function deliverToSdk(delivery: Delivery): Promise<Generated | Streamed | Embedded> {
  const { completion } = delivery;
  const { request, reply } = completion;
  // What an error tells of its request. Errors get printed, so the headers stay out.
  const body = { model: request.modelId, messages: request.messages };
  await delivery.begun();
  if (delivery.isStream) {
    const stream = delivery.stream<StreamPart, StreamPart>({
      events: partsOf(completion),
      failure: () => failurePartsOf(completion, errorDetails(reply.error!)),
      dropped: () => disconnectError(true, body),
      encode: (part) => part,
    });
    return { stream, response: { headers: { "content-type": "text/event-stream" } } };
  }
  if (reply.error) throw statusError(reply.error, body);
  if (reply.disconnect) throw disconnectError(delivery.hasContent, body);
  return request.values ? embeddedOf(completion) : generatedOf(completion);
}
