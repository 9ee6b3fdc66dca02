import { createHash } from "node:crypto";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts, type RecordedRequest } from "../index.js";

const API = "https://api.test/";
const START = Date.UTC(2030, 0, 1);
const failedFor = (message: string) => ({ name: "TypeError", message: "fetch failed", cause: { message } });
const streamed = (text: string) =>
  ({ method: "POST", body: new Blob([text]).stream(), duplex: "half" }) as const;

async function sent(...args: Parameters<typeof fetch>): Promise<RecordedRequest> {
  const { http } = createFakePorts();
  http.all("*", {});
  await http.fetch(...args);
  return http.requests[0]!;
}

describe("requests", () => {
  test("holds each as plain data, any number of times", async ({ http, clock }) => {
    http.post(API, {});
    await clock.advance(5);
    await http.fetch(`${API}?a=1#part`, { method: "post", headers: { "X-Id": "7" }, body: '{"a":"é"}' });
    await clock.advance(5);
    (http.requests as unknown[]).pop();
    expect(http.requests).toEqual([
      {
        method: "POST",
        url: `${API}?a=1`,
        headers: expect.objectContaining({ "x-id": "7", host: "api.test" }),
        text: '{"a":"é"}',
        json: { a: "é" },
        time: START + 5,
      },
    ]);
    expect(http.requests[0]!.callerHeaders).toEqual({
      "x-id": "7",
      "content-type": "text/plain;charset=UTF-8",
    });
  });

  test("keeps exact bytes, and has no json for what is not JSON", async () => {
    const { bytes, json } = await sent(API, { method: "PUT", body: Uint8Array.of(255, 0) });
    expect([bytes, json]).toEqual([Uint8Array.of(255, 0), undefined]);
    expect(await sent(API)).toMatchObject({ text: "", json: undefined });
    expect(await sent(API, { method: "PUT", body: '\uFEFF"\uFEFF"' })).toMatchObject({ json: "\uFEFF" });
  });

  test("gets a call on a later turn, as its arguments were", async ({ http }) => {
    http.post(API, {});
    const request = new Request(API, { method: "POST", body: "a" });
    const response = http.fetch(request);
    request.headers.set("late", "1");
    await Promise.resolve();
    expect([http.requests, request.bodyUsed]).toEqual([[], true]);
    await response;
    expect(http.requests.map(({ text, headers }) => [text, headers["late"]])).toEqual([["a", undefined]]);
  });

  test("shows a form in the same bytes on every run", async () => {
    const body = new FormData();
    body.set("a", "1");
    const first = await sent(API, { method: "POST", body });
    expect(await sent(new Request(API, { method: "POST", body }))).toEqual(first);
    expect(first.text.split(first.headers["content-type"]!.split("=")[1]!)).toHaveLength(3);
  });

  test("tells apart calls whose options are nearly the same", async ({ http }) => {
    http.all("*", {});
    const inits: RequestInit[] = [
      {},
      { method: "PUT" },
      { method: "PUT", body: "a" },
      { method: "PUT", body: "b" },
      { method: "PUT", body: Buffer.from("c") },
      { headers: { a: "1" } },
      { headers: { a: "2" } },
      { headers: new Headers({ a: "3" }) },
      { headers: new Headers() },
      new Request(API, { method: "DELETE" }),
    ];
    for (const init of inits) await http.fetch(API, init);
    await http.fetch(new URL(`${API}x#y`));
    await http.fetch(new Request(API, { method: "PATCH" }));
    expect(
      http.requests.map(({ method, url, callerHeaders, text }) =>
        [method, url.slice(API.length), ...Object.values(callerHeaders), text].join(),
      ),
    ).toEqual([
      "GET,,",
      "PUT,,",
      "PUT,,text/plain;charset=UTF-8,a",
      "PUT,,text/plain;charset=UTF-8,b",
      "PUT,,c",
      "GET,,1,",
      "GET,,2,",
      "GET,,3,",
      "GET,,",
      "DELETE,,",
      "GET,x,",
      "PATCH,,",
    ]);
    await expect(http.fetch("/x")).rejects.toThrow("Failed to parse URL from /x");
    await expect(http.fetch("https://a@api.test")).rejects.toThrow("includes credentials");
    await expect(http.fetch("https://:a@api.test")).rejects.toThrow("includes credentials");
  });
});

