import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts, type HttpReply, httpErrors } from "../index.js";

const API = "https://api.test/";

function fetchOf(reply: HttpReply | Response) {
  const { http, clock } = createFakePorts();
  http.get(API, reply);
  return clock.run(() => http.fetch(API));
}

const bytes = new TextEncoder().encode("abcd");

describe("a reply", () => {
  test.for<[string, HttpReply, string, string | null, string | null]>([
    ["nothing", {}, "", null, "0"],
    ["a null body", { body: null }, "", null, "0"],
    ["json", { json: { a: "é" } }, '{"a":"é"}', "application/json", "10"],
    ["null as json", { json: null }, "null", "application/json", "4"],
    ["text", { text: "\uFEFFa\uD800" }, "a\uFFFD", "text/plain;charset=UTF-8", "7"],
    ["its own type", { json: 1, headers: { "Content-Type": "a/b" } }, "1", "a/b", "1"],
    ["its own framing", { body: bytes, headers: { "transfer-encoding": "chunked" } }, "abcd", null, null],
    ["a view", { body: bytes.subarray(1, 3) }, "bc", null, "2"],
    ["a buffer", { body: bytes.buffer }, "abcd", null, "4"],
    ["a blob", { body: new Blob(["ab"], { type: "a/b" }) }, "ab", "a/b", "2"],
    [
      "params",
      { body: new URLSearchParams("a=1") },
      "a=1",
      "application/x-www-form-urlencoded;charset=UTF-8",
      "3",
    ],
    ["chunks", { body: ["a", "", bytes] }, "aabcd", null, null],
    ["status 204", { status: 204, body: bytes }, "", null, null],
    ["status 205", { status: 205, body: bytes }, "", null, "4"],
    ["status 304", { status: 304 }, "", null, null],
  ])("of %s is sent each time", async ([, reply, ...expected], { http }) => {
    http.get(API, reply);
    for (const response of [await http.fetch(API), await http.fetch(API)])
      expect([
        await response.text(),
        response.headers.get("content-type"),
        response.headers.get("content-length"),
      ]).toEqual(expected);
  });

  test("can be a form", async () => {
    const body = new FormData();
    body.set("a", "1");
    expect([...(await (await fetchOf({ body })).formData())]).toEqual([["a", "1"]]);
  });

  test("is fixed when the route is added", async ({ http }) => {
    const [json, body, chunks] = [[1], Uint8Array.of(65), ["a"]];
    http.get(API, [{ json }, { body }, { body: chunks }]);
    [json[0], body[0], chunks[0]] = [2, 66, "b"];
    expect(await Promise.all([1, 2, 3].map(async () => (await http.fetch(API)).text()))).toEqual([
      "[1]",
      "A",
      "a",
    ]);
  });

  test.for<[HttpReply | Response, number, string, boolean]>([
    [{}, 200, "OK", true],
    [{ status: 299, statusText: "Fine é\t" }, 299, "Fine é\t", true],
    [{ status: 300 }, 300, "Multiple Choices", false],
    [{ status: 999 }, 999, "unknown", false],
    [new Response(null, { status: 201, statusText: "Made" }), 201, "Made", true],
  ])("has a status and its words: %#", async ([reply, ...expected]) => {
    const { status, statusText, ok } = await fetchOf(reply);
    expect([status, statusText, ok]).toEqual(expected);
  });

  test("sends a header once for each of its values", async () => {
    const { headers } = await fetchOf({ headers: { "set-cookie": ["a=1", "b=2"], gone: undefined } });
    expect([...headers]).toEqual([
      ["content-length", "0"],
      ["set-cookie", "a=1"],
      ["set-cookie", "b=2"],
    ]);
  });

  test("can be a Response, which answers every time", async ({ http }) => {
    http.get(API, Response.json(1));
    http.get(API, [Response.error()]);
    await expect(http.fetch(API)).rejects.toEqual(httpErrors.dropped(API));
    expect([await (await http.fetch(API)).json(), await (await http.fetch(API)).json()]).toEqual([1, 1]);
  });

  test.for<[unknown, string]>([
    [
      "hello",
      "A reply must be an object, with any of status, statusText, headers, json, text, body, events, stalls. To send a value, write { json: value } or { text: value }.",
    ],
    [
      { id: 1 },
      'A reply cannot have "id". Use any of status, statusText, headers, json, text, body, events, stalls.',
    ],
    [{ json: 1, text: "" }, "A reply has one body, and this has json and text. Keep one."],
    [{ status: 199 }, "`status` is a whole number from 200 to 999, and this is 199."],
    [{ status: 1000 }, "and this is 1000."],
    [{ status: "200" }, "and this is '200'."],
    [{ statusText: "a\nb" }, "`statusText` is one line of Latin-1 text"],
    [{ statusText: 1 }, "`statusText` is one line of Latin-1 text"],
    [{ text: { a: { b: 1 } } }, "`text` is a string, and this is { a: [Object] }. For data, use { json }."],
    [
      { body: { a: 1 } },
      "`body` cannot be streamed from { a: 1 }. Give a list, a stream or an async generator function",
    ],
    [{ events: "a" }, "`events` cannot be streamed from 'a'."],
    [{ json: Symbol.iterator }, "Symbol(Symbol.iterator) cannot be sent as JSON."],
    [{ headers: { a: "b\r\nc: d" } }, "invalid header value"],
    [{ headers: { "content-length": "-1" } }, "content-length is a whole number, and this is '-1'."],
    [{ headers: { "content-length": "1x" } }, "content-length is a whole number"],
    [
      { events: [{ delta: 1 }] },
      'An event cannot have "delta". Use any of data, event, id, retry, comment, after. To send a value, write { data: value }.',
    ],
    [{ events: [{ after: -1 }] }, "`after` is milliseconds from 0, and this is -1."],
    [{ events: [{ after: "1" }] }, "`after` is milliseconds from 0"],
    [{ events: [{ id: "1\ndata: x" }] }, "cannot hold a line break"],
  ])("that cannot be sent is refused at once: %j", ([reply, message], { http }) => {
    expect(() => http.get(API, reply as HttpReply)).toThrow(message);
  });
});

