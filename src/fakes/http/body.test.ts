import { getEventListeners } from "node:events";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "../../vitest/index.js";
import { httpErrors } from "../index.js";

const API = "https://api.test/";
const next = async (reader: ReadableStreamDefaultReader) =>
  Buffer.from((await reader.read()).value).toString();

describe("a response's body", () => {
  test("is left used and locked by a read", async ({ http }) => {
    http.get(API, { json: 1 });
    const response = await http.fetch(API);
    expect(await response.json()).toBe(1);
    expect(() => response.clone()).toThrow("Body has already been consumed");
    expect([response.bodyUsed, response.body!.locked]).toEqual([true, true]);
    await expect(response.json()).rejects.toThrow("Body is unusable");
  });

  test("can be read after its stream was looked at, and by each clone", async ({ http }) => {
    http.get(API, { json: 1 });
    const response = await http.fetch(API);
    const early = response.clone();
    expect([response.bodyUsed, response.body!.locked]).toEqual([false, false]);
    const late = response.clone();
    expect([await early.text(), await response.json(), (await late.blob()).type]).toEqual([
      "1",
      1,
      "application/json",
    ]);
  });

  test("is a byte stream that ends", async ({ http }) => {
    http.get(API, {});
    const reader = (await http.fetch(API)).body!.getReader({ mode: "byob" });
    expect((await reader.read(new Uint8Array(4))).done).toBe(true);
  });

  test("fails if the call is aborted before it is read", async ({ http }) => {
    const controller = new AbortController();
    http.get(API, { text: "a" });
    const [read, unread] = [
      await http.fetch(API, { signal: controller.signal }),
      await http.fetch(API, { signal: controller.signal }),
    ];
    const text = await read.text();
    controller.abort("why");
    expect([text, await unread.text().catch((error: unknown) => error)]).toEqual(["a", "why"]);
  });

  test("fails if the call is aborted as the read begins", async ({ http }) => {
    const controller = new AbortController();
    http.get(API, { text: "a" });
    const text = (await http.fetch(API, { signal: controller.signal })).text();
    controller.abort("why");
    await expect(text).rejects.toBe("why");
  });

  test("stays read after a later abort, and a stream that is open fails", async ({ http }) => {
    const controller = new AbortController();
    http.get(API, { text: "a" });
    const [read, open] = [
      await http.fetch(API, { signal: controller.signal }),
      await http.fetch(API, { signal: controller.signal }),
    ];
    const [reader, copy] = [open.clone().body!.getReader(), open.clone()];
    await read.text();
    controller.abort("why");
    expect([read.bodyUsed, await reader.read().catch(String), await copy.json().catch(String)]).toEqual([
      true,
      "why",
      "why",
    ]);
  });

  test("adds one listener to a signal that many calls share", async ({ http }) => {
    const { signal } = new AbortController();
    http.get(API, { body: ["a"] });
    await http.fetch(API);
    await Promise.all(Array.from({ length: 20 }, () => http.fetch(API, { signal })));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
  });

  test("ends at its declared length, and is cut if it falls short", async ({ http }) => {
    http.get(API, [
      { text: "abc", headers: { "content-length": "2" } },
      { body: ["a", "b", "c"], headers: { "content-length": "2" } },
      { text: "abc", headers: { "content-length": "4" } },
    ]);
    expect([await (await http.fetch(API)).text(), await (await http.fetch(API)).text()]).toEqual([
      "ab",
      "ab",
    ]);
    await expect((await http.fetch(API)).text()).rejects.toEqual(httpErrors.cutShort(API));
  });
});