describe("headers on the wire", () => {
  test.for<[object, Record<string, string | undefined>]>([
    [{}, { "content-length": undefined, pragma: undefined, "cache-control": undefined, referer: undefined }],
    [{ method: "HEAD" }, { connection: "close" }],
    [
      { headers: { connection: "Close", host: "x", "sec-fetch-mode": "x", accept: "a/b" } },
      { connection: "close", host: "api.test", "sec-fetch-mode": "cors", accept: "a/b" },
    ],
    [{ headers: { range: "bytes=0-" } }, { "accept-encoding": "identity" }],
    [{ headers: { range: "bytes=0-", "accept-encoding": "br" } }, { "accept-encoding": "br, identity" }],
    [{ headers: { "content-length": "3" } }, { "content-length": undefined }],
    [{ cache: "no-cache" }, { "cache-control": "max-age=0", pragma: undefined }],
    [{ cache: "no-store" }, { "cache-control": "no-cache", pragma: "no-cache" }],
    [
      { cache: "reload", headers: { "cache-control": "a" } },
      { "cache-control": "a", pragma: "no-cache" },
    ],
    [{ cache: "force-cache", headers: { "if-match": "a" } }, { pragma: undefined }],
    ...["if-modified-since", "if-none-match", "if-unmodified-since", "if-match", "if-range"].map(
      (name): [object, { pragma: string }] => [{ headers: { [name]: "a" } }, { pragma: "no-cache" }],
    ),
    ...["POST", "PUT", "PATCH", "QUERY", "PROPFIND", "PROPPATCH"].map(
      (method): [object, Record<string, string>] => [{ method }, { "content-length": "0" }],
    ),
    [{ method: "DELETE", body: "a" }, { "content-length": "1" }],
    [streamed("a"), { "transfer-encoding": "chunked", "content-length": undefined }],
    [streamed(""), { "transfer-encoding": undefined, "content-length": "0" }],
    [
      { ...streamed("a"), headers: { "content-length": "1" } },
      { "transfer-encoding": undefined, "content-length": "1" },
    ],
  ])("for %j", async ([init, expected]) => {
    const { headers } = await sent(API, init);
    expect(Object.keys(expected).map((name) => headers[name])).toEqual(Object.values(expected));
  });

  test("tell a Request's stream from its text", async () => {
    expect((await sent(new Request(API, streamed("a")))).headers["transfer-encoding"]).toBe("chunked");
    expect((await sent(new Request(API, { method: "PUT", body: "a" }))).headers["content-length"]).toBe("1");
  });

  test("leave br out over plain http", async () => {
    expect((await sent("http://api.test")).headers["accept-encoding"]).toBe("gzip, deflate");
  });

  test.for([
    ["", "https://app.test/x", "https://app.test/p?q"],
    ["", API, "https://app.test/"],
    ["", "http://api.test", undefined],
    ["", "http://127.0.0.1", "https://app.test/"],
    ["", "http://a.localhost", "https://app.test/"],
    ["no-referrer", API, undefined],
    ["origin", "https://app.test", "https://app.test/"],
    ["strict-origin", "https://app.test", "https://app.test/"],
    ["strict-origin", "http://api.test", undefined],
    ["same-origin", "https://app.test", "https://app.test/p?q"],
    ["same-origin", API, undefined],
    ["origin-when-cross-origin", "http://api.test", "https://app.test/"],
    ["no-referrer-when-downgrade", API, "https://app.test/p?q"],
    ["no-referrer-when-downgrade", "http://api.test", undefined],
    ["unsafe-url", "http://api.test", "https://app.test/p?q"],
  ] as const)("give the referrer under the policy '%s' to %s", async ([referrerPolicy, url, expected]) => {
    expect(
      (await sent(url, { referrer: "https://u:p@app.test/p?q#r", referrerPolicy })).headers["referer"],
    ).toBe(expected);
  });

  test.for([
    [
      "transfer-encoding",
      "chunked",
      "InvalidArgumentError",
      "UND_ERR_INVALID_ARG",
      "invalid transfer-encoding header",
    ],
    ["keep-alive", "1", "InvalidArgumentError", "UND_ERR_INVALID_ARG", "invalid keep-alive header"],
    ["upgrade", "x", "InvalidArgumentError", "UND_ERR_INVALID_ARG", "invalid upgrade header"],
    ["a", "\u0001", "InvalidArgumentError", "UND_ERR_INVALID_ARG", "invalid a header"],
    ["content-length", "x", "InvalidArgumentError", "UND_ERR_INVALID_ARG", "invalid content-length header"],
    ["expect", "100-continue", "NotSupportedError", "UND_ERR_NOT_SUPPORTED", "expect header not supported"],
    [
      "content-length",
      "9",
      "RequestContentLengthMismatchError",
      "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH",
      "Request body length does not match content-length header",
    ],
  ] as const)("cannot include %s: %j", async ([header, value, name, code, message]) => {
    await expect(
      sent(API, { method: "POST", body: "a", headers: { [header]: value } }),
    ).rejects.toMatchObject({ cause: { name, code, message } });
  });
});

