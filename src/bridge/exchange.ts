/** The server's side of one `node:http` request: Node's own parser reads it, and a fake answers it. */
import { isUtf8 } from "node:buffer";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { Duplex } from "node:stream";
import { count } from "../engine/index.js";
import { MOST_BYTES } from "../fakes/http/body.js";
import type { VerbatimInit } from "../fakes/http/request.js";
import { unreadText } from "../fakes/http/response.js";
import { http } from "./builtins.js";
import type { Host } from "./route.js";
import { MemorySocket, type Peer } from "./socket.js";

let parser: Server | undefined;

/** It never listens. It is only handed connections. */
function createParser(): Server {
  const options = { requireHostHeader: false, joinDuplicateHeaders: true, maxHeaderSize: 2 ** 20 };
  return http.createServer(options, (request, response) =>
    (request.socket as unknown as Exchange).serve(request, response),
  );
}

/** What fetch's failure is to `node:http`: a system error, or undefined for a connection that just closes. */
function socketErrorOf(error: unknown): Error | undefined {
  const { cause } = error instanceof TypeError ? (error as { cause?: NodeJS.ErrnoException }) : {};
  if (cause?.code === "UND_ERR_SOCKET") return undefined;
  if (!cause?.code?.endsWith("_TIMEOUT")) return cause?.code ? cause : (error as Error);
  const syscall = cause.code === "UND_ERR_CONNECT_TIMEOUT" ? "connect" : "read";
  return Object.assign(new Error(`${syscall} ETIMEDOUT`), { errno: -110, code: "ETIMEDOUT", syscall });
}

/** One connection, for one request. Its client emits `reply` once the fake has answered. */
export class Exchange extends Duplex implements Peer {
  readonly client: MemorySocket;
  readonly #host: Host;
  readonly #url: URL;
  readonly #fake: typeof fetch;
  /** Set while the fake is at work on the request. */
  #call: AbortController | undefined;
  #onDrain: (() => void) | undefined;
  #isAnswered = false;

  constructor(host: Host, url: URL, fake: typeof fetch) {
    super();
    this.#host = host;
    this.#url = url;
    this.#fake = fake;
    this.client = new MemorySocket(host, url, this);
    (parser ??= createParser()).emit("connection", this);
  }

  receive(chunk: Buffer): void {
    this.push(chunk);
  }

  drain(): void {
    const resume = this.#onDrain;
    this.#onDrain = undefined;
    resume?.();
  }

  close(): void {
    this.#call?.abort();
    this.destroy();
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      if ((size += chunk.length) <= MOST_BYTES) return void chunks.push(chunk);
      const message = `The body of ${request.method} ${this.#url.href} has more than ${count(MOST_BYTES, "byte")}. Give the stream an end.`;
      if (!this.destroyed) this.client.destroy(this.#host.problems.report("limit", message));
    });
    request.on("end", () => {
      this.#answer(request, Buffer.concat(chunks), response).catch((error: unknown) => this.#fail(error));
    });
  }

  async #answer(request: IncomingMessage, bytes: Buffer, response: ServerResponse): Promise<void> {
    if (this.destroyed) return;
    const headers = { ...request.headers } as Record<string, string>;
    if (headers["set-cookie"]) headers["set-cookie"] = String(headers["set-cookie"]);
    // Text reads well in the journal, but would imply a content type where there is none.
    const isText = "content-type" in headers && isUtf8(bytes);
    const body = bytes.length === 0 ? null : isText ? bytes.toString() : bytes;
    const { signal } = (this.#call = new AbortController());
    const init: VerbatimInit = { client: "node:http", method: request.method!, headers, body, signal };
    const fake = this.#fake;
    const reply = await fake(this.#url.href, init as RequestInit);

    this.client.emit("reply");
    response.sendDate = false;
    response.writeHead(reply.status, reply.statusText, [...reply.headers].flat());
    const text = unreadText(reply);
    if (text === undefined) {
      response.flushHeaders();
      for await (const chunk of reply.body ?? []) await new Promise((sent) => response.write(chunk, sent));
    }
    this.#call = undefined;
    // Node holds a connection's parser until it closes, and a client that leaves the response unread never closes it.
    response.end(text, () => {
      this.#isAnswered = true;
      this.client.emit("answered");
      // Inside a write's callback, Node would build an error for nobody.
      process.nextTick(() => this.destroy());
    });
  }

  #fail(error: unknown): void {
    if (this.destroyed) return;
    const reason = socketErrorOf(error);
    if (reason) this.client.destroy(reason);
    else this.destroy();
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    if (this.client.deliver(chunk)) done();
    else this.#onDrain = done;
  }

  override _final(done: () => void): void {
    this.destroy();
    done();
  }

  override _destroy(_error: Error | null, done: (error: null) => void): void {
    if (!this.client.destroyed && !this.#isAnswered) this.client.deliver(null);
    done(null);
  }
}
