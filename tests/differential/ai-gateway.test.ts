// The fake beside the SDK's gateway provider and a loopback server, on real timers.
// tests/package/ai.e2e.ts runs this file on other versions of the SDK, so it imports only by public names.
/* oxlint-disable stillport/no-real-sleep -- The server is slow on purpose. */
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { createGateway } from "ai";
import type { Ai } from "stillport";
import { createSdkAi } from "stillport/adapters/ai";
import type { AiReply } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";

type Way = "generateText" | "streamText" | "embed";
interface Failure {
  readonly name: string;
  readonly reply: AiReply;
  readonly serve: (response: ServerResponse, way: Way) => unknown;
  readonly options?: object;
  readonly ways?: readonly Way[];
}

const ENDING = {
  finishReason: { unified: "stop", raw: "stop" },
  usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
};
const WHOLE = JSON.stringify({ content: [{ type: "text", text: "ab" }], warnings: [], ...ENDING });
const send = (response: ServerResponse, ...parts: object[]) =>
  response.write(parts.map((part) => `data: ${JSON.stringify(part)}\n\n`).join(""));
const delta = (text: string) => ({ type: "text-delta", id: "0", delta: text });
const CLOSING = [
  { type: "text-end", id: "0" },
  { type: "finish", ...ENDING },
];

function begin(response: ServerResponse, way: Way): void {
  response.writeHead(200, {
    "content-type": way === "streamText" ? "text/event-stream" : "application/json",
  });
  if (way === "streamText")
    send(response, { type: "stream-start", warnings: [] }, { type: "text-start", id: "0" });
  else response.write(WHOLE.slice(0, 9));
}

function status(code: number, type: string): Failure {
  const headers = { "retry-after-ms": "1" };
  return {
    name: String(code),
    reply: { error: { status: code, message: "No", headers } },
    serve: (response) =>
      response
        .writeHead(code, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ error: { message: "No", type } })),
  };
}

/** The answer takes two seconds, and the timeout is one. A version without that timeout gets the answer. */
function late(timeout: number | object): Failure {
  return {
    name: `a late answer with the timeout ${JSON.stringify(timeout)}`,
    reply: { text: ["ab"], delayMs: 2000 },
    options: { timeout },
    ways: ["generateText", "streamText"],
    async serve(response, way) {
      await setTimeout(2000);
      begin(response, way);
      if (way === "streamText") send(response, delta("ab"), ...CLOSING);
      response.end(way === "streamText" ? "" : WHOLE.slice(9));
    },
  };
}

function slow(timeout: object): Failure {
  return {
    name: `slow chunks with the timeout ${JSON.stringify(timeout)}`,
    reply: { text: ["a", "b"], chunkDelayMs: 1500 },
    options: { timeout },
    ways: ["streamText"],
    async serve(response, way) {
      begin(response, way);
      for (const text of ["a", "b"]) send(response, await setTimeout(1500, delta(text)));
      send(response, ...CLOSING);
      response.end();
    },
  };
}

const FAILURES: Failure[] = [
  status(400, "invalid_request_error"),
  status(401, "authentication_error"),
  status(403, "forbidden"),
  status(404, "model_not_found"),
  status(408, "invalid_request_error"),
  status(424, "failed_dependency"),
  status(429, "rate_limit_exceeded"),
  status(500, "internal_server_error"),
  status(503, "internal_server_error"),
  {
    name: "a connection that closes",
    reply: { disconnect: true },
    serve: (response) => response.socket?.end(),
  },
  {
    name: "a body that drops",
    reply: { text: "a", disconnect: true },
    ways: ["generateText", "streamText"],
    async serve(response, way) {
      begin(response, way);
      if (way === "streamText") send(response, delta("a"));
      await setTimeout(500);
      response.socket?.end();
    },
  },
  {
    name: "an error in the middle of a stream",
    reply: { text: "a", error: { status: 500, message: "No" } },
    ways: ["streamText"],
    serve(response, way) {
      const error = { message: "No", type: "internal_server_error", statusCode: 500 };
      begin(response, way);
      send(response, delta("a"), { type: "error", error }, ...CLOSING);
      response.end();
    },
  },
  late(1000),
  late({ stepMs: 1000 }),
  slow({ chunkMs: 1000 }),
  slow({ firstChunkMs: 1000 }),
];

function fieldsOf(error: unknown): unknown {
  if (error == null) return error;
  const {
    constructor,
    name,
    message,
    type,
    statusCode,
    isRetryable,
    reason,
    code,
    cause,
    errors,
    responseBody,
  } = error as Record<string, never>;
  const inner = { cause: fieldsOf(cause), errors: (errors as unknown[] | undefined)?.map(fieldsOf) };
  // Node keeps the class of its socket errors to itself.
  return {
    constructor: code === "UND_ERR_SOCKET" || constructor,
    name,
    message,
    type,
    statusCode,
    isRetryable,
    reason,
    code,
    responseBody,
    ...inner,
  };
}

async function observe(ai: Ai, way: Way, model: unknown, options: object | undefined): Promise<unknown[]> {
  const call = { model, prompt: "Hi", value: "Hi", maxRetries: 1, onError() {}, ...options } as never;
  const seen: unknown[] = [];
  try {
    if (way === "embed") await ai.embed(call);
    else if (way === "generateText") seen.push((await ai.generateText(call)).text);
    else
      for await (const part of ai.streamText(call).fullStream) {
        if (part.type === "error") seen.push(fieldsOf(part.error));
        if (part.type === "text-delta") seen.push(part.text);
        if (part.type === "abort") seen.push(part);
      }
  } catch (error) {
    seen.push("threw", fieldsOf(error));
  }
  return seen;
}

const cases = FAILURES.flatMap(({ ways = ["generateText", "streamText", "embed"] as const, ...failure }) =>
  ways.map((way) => ({ ...failure, way })),
);

// Plain tests have no scope, so the clock of one would wait for the real servers and timers of the others.
describe.concurrent("the same class, fields and number of attempts", { timeout: 30_000 }, () => {
  test.for(cases)("$way: $name", async ({ way, reply, serve, options }, { ai, clock, onTestFinished }) => {
    let attempts = 0;
    const server = createServer((request, response) => {
      attempts++;
      request.resume().on("end", () => void serve(response, way));
    });
    onTestFinished(() => server.close().closeAllConnections());
    const { real, model } = await clock.holdFor(async () => {
      await once(server.listen(0, "127.0.0.1"), "listening");
      const gateway = createGateway({
        baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
        apiKey: "test",
      });
      const own = way === "embed" ? gateway.textEmbeddingModel("a/b") : gateway("a/b");
      // Version 6.0.0 cannot name an embedding model by a string.
      return { real: await observe(createSdkAi(), way, own, options), model: way === "embed" ? own : "a/b" };
    });

    ai.reply(reply);
    const fake = await clock.run(() => observe(ai, way, model, options));
    expect({ seen: fake, attempts: ai.requests.length }).toEqual({ seen: real, attempts });
  });
});

test("a provider's model is retried on the clock", async ({ ai, clock }) => {
  ai.reply([{ error: { status: 429 } }, { error: { status: 503, headers: { "retry-after": "30" } } }, "Hi"]);
  const { text } = await clock.run(() => createSdkAi().generateText({ model: ai.model, prompt: "Hi" }));
  expect([text, clock.monotonic()]).toEqual(["Hi", 32_000]);
});
