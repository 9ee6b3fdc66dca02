import { once } from "node:events";
import { createServer, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import type { AiContractReply } from "../../src/contracts/index.js";

/** The parts of a chat-completions request that tests read. */
export interface ChatRequest {
  readonly model: string;
  readonly stream?: boolean;
  readonly messages: readonly { readonly role: string; readonly content: unknown }[];
}

/** A loopback server that speaks OpenAI's chat-completions protocol, for a real provider package to call. */
export interface ChatEndpoint {
  readonly baseURL: string;
  readonly requests: readonly ChatRequest[];
  /** Queues replies, one for each request. */
  reply(this: void, replies: readonly AiContractReply[]): void;
  close(): Promise<void>;
}

const HEAD = { id: "chatcmpl-1", created: 1_893_456_000, model: "loopback" };

const chunksOf = ({ text = [], object }: AiContractReply): string[] =>
  object === undefined ? [text].flat() : [JSON.stringify(object)];

const toolCallsOf = ({ toolCalls = [] }: AiContractReply, serial: number): object[] =>
  toolCalls.map(({ name, input }, index) => ({
    index,
    id: `call_${serial}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));

const finishReasonOf = ({ finishReason, toolCalls }: AiContractReply): string =>
  (finishReason ?? (toolCalls?.length ? "tool-calls" : "stop")).replace("-", "_");

const usageOf = ({ usage = { inputTokens: 1, outputTokens: 1 } }: AiContractReply): object => ({
  prompt_tokens: usage.inputTokens,
  completion_tokens: usage.outputTokens,
});

const errorOf = ({
  status,
  message = STATUS_CODES[status],
}: NonNullable<AiContractReply["error"]>): object => ({
  error: { message, code: status },
});

/** Closes the connection once the client has had time to read what was written. */
async function drop(response: ServerResponse): Promise<void> {
  await setTimeout(50);
  response.socket?.end();
}

async function sendWhole(response: ServerResponse, reply: AiContractReply, serial: number): Promise<void> {
  const message = {
    role: "assistant",
    content: chunksOf(reply).join(""),
    reasoning_content: reply.reasoning,
    tool_calls: toolCallsOf(reply, serial),
  };
  const body = JSON.stringify({
    ...HEAD,
    choices: [{ message, finish_reason: finishReasonOf(reply) }],
    usage: usageOf(reply),
  });
  response.writeHead(200, { "content-type": "application/json" });
  if (!reply.disconnect) return void response.end(body);
  response.write(body.slice(0, 20));
  await drop(response);
}

async function sendStream(response: ServerResponse, reply: AiContractReply, serial: number): Promise<void> {
  const send = (event: object): boolean => response.write(`data: ${JSON.stringify(event)}\n\n`);
  const delta = (fields: object): boolean => send({ ...HEAD, choices: [{ delta: fields }] });
  response.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant", reasoning_content: reply.reasoning });
  for (const content of chunksOf(reply)) {
    if (reply.chunkDelayMs === Infinity) return;
    delta({ content });
  }
  for (const call of toolCallsOf(reply, serial)) delta({ tool_calls: [call] });
  if (reply.disconnect) return drop(response);
  if (reply.error) send(errorOf(reply.error));
  else
    send({ ...HEAD, choices: [{ delta: {}, finish_reason: finishReasonOf(reply) }], usage: usageOf(reply) });
  response.end("data: [DONE]\n\n");
}

export async function startChatEndpoint(): Promise<ChatEndpoint> {
  const requests: ChatRequest[] = [];
  const replies: AiContractReply[] = [];
  const server = createServer(async (incoming, response) => {
    // A client that times out may hang up before it has sent its body.
    const request = (await json(incoming).catch(() => undefined)) as ChatRequest | undefined;
    if (!request) return void response.destroy();
    const serial = requests.push(request);
    const reply = replies.shift() ?? { error: { status: 400, message: "The endpoint has no reply left." } };
    const hasContent = Boolean(chunksOf(reply).join("") || reply.reasoning || reply.toolCalls?.length);
    if (reply.delayMs === Infinity) return;
    if (reply.disconnect && !hasContent) return void response.socket?.end();
    if (reply.error && !(request.stream && hasContent)) {
      response.writeHead(reply.error.status, { "content-type": "application/json", ...reply.error.headers });
      return void response.end(JSON.stringify(errorOf(reply.error)));
    }
    await (request.stream ? sendStream : sendWhole)(response, reply, serial);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    reply: (more) => void replies.push(...more),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