describe("server-sent events", () => {
  test("are framed so that text stays text", async () => {
    const response = await fetchOf({
      events: [
        "a\r\nb\rc\nd",
        { comment: "ping" },
        { event: "add", id: "7", retry: 5, data: { a: 1 } },
        { data: "" },
      ],
    });
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    expect(await response.text()).toBe(
      'data: a\ndata: b\ndata: c\ndata: d\n\n: ping\n\nevent: add\nid: 7\nretry: 5\ndata: {"a":1}\n\ndata: \n\n',
    );
  });

  test("are paced by the clock", async ({ http, clock }) => {
    http.get(API, { events: ["a", { after: 1000, data: "b" }, { after: 500, data: "c" }] });
    const times: number[] = [];
    await clock.run(async () => {
      for await (const _chunk of (await http.fetch(API)).body!) times.push(clock.monotonic());
    });
    expect(times).toEqual([0, 1000, 1500]);
  });

  test("leave no timer when the client goes", async ({ http, clock }) => {
    http.get(API, { events: [{ after: 1000, data: "a" }] });
    const response = await http.fetch(API);
    await clock.advance(0);
    expect(clock.pending).toEqual([{ source: "a server-sent event", ms: 1000, dueIn: 1000 }]);
    await response.body!.cancel();
    expect(clock.pending).toEqual([]);
  });

  test("can be generated, and a bad one is a problem", async ({ http, journal }) => {
    http.get(API, {
      async *events() {
        yield* ["a", 7 as never];
      },
    });
    const reader = (await http.fetch(API)).body!.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe("data: a\n\n");
    await expect(reader.read()).rejects.toThrow("A reply cannot be sent. An event must be an object");
    expect(journal.takeProblems()).toMatchObject([{ kind: "threw" }]);
  });
});