describe("a streamed body", () => {
  test("keeps the server's pace while the client is slow, and ends after its last chunk", async ({
    http,
    clock,
  }) => {
    const sent: number[] = [];
    http.get(API, {
      async *body() {
        for (const chunk of ["a", "b"]) {
          await clock.sleep(1000);
          sent.push(clock.monotonic());
          yield chunk;
        }
      },
    });
    const response = await http.fetch(API);
    await clock.advance(5000);
    expect([sent, await response.text()]).toEqual([[1000, 2000], "ab"]);
  });

  test("gives what came before a break, then fails", async ({ http, clock }) => {
    http.get(API, {
      *body() {
        yield* ["a", "b"];
        throw new Error("the server's own");
      },
    });
    const reader = (await http.fetch(API)).body!.getReader();
    await clock.advance(0);
    expect([await next(reader), await next(reader)]).toEqual(["a", "b"]);
    await expect(reader.read()).rejects.toEqual(httpErrors.cutShort(API));
  });

  test("runs only a buffer ahead of the client, and is closed by a cancel", async ({ http, clock }) => {
    const server = { sent: 0, isClosed: false };
    const chunk = new Uint8Array(16_384);
    http.get(API, {
      *body() {
        try {
          for (; ; server.sent++) yield chunk;
        } finally {
          server.isClosed = true;
        }
      },
    });
    const response = await http.fetch(API);
    await clock.advance(0);
    await response.body!.cancel();
    expect([server, chunk.length]).toEqual([{ sent: 3, isClosed: true }, 16_384]);
  });

  test.for([
    { method: "HEAD", status: 200 },
    { method: "GET", status: 302 },
  ])("is cancelled when fetch has no use for it: %j", async ({ method, status }, { http }) => {
    let cancels = 0;
    http.all("/next", {});
    http.all(API, {
      status,
      headers: { location: "/next" },
      body: new ReadableStream({ cancel: () => void cancels++ }),
    });
    await http.fetch(API, { method });
    expect(cancels).toBe(1);
  });

  test("is cancelled when it runs past its declared length", async ({ http, clock }) => {
    let cancels = 0;
    const body = new ReadableStream({
      pull: (controller) => controller.enqueue("a"),
      cancel: () => void cancels++,
    });
    http.get(API, { headers: { "content-length": "2" }, body });
    const text = await (await http.fetch(API)).text();
    await clock.advance(0);
    expect([text, cancels]).toEqual(["aa", 1]);
  });

  test("that an earlier request has read is a problem", async ({ http, journal }) => {
    http.get(API, { body: new Blob(["a"]).stream() });
    expect(await (await http.fetch(API)).text()).toBe("a");
    await expect(http.fetch(API)).rejects.toThrow(
      `The reply to GET ${API} cannot be sent. This reply's \`body\` is a stream that an earlier request has read.`,
    );
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("with a chunk that is not bytes is a problem", async ({ http, journal }) => {
    http.get(API, { body: [{ a: 1 } as never] });
    await expect((await http.fetch(API)).text()).rejects.toThrow(
      `The reply to GET ${API} has the chunk { a: 1 }. Give strings or Uint8Arrays.`,
    );
    expect(journal.takeProblems()).toMatchObject([{ kind: "unsupported" }]);
  });

  test("that never ends meets a limit", { timeout: 60_000 }, async ({ http, journal }) => {
    let isClosed = false;
    http.get(API, {
      *body() {
        try {
          for (;;) yield "";
        } finally {
          isClosed = true;
        }
      },
    });
    await expect((await http.fetch(API)).text()).rejects.toThrow(
      "has more than 500,000 chunks. Give the stream an end, or stop reading it.",
    );
    expect([isClosed, journal.takeProblems()]).toMatchObject([true, [{ kind: "limit" }]]);
  });
});

describe("content-encoding", () => {
  test.for<[string, Buffer]>([
    ["GZIP", gzipSync("hello")],
    ["x-gzip", gzipSync("hello").subarray(0, -4)],
    ["deflate", deflateSync("hello")],
    ["deflate", deflateRawSync("hello")],
    ["br", brotliCompressSync("hello").subarray(0, -1)],
    ["gzip, br", brotliCompressSync(gzipSync("hello"))],
    ["gzip, other", Buffer.from("hello")],
    ["a,b,c,d,e", Buffer.from("hello")],
  ])("%s is undone as fetch undoes it", async ([coding, body], { http }) => {
    http.get(API, { headers: { "content-encoding": coding }, body: [body.subarray(0, 3), body.subarray(3)] });
    expect(await (await http.fetch(API)).text()).toBe("hello");
  });

  test("of an empty body gives nothing", async ({ http }) => {
    http.get(API, { headers: { "content-encoding": "gzip" } });
    expect(await (await http.fetch(API)).text()).toBe("");
  });

  test("that is wrong fails the read", async ({ http }) => {
    http.get(API, { headers: { "content-encoding": "gzip" }, text: "hello" });
    await expect((await http.fetch(API)).text()).rejects.toMatchObject({
      message: "terminated",
      cause: { code: "Z_DATA_ERROR" },
    });
  });

  test("does not hide a break", async ({ http }) => {
    http.get(API, {
      headers: { "content-encoding": "gzip", "content-length": "99" },
      body: gzipSync("hello"),
    });
    const reader = (await http.fetch(API)).body!.getReader();
    expect(await next(reader)).toBe("hello");
    await expect(reader.read()).rejects.toEqual(httpErrors.cutShort(API));
  });

  test("does not hide a cancel", async ({ http }) => {
    const reasons: unknown[] = [];
    http.get(API, {
      headers: { "content-encoding": "gzip" },
      body: new ReadableStream({ cancel: (reason) => void reasons.push(reason) }),
    });
    await (await http.fetch(API)).body!.cancel("why");
    expect(reasons).toEqual(["why"]);
  });

  test("has at most five codings", async ({ http }) => {
    http.get(API, { headers: { "content-encoding": "a,b,c,d,e,f" } });
    await expect(http.fetch(API)).rejects.toMatchObject({
      cause: { message: "too many content-encodings in response: 6, maximum allowed is 5" },
    });
  });
});