describe("a streamed upload", () => {
  test("arrives when it ends, on the clock", async ({ http, clock }) => {
    http.post(API, {});
    async function* body() {
      yield Buffer.from("a");
      await clock.sleep(1000);
      yield Buffer.from("b");
    }
    await clock.run(() => http.fetch(API, { method: "POST", body: body(), duplex: "half" }));
    expect(http.requests).toMatchObject([{ text: "ab", time: START + 1000 }]);
  });

  test("that fails is the cause of the call's failure", async () => {
    const body = new ReadableStream({ start: (controller) => controller.error(new Error("boom")) });
    await expect(sent(API, { ...streamed(""), body })).rejects.toMatchObject(failedFor("boom"));
  });

  test.for(["at once", "later"])("is cancelled by an abort %s", async (when, { http, clock }) => {
    const [controller, reasons] = [new AbortController(), [] as unknown[]];
    const body = new ReadableStream({ cancel: (reason) => void reasons.push(reason) });
    const outcome = http
      .fetch(API, { ...streamed(""), body, signal: controller.signal })
      .catch((error: unknown) => error);
    await { "at once": () => undefined, later: () => clock.advance(0) }[when]!();
    controller.abort("why");
    await clock.advance(0);
    expect([await outcome, reasons, http.requests]).toEqual(["why", ["why"], []]);
  });
});

describe("a redirect", () => {
  test.for<[string | undefined, RequestInit, string]>([
    ["data:,a", {}, "URL scheme must be a HTTP(S) scheme"],
    ["https://[", {}, "Invalid URL"],
    ["https://a@api.test/", {}, 'cross origin not allowed for request mode "cors"'],
    ["https://:a@api.test/", {}, 'cross origin not allowed for request mode "cors"'],
    ["https://other.test/", { mode: "same-origin" }, 'request mode cannot be "same-origin"'],
    ["https://api.test:25/", {}, "bad port"],
    ["/next", streamed("a"), ""],
    [undefined, { redirect: "error" }, "unexpected redirect"],
  ])("to %s fails with %j", async ([location, init, message], { http }) => {
    http.all(API, { status: 307, headers: { location } });
    await expect(http.fetch(API, init)).rejects.toMatchObject(failedFor(message));
  });

  test("with no location is the answer", async ({ http }) => {
    http.get(API, { status: 302, text: "here" });
    expect(await (await http.fetch(API)).text()).toBe("here");
  });

  test.for([
    [303, "PUT", "GET"],
    [303, "HEAD", "HEAD"],
    [302, "PUT", "PUT"],
    [301, "POST", "GET"],
  ] as const)("of %d turns %s into %s", async ([status, method, expected], { http }) => {
    http.all("*", [{ status, headers: { location: "/Ã©#part" } }, {}]);
    const { type } = await http.fetch(API, { method });
    expect([type, http.requests[1]]).toMatchObject(["basic", { method: expected, url: `${API}%C3%A9` }]);
  });

  test("drops the body's headers with the body, and credentials across origins", async ({ http }) => {
    const names = [
      "content-encoding",
      "content-language",
      "content-location",
      "content-type",
      "content-length",
      "proxy-authorization",
      "host",
      "kept",
    ];
    http.all("*", [
      { status: 303, headers: { location: "http://other.test", "referrer-policy": "origin, no-referrer" } },
      {},
    ]);
    const { type } = await http.fetch(API, {
      ...streamed("a"),
      referrer: API,
      referrerPolicy: "unsafe-url",
      headers: names.map((name) => [name, "1"]),
    });
    const { callerHeaders, headers } = http.requests[1]!;
    expect([type, callerHeaders, headers["referer"]]).toEqual(["cors", { kept: "1" }, undefined]);
  });
});

