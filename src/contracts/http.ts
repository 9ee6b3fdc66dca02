import assert from "node:assert/strict";
import { z } from "zod";
import type { Http } from "../ports/http.js";
import { type Contract, defineContract } from "./contract.js";
import { failure, httpErrorSchemas } from "./http-schemas.js";

export { httpErrorSchemas };

/** What the contract's cases need: the port, and servers that it can reach. */
export interface HttpSubject {
  readonly http: Http;
  /** Starts an app on a new origin, and gives that origin. `Response.error()` or a failing body drops the connection. */
  serve(this: void, app: (request: Request) => Response | Promise<Response>): string | Promise<string>;
  /** Gives an origin where nothing listens. */
  closedOrigin(this: void): string | Promise<string>;
}

const shaped =
  (schema: z.ZodType) =>
  (error: unknown): boolean =>
    Boolean(schema.parse(error));
const because = (message: string): ((error: unknown) => boolean) =>
  shaped(failure("fetch failed", z.object({ message: z.literal(message) })));

interface Seen {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly text: string;
}

/** Redirects as `?status=307&to=/x` says, and otherwise answers with what it was sent. */
async function echo(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const [location, status] = [query.get("to"), Number(query.get("status") ?? 302)];
  const text = await request.text();
  if (location) return new Response(null, { status, headers: { location } });
  return Response.json({ method: request.method, headers: Object.fromEntries(request.headers), text });
}

const seen = async (response: Promise<Response>): Promise<Seen> => (await (await response).json()) as Seen;

/** A body that has sent "first", and whose rest is in the case's hands. */
function openBody(): {
  response: Response;
  sender: ReadableStreamDefaultController<Uint8Array>;
  cancelled: Promise<unknown>;
} {
  let sender!: ReadableStreamDefaultController<Uint8Array>;
  let cancel!: (reason: unknown) => void;
  const cancelled = new Promise((resolve) => (cancel = resolve));
  const stream = new ReadableStream<Uint8Array>({
    start: (controller) => void (sender = controller),
    cancel,
  });
  sender.enqueue(Buffer.from("first"));
  return { response: new Response(stream), sender, cancelled };
}

async function afterFirstChunk(response: Response): Promise<ReadableStreamDefaultReader<Uint8Array>> {
  const reader = response.body!.getReader();
  assert.equal(Buffer.from((await reader.read()).value as Uint8Array).toString(), "first");
  return reader;
}

