import type {
  Response,
  ResponseCreateParams,
  ResponseErrorEvent,
  ResponseFunctionToolCall,
  ResponseOutputMessage,
  ResponseOutputText,
  ResponseReasoningItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { chunksOf, type Completion, type Piece } from "../completion.js";
import { Chunk, type Events } from "../delivery.js";
import { type Format, namedLines } from "./format.js";
import { errorObjectOf, OPENAI } from "./openai.js";

type Item = ResponseOutputMessage | ResponseReasoningItem | ResponseFunctionToolCall;
/** The vendor's client adds `output_text` itself. */
type Whole = Omit<Response, "output_text">;
/** An event before it is numbered. */
type Unnumbered<Each> = Each extends { response: Response }
  ? Omit<Each, "sequence_number" | "response"> & { response: Whole }
  : Omit<Each, "sequence_number">;
/** The vendor's types have an error's fields in the event. Its server also nests them, and its client throws for that. */
type Event = Unnumbered<ResponseStreamEvent | (ResponseErrorEvent & { error: object })>;

const INCOMPLETE: Partial<Record<Completion["finishReason"], Response.IncompleteDetails>> = {
  length: { reason: "max_output_tokens" },
  "content-filter": { reason: "content_filter" },
};
const PREFIXES = { text: "msg", reasoning: "rs", "tool-call": "fc" };

const itemId = ({ id }: Completion, { type }: Piece, at: number): string => `${PREFIXES[type]}_${id}_${at}`;

function textOf({ reply }: Completion, text: string): ResponseOutputText {
  const annotations = (reply.sources ?? []).map(({ url, title = url }) => ({
    type: "url_citation" as const,
    url,
    title,
    start_index: 0,
    end_index: text.length,
  }));
  return { type: "output_text", text, annotations, logprobs: [] };
}

/** A piece as an item, whole or as it is before its first chunk. */
function itemOf(completion: Completion, piece: Piece, at: number, isWhole: boolean): Item {
  const { type, text } = piece;
  const id = itemId(completion, piece, at);
  const isCut = INCOMPLETE[completion.finishReason] && piece === completion.pieces.at(-1);
  const status = isWhole ? (isCut ? "incomplete" : "completed") : "in_progress";
  if (type === "reasoning") return { id, type, summary: isWhole ? [{ type: "summary_text", text }] : [] };
  if (type === "text")
    return {
      id,
      type: "message",
      role: "assistant",
      status,
      content: isWhole ? [textOf(completion, text)] : [],
    };
  return {
    id,
    type: "function_call",
    status,
    call_id: piece.callId,
    name: piece.toolName,
    arguments: isWhole ? text : "",
  };
}

function* eventsOfPiece(completion: Completion, piece: Piece, output_index: number): Events<Event> {
  const { text } = piece;
  const inItem = { item_id: itemId(completion, piece, output_index), output_index };
  const chunks = (event: (delta: string) => Event): Chunk<Event>[] =>
    chunksOf(piece).map((delta) => new Chunk(event(delta)));
  yield {
    type: "response.output_item.added",
    output_index,
    item: itemOf(completion, piece, output_index, false),
  };
  if (piece.type === "reasoning") {
    const at = { ...inItem, summary_index: 0 };
    yield { type: "response.reasoning_summary_part.added", ...at, part: { type: "summary_text", text: "" } };
    yield* chunks((delta) => ({ type: "response.reasoning_summary_text.delta", ...at, delta }));
    yield { type: "response.reasoning_summary_text.done", ...at, text };
    yield { type: "response.reasoning_summary_part.done", ...at, part: { type: "summary_text", text } };
  } else if (piece.type === "text") {
    const at = { ...inItem, content_index: 0 };
    const part = textOf(completion, text);
    yield { type: "response.content_part.added", ...at, part: { ...part, text: "", annotations: [] } };
    yield* chunks((delta) => ({ type: "response.output_text.delta", ...at, delta, logprobs: [] }));
    for (const [annotation_index, annotation] of part.annotations.entries())
      yield { type: "response.output_text.annotation.added", ...at, annotation_index, annotation };
    yield { type: "response.output_text.done", ...at, text, logprobs: [] };
    yield { type: "response.content_part.done", ...at, part };
  } else {
    yield* chunks((delta) => ({ type: "response.function_call_arguments.delta", ...inItem, delta }));
    yield { type: "response.function_call_arguments.done", ...inItem, name: piece.toolName, arguments: text };
  }
  yield {
    type: "response.output_item.done",
    output_index,
    item: itemOf(completion, piece, output_index, true),
  };
}

/** `store` is given each response's id and output. */
export function createResponsesFormat(
  body: ResponseCreateParams,
  store: (id: string, output: Item[]) => void,
): Format<Event> {
  const begun = ({ id, created, request }: Completion): Whole => ({
    id: `resp_${id}`,
    object: "response",
    created_at: created,
    status: "in_progress",
    model: request.modelId,
    output: [],
    error: null,
    incomplete_details: null,
    instructions: body.instructions ?? null,
    max_output_tokens: body.max_output_tokens ?? null,
    metadata: body.metadata ?? {},
    parallel_tool_calls: body.parallel_tool_calls ?? true,
    previous_response_id: body.previous_response_id ?? null,
    reasoning: { effort: null, summary: null, ...body.reasoning },
    service_tier: "default",
    temperature: body.temperature ?? 1,
    text: { format: { type: "text" }, ...body.text },
    tool_choice: body.tool_choice ?? "auto",
    tools: body.tools ?? [],
    top_p: body.top_p ?? 1,
    truncation: body.truncation ?? "disabled",
  });

  function whole(completion: Completion): Whole {
    const { usage, pieces, finishReason } = completion;
    const output = pieces.map((piece, at) => itemOf(completion, piece, at, true));
    const response = begun(completion);
    store(response.id, output);
    return {
      ...response,
      status: INCOMPLETE[finishReason] ? "incomplete" : "completed",
      incomplete_details: INCOMPLETE[finishReason] ?? null,
      output,
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: usage.reasoning },
        total_tokens: usage.input + usage.output,
      },
    };
  }

  function* events(completion: Completion): Events<Event> {
    yield { type: "response.created", response: begun(completion) };
    yield { type: "response.in_progress", response: begun(completion) };
    for (const [at, piece] of completion.pieces.entries()) yield* eventsOfPiece(completion, piece, at);
    const response = whole(completion);
    yield { type: response.incomplete_details ? "response.incomplete" : "response.completed", response };
  }

  return {
    ...OPENAI,
    whole,
    stream: {
      events,
      *failure(failure, completion) {
        const error = errorObjectOf(failure);
        const { message } = error;
        const code = error.code ?? error.type;
        yield { type: "error", code, message, param: null, error: { ...error, code } };
        const reason = failure.status === 429 ? "rate_limit_exceeded" : "server_error";
        yield {
          type: "response.failed",
          response: { ...begun(completion), status: "failed", error: { code: reason, message } },
        };
      },
      lines: (event, sequence_number) => namedLines(Object.assign({ sequence_number }, event)),
    },
  };
}