describe("a status", () => {
  test("of 407 fails the call", async ({ http }) => {
    http.get(API, { status: 407 });
    await expect(http.fetch(API)).rejects.toMatchObject(failedFor(""));
  });

  test("of 421 is tried once more, unless the body was a stream", async ({ http }) => {
    http.all(API, { status: 421 }, { times: 3 });
    expect([(await http.fetch(API)).status, (await http.fetch(API, streamed("a"))).status]).toEqual([
      421, 421,
    ]);
    expect(http.requests.map(({ method }) => method)).toEqual(["GET", "GET", "POST"]);
  });
});

describe("integrity", () => {
  const digest = (algorithm: string, text: string) =>
    `${algorithm}-${createHash(algorithm).update(text).digest("base64")}`;

  test.for([
    digest("sha256", "ab"),
    `${digest("sha512", "x")} ${digest("sha512", "ab")} ${digest("sha384", "x")}`,
    "md5-x",
  ])("passes %#", async (integrity, { http }) => {
    http.get(API, { body: ["a", "b"] });
    expect(await (await http.fetch(API, { integrity })).text()).toBe("ab");
  });

  test("goes by the strongest digest, and needs a body", async ({ http }) => {
    const integrity = `${digest("sha384", "x")} ${digest("sha256", "ab")}`;
    http.all(API, { text: "ab" });
    await expect(http.fetch(API, { integrity })).rejects.toMatchObject(failedFor("integrity mismatch"));
    await expect(http.fetch(API, { integrity, method: "HEAD" })).rejects.toMatchObject(failedFor(""));
  });
});

describe("what is not http", () => {
  test.for([
    ["data:,a%20%C3%A9", "text/plain;charset=US-ASCII", "a é"],
    ["data:Text/HTML; BASE64 ,aG k", "text/html", "hi"],
    ["data:;base64;a=b,c,d", "text/plain;a=b", "c,d"],
  ])("%s is read with no server", async ([url, ...expected], { http }) => {
    const response = await http.fetch(url!);
    expect([
      response.headers.get("content-type"),
      await response.text(),
      response.statusText,
      http.requests,
    ]).toEqual([...expected, "OK", []]);
  });

  test.for([
    ["data:;base64,?", "failed to fetch the data URL"],
    ["data:a", "failed to fetch the data URL"],
    ["file:///a.txt", "not implemented... yet..."],
    ["about:blank", "about scheme is not supported"],
    ["ftp://api.test", "unknown scheme"],
    ["http://api.test:6000", "bad port"],
    ["http://api.test:587", "bad port"],
  ])("%s fails as in fetch", async ([url, message], { http }) => {
    await expect(http.fetch(url!)).rejects.toMatchObject(failedFor(message!));
  });

  test.for<[string, RequestInit, string]>([
    ["blob:nodedata:1", {}, "blob: URLs, which can lead to a real file"],
    [API, { dispatcher: {} as never }, "the `dispatcher` option, which opens real connections"],
    [API, { mode: "no-cors" }, "the opaque response of a redirect"],
  ])("%s with %j is not modelled", async ([url, init, what], { http, journal }) => {
    http.get(API, { status: 302, headers: { location: "https://other.test" } });
    await expect(http.fetch(url, init)).rejects.toThrow(`The http fake does not model ${what}`);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unsupported" }]);
  });
});

test("options that a class instance inherits are read at every call", async ({ http }) => {
  const init = (method: string): RequestInit =>
    new (class {
      get method() {
        return method;
      }
    })();
  http.all(API, {});
  await http.fetch(API, init("PUT"));
  await http.fetch(API, init("DELETE"));
  expect(http.requests.map(({ method }) => method)).toEqual(["PUT", "DELETE"]);
});

test("a Request's own method is not taken from an earlier call with the same options", async ({ http }) => {
  http.all(API, {});
  await http.fetch(new Request(API, { method: "PUT" }));
  await http.fetch(API);
  expect(http.requests.map(({ method }) => method)).toEqual(["PUT", "GET"]);
});

test("a bad signal is refused even after a good call", async ({ http }) => {
  http.get(API, {});
  await http.fetch(API);
  await expect(http.fetch(API, { signal: {} as never })).rejects.toThrow(/Request.*signal/is);
});