/** What every `fetch` does. */
export const httpContract: Contract<HttpSubject> = defineContract<HttpSubject>({
  "a response, and its clone, has every field filled in": async ({ http, serve }) => {
    const origin = await serve(() => new Response("none", { status: 404 }));
    const response = await http.fetch(`${origin}/a b?c#d`);
    for (const each of [response.clone(), response]) {
      assert.ok(each instanceof Response);
      const { status, statusText, ok, url, redirected, type } = each;
      assert.deepEqual(
        [status, statusText, ok, url, redirected, type],
        [404, "Not Found", false, `${origin}/a%20b?c`, false, "basic"],
      );
      assert.throws(() => each.headers.set("a", "b"), { name: "TypeError", message: "immutable" });
      assert.equal(await each.text(), "none");
    }
  },

  "a body is read once": async ({ http, serve }) => {
    const response = await http.fetch(await serve(echo));
    await response.json();
    assert.equal(response.bodyUsed, true);
    await assert.rejects(response.text(), TypeError);
    assert.throws(() => response.clone(), TypeError);
  },

  "cookies stay apart, and are not sent back": async ({ http, serve }) => {
    const cookies = ["a=1; Expires=Tue, 01 Jan 2030 00:00:00 GMT", "b=2"];
    const origin = await serve((request) =>
      Response.json(request.headers.get("cookie"), {
        headers: cookies.map((cookie) => ["set-cookie", cookie]),
      }),
    );
    assert.deepEqual((await http.fetch(origin)).headers.getSetCookie(), cookies);
    assert.equal(await (await http.fetch(origin)).json(), null);
  },

  "HEAD, 204 and 304 have no body": async ({ http, serve }) => {
    assert.equal((await http.fetch(await serve(echo), { method: "HEAD" })).body, null);
    for (const status of [204, 304])
      assert.equal((await http.fetch(await serve(() => new Response(null, { status })))).body, null);
  },

  "the server sees the caller's headers and fetch's own": async ({ http, serve }) => {
    const origin = await serve(echo);
    const { headers } = await seen(
      http.fetch(origin, { method: "POST", headers: { "X-Id": "7" }, body: "é" }),
    );
    assert.deepEqual(headers, {
      accept: "*/*",
      "accept-encoding": origin.startsWith("https") ? "br, gzip, deflate" : "gzip, deflate",
      "accept-language": "*",
      connection: "keep-alive",
      "content-length": "2",
      "content-type": "text/plain;charset=UTF-8",
      host: new URL(origin).host,
      "sec-fetch-mode": "cors",
      "user-agent": "node",
      "x-id": "7",
    });
  },

  "every kind of body arrives": async ({ http, serve }) => {
    const origin = await serve(echo);
    const bytes = new TextEncoder().encode("a=1");
    for (const body of [
      "a=1",
      bytes,
      bytes.buffer,
      new Blob(["a=1"]),
      new URLSearchParams("a=1"),
      new Blob([bytes]).stream(),
    ])
      assert.equal((await seen(http.fetch(origin, { method: "PUT", body, duplex: "half" }))).text, "a=1");
  },

  "a form arrives as it was at the call": async ({ http, serve }) => {
    const origin = await serve(
      async (request) => new Response(((await request.formData()).get("file") as Blob).stream()),
    );
    const body = new FormData();
    body.set("file", new Blob(["content"]), "a.txt");
    const response = http.fetch(origin, { method: "POST", body });
    body.delete("file");
    assert.equal(await (await response).text(), "content");
  },

  "a redirect turns a POST into a GET, unless it is 307 or 308": async ({ http, serve }) => {
    const origin = await serve(echo);
    for (const status of [301, 302, 303, 307, 308]) {
      const response = await http.fetch(`${origin}/?status=${status}&to=/next`, {
        method: "POST",
        body: "x",
      });
      const { method, text } = (await response.json()) as Seen;
      assert.deepEqual(
        [response.url, response.redirected, method, text],
        [`${origin}/next`, true, ...(status < 307 ? ["GET", ""] : ["POST", "x"])],
      );
    }
  },

  "credentials do not follow a redirect to another origin": async ({ http, serve }) => {
    const [origin, other] = [await serve(echo), await serve(echo)];
    const init = { headers: { authorization: "Bearer a", cookie: "b=c", "x-id": "7" } };
    assert.equal((await seen(http.fetch(`${origin}/?to=/`, init))).headers["authorization"], "Bearer a");
    const { headers } = await seen(http.fetch(`${origin}/?to=${other}`, init));
    assert.deepEqual(
      [headers["authorization"], headers["cookie"], headers["x-id"]],
      [undefined, undefined, "7"],
    );
  },

  "redirects can be shown or refused, and end after 20": async ({ http, serve }) => {
    let hits = 0;
    const origin = await serve(
      () => new Response(null, { status: 302, headers: { location: `/${++hits}` } }),
    );
    await assert.rejects(http.fetch(origin), because("redirect count exceeded"));
    assert.equal(hits, 21);
    await assert.rejects(http.fetch(origin, { redirect: "error" }), because("unexpected redirect"));
    assert.equal((await http.fetch(origin, { redirect: "manual" })).headers.get("location"), "/23");
  },

  "a compressed body is decoded": async ({ http, serve }) => {
    const zipped = (): ReadableStream =>
      new Blob(["hello"]).stream().pipeThrough(new CompressionStream("gzip"));
    const response = await http.fetch(
      await serve(() => new Response(zipped(), { headers: { "content-encoding": "gzip" } })),
    );
    assert.deepEqual([response.headers.get("content-encoding"), await response.text()], ["gzip", "hello"]);
  },

  "a chunk arrives before the body ends, and a cancel reaches the server": async ({ http, serve }) => {
    const { response, cancelled } = openBody();
    const reader = await afterFirstChunk(await http.fetch(await serve(() => response)));
    await reader.cancel();
    await cancelled;
  },

  "a body that breaks is an error, not a short success": async ({ http, serve }) => {
    const { response, sender } = openBody();
    const reader = await afterFirstChunk(await http.fetch(await serve(() => response)));
    sender.error(new Error("the server's own"));
    await assert.rejects(reader.read(), shaped(httpErrorSchemas.cutShort));
  },

  "a refused or dropped connection fails with its cause": async ({ http, serve, closedOrigin }) => {
    await assert.rejects(http.fetch(await serve(() => Response.error())), shaped(httpErrorSchemas.dropped));
    await assert.rejects(http.fetch(await closedOrigin()), shaped(httpErrorSchemas.refused));
  },

  "a body that falls short of its length fails, by another code if the connection was to close": async ({
    http,
    serve,
  }) => {
    const senders: ReadableStreamDefaultController[] = [];
    const origin = await serve(({ url }) => {
      const connection = new URL(url).pathname.slice(1);
      const { response, sender } = openBody();
      senders.push(sender);
      return new Response(response.body, {
        headers: { "content-length": "9", ...(connection && { connection }) },
      });
    });
    const mismatch = "UND_ERR_RES_CONTENT_LENGTH_MISMATCH";
    for (const [path, headers, code] of [
      ["", {}, "UND_ERR_SOCKET"],
      ["close", {}, mismatch],
      ["", { connection: "close" }, mismatch],
    ] as const) {
      const reader = await afterFirstChunk(await http.fetch(`${origin}/${path}`, { headers }));
      senders.pop()!.error(new Error("The server broke"));
      await assert.rejects(reader.read(), shaped(failure("terminated", z.object({ code: z.literal(code) }))));
    }
  },

  "a call that is already aborted never reaches the server": async ({ http, serve }) => {
    let hits = 0;
    const origin = await serve(() => Response.json(++hits));
    await assert.rejects(
      http.fetch(origin, { signal: AbortSignal.abort("why") }),
      (error) => error === "why",
    );
    assert.equal(await (await http.fetch(origin)).json(), 1);
  },

  "an abort ends the wait for headers, and a read of the body": async ({ http, serve }) => {
    const [early, late] = [new AbortController(), new AbortController()];
    const silent = await serve(() => new Promise(() => early.abort("early")));
    await assert.rejects(
      http.fetch(new Request(silent, { signal: early.signal })),
      (error) => error === "early",
    );
    const { response, cancelled } = openBody();
    const read = (
      await afterFirstChunk(await http.fetch(await serve(() => response), { signal: late.signal }))
    ).read();
    late.abort("late");
    await assert.rejects(read, (error) => error === "late");
    await cancelled;
  },

  "an abort straight after a read began fails it": async ({ http, serve }) => {
    const controller = new AbortController();
    const text = (await http.fetch(await serve(echo), { signal: controller.signal })).text();
    controller.abort("why");
    await assert.rejects(text, (error) => error === "why");
  },

  "a bad URL or bad options reject with a TypeError": async ({ http, serve }) => {
    const origin = await serve(echo);
    await assert.rejects(http.fetch("/relative"), {
      name: "TypeError",
      message: "Failed to parse URL from /relative",
    });
    await assert.rejects(http.fetch(origin.replace("//", "//user:pass@")), TypeError);
    for (const init of [
      { body: "x" },
      { method: "TRACE" },
      { headers: { a: "b\r\nc: d" } },
    ] satisfies RequestInit[])
      await assert.rejects(http.fetch(origin, init), TypeError);
  },
});
