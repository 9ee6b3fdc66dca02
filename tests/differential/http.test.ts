/** Generated calls and server behaviours, run on real fetch and on the fake. `HTTP_RUNS` and `HTTP_SEED` make a longer run. */
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createFakePorts, type HttpReply } from "../../src/fakes/index.js";
import { Loopback } from "../support/http-loopback.js";

const RUN = {
  timeout: 60_000,
  numRuns: Number(process.env["HTTP_RUNS"] ?? 300),
  seed: Number(process.env["HTTP_SEED"] ?? 1),
};
const IS_NODE_24 = Number.parseInt(process.versions.node) >= 24;
const of = fc.constantFrom;
const rarely = <T>(...values: T[]) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, of(...values));
const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  of("", '{"a":[1,"é"]}', "\uFEFF[1]", "a=1&b=2", "\uD800", "x".repeat(100_000)),
);

const BODIES = {
  text: (content: string) => content,
  bytes: (content: string) => Buffer.from(`..${content}`).subarray(2),
  blob: (content: string) => new Blob([content], { type: "a/b" }),
  params: (content: string) => new URLSearchParams({ content }),
  stream: (content: string) => new Blob([content]).stream(),
  form(content: string) {
    const form = new FormData();
    form.append("field", content);
    form.append("file", new Blob([content]), "a.txt");
    return form;
  },
  async *generator(content: string) {
    // An empty chunk would stall Node 20.
    yield Buffer.from(`${content}.`);
    yield Buffer.from("end");
  },
};

const ENCODINGS: Record<string, [header: string, encode: (bytes: Buffer) => Buffer]> = {
  gzip: ["GZip", (bytes) => gzipSync(bytes)],
  deflate: ["deflate", (bytes) => deflateSync(bytes)],
  raw: ["deflate", (bytes) => deflateRawSync(bytes)],
  br: ["br", (bytes) => brotliCompressSync(bytes)],
  twice: ["x-gzip, br", (bytes) => brotliCompressSync(gzipSync(bytes))],
  unknown: ["gzip, other", (bytes) => bytes],
  truncated: ["gzip", (bytes) => gzipSync(bytes).subarray(0, -6)],
};

const HEADERS: [string, string][] = [
  ["Authorization", "Bearer a"],
  ["cookie", "a=1"],
  ["Cookie", "b=2"],
  ["proxy-authorization", "x"],
  ["X-Id", " padded "],
  ["x-id", "é"],
  ["content-type", "application/json"],
  ["content-language", "en"],
  ["accept", "text/html"],
  ["user-agent", "app"],
  ["host", "other.test"],
  ["range", "bytes=0-1"],
  ["accept-encoding", "br"],
  ["if-none-match", '"a"'],
  ["cache-control", "max-age=5"],
  ["connection", "close"],
  ["sec-fetch-mode", "x"],
  ["origin", "https://app.test"],
  ["x-empty", ""],
];

// Node 20 gets the other policies wrong, and the fake follows Node 24.
const POLICIES = ["origin", "unsafe-url", "strict-origin", "strict-origin-when-cross-origin"];
if (IS_NODE_24) POLICIES.push("no-referrer", "no-referrer-when-downgrade");

const call = fc.record({
  path: of("/", "/a b/é?q=ü &r#part", "/a/../b//c?", "/%zz%2f"),
  method: of(
    undefined,
    "GET",
    "get",
    "HEAD",
    "POST",
    "POST",
    "post",
    "PUT",
    "PATCH",
    "DELETE",
    "OPTIONS",
    "PROPFIND",
  ),
  headers: fc.subarray(HEADERS, { maxLength: 4 }),
  badHeader: fc.oneof(
    { weight: 4, arbitrary: fc.constant(undefined) },
    rarely<[string, string]>(
      ["expect", "x"],
      ["upgrade", "x"],
      ["a", "\u0001"],
      ["a b", "c"],
      ["content-length", "x"],
      ["a", "€"],
    ),
  ),
  body: fc.option(fc.tuple(of(...(Object.keys(BODIES) as (keyof typeof BODIES)[])), text), { freq: 2 }),
  input: of("string", "string", "URL", "Request", "Request and options"),
  options: fc.record({
    redirect: rarely("manual" as const, "error" as const),
    cache: rarely("no-store" as const, "reload" as const, "no-cache" as const, "force-cache" as const),
    mode: rarely("same-origin" as const),
    credentials: rarely("omit" as const),
    referrerPolicy: rarely(...POLICIES),
  }),
  referrer: rarely("/page?q#part", "https://u:p@app.test/page?q", ""),
  hasSignal: fc.boolean(),
  integrity: rarely("right", "wrong"),
  reader: of("text", "json", "arrayBuffer", "blob", "clone", "stream", "twice"),
});

const behaviour = fc.record({
  status: of(
    200,
    200,
    200,
    201,
    204,
    205,
    299,
    301,
    302,
    303,
    304,
    307,
    308,
    400,
    401,
    404,
    407,
    418,
    421,
    500,
    503,
    999,
  ),
  location: of(
    "/next",
    "/next",
    "../up?q#part",
    "OTHER/away",
    "OTHER/away",
    "/Ã©",
    "http://[",
    "data:,x",
    "USER",
    undefined,
  ),
  headers: fc.subarray<[string, string]>([
    ["Set-Cookie", "a=1"],
    ["set-cookie", "b=2, c"],
    ["x-a", "1"],
    ["X-A", "é"],
    ["content-type", "Text/HTML; Charset=latin1"],
    ["referrer-policy", "origin"],
  ]),
  content: text,
  encoding: rarely(...Object.keys(ENCODINGS)),
  framing: of("whole", "whole", "whole", "whole", "chunks", "chunks", "cut", "short", "dropped"),
});

type Call = typeof call extends fc.Arbitrary<infer T> ? T : never;
type Behaviour = typeof behaviour extends fc.Arbitrary<infer T> ? T : never;

const LAST: Behaviour = {
  status: 200,
  location: undefined,
  headers: [],
  content: "last",
  encoding: undefined,
  framing: "whole",
};
const loopback = new Loopback();
afterAll(() => loopback.close());

/** What both servers send. Only a plain 200 breaks mid-body: elsewhere the break races the client's next step. */
function plan(
  { status, location, headers, content, encoding, framing }: Behaviour,
  { method, integrity }: Call,
) {
  // Node's second try fails if the first answer is still arriving.
  if (status === 421)
    return {
      status,
      headers: [["content-length", "0"]] as typeof headers,
      bytes: Buffer.alloc(0),
      framing: "whole",
    };
  const [coding, encode] = ENCODINGS[encoding ?? ""] ?? [];
  const bytes = encode?.(Buffer.from(content)) ?? Buffer.from(content);
  const canBreak = status === 200 && method !== "HEAD" && !integrity && bytes.length > 0;
  if (!canBreak && (framing === "cut" || framing === "short")) framing = "whole";
  const all = [...headers];
  if (coding) all.push(["content-encoding", coding]);
  if (location)
    all.push([
      "location",
      location.replace("OTHER", origins[1]!).replace("USER", origins[0]!.replace("//", "//u:p@")),
    ]);
  const hasBody = status !== 204 && status !== 304;
  if (hasBody && (framing === "whole" || framing === "short"))
    all.push(["content-length", String(bytes.length + Number(framing === "short"))]);
  return { status, headers: all, bytes, framing };
}

/** Cases in which Node departs from the standard, and the fake does not follow it. */
function meetsNodeBug({ options, headers, body }: Call, behaviours: Behaviour[]): boolean {
  return behaviours.some(
    ({ status, location, framing }) =>
      // The second try carries headers left over from the first.
      (status === 421 && options.redirect === "error") ||
      // The location's password stays in the response's URL.
      (location === "USER" && options.mode !== undefined) ||
      // On a connection that was to close anyway, a broken body can pass for a whole one.
      (/cut|short/.test(framing) && headers.some(([name]) => name === "connection")) ||
      // Node 20 cannot send bytes a second time.
      (!IS_NODE_24 && body?.[0] === "bytes" && [301, 302, 307, 308, 421].includes(status)),
  );
}

let script: ReturnType<typeof plan>[] = [];
let received: unknown[] = [];

function receive(method: string, url: string, headers: object, body: Uint8Array): void {
  const stable = (value: string) => value.replaceAll(/undici-\d+/g, "undici");
  const sorted = JSON.stringify(Object.entries(headers).sort());
  // Node 20 leaves a bare "?" out of the request line.
  received.push([
    method,
    url.replace(/\?$/, ""),
    stable(sorted),
    stable(Buffer.from(body).toString("latin1")),
  ]);
}

const origins = await Promise.all(
  [0, 1].map(() =>
    loopback.listen(async (request, response) => {
      const body = await buffer(request);
      const headers = Object.entries(request.headersDistinct).map(([name, values]) => [
        name,
        values!.join(", "),
      ]);
      receive(
        request.method!,
        `http://${request.headers.host}${request.url}`,
        Object.fromEntries(headers),
        body,
      );
      const next = script.shift()!;
      if (next.framing === "dropped") return response.destroy();
      response.writeHead(next.status, next.headers.flat());
      if (next.framing === "cut" || next.framing === "short")
        return response.write(next.bytes, () => request.socket.end());
      response.write(next.bytes.subarray(0, 1));
      return response.end(next.bytes.subarray(1));
    }),
  ),
);

function fakeReply(
  { status, headers, bytes, framing }: ReturnType<typeof plan>,
  { content, encoding }: Behaviour,
): HttpReply | Response {
  if (framing === "dropped") return Response.error();
  const isText = !encoding && headers.some(([name]) => name === "content-type");
  if (framing === "whole" || framing === "short") return { status, headers, body: isText ? content : bytes };
  return {
    status,
    headers,
    *body() {
      yield* [bytes.subarray(0, 1), bytes.subarray(1)];
      if (framing === "cut") throw new Error("the server's own");
    },
  };
}

function describeError(error: unknown): unknown {
  const { name, message, cause } = error as Error & { cause?: Error & { code?: string } };
  return { name, message, cause: cause?.code ?? cause?.message };
}

async function read(response: Response, reader: Call["reader"]): Promise<unknown> {
  if (reader === "arrayBuffer") return Buffer.from(await response.arrayBuffer()).toString("hex");
  if (reader === "blob") return response.blob().then(async (blob) => [blob.type, await blob.text()]);
  if (reader === "stream") return response.body && (await buffer(response.body)).toString("hex");
  if (reader === "twice") return [await response.text(), await response.json().catch(describeError)];
  if (reader !== "clone") return response[reader as "text"]();
  const copy = response.clone();
  return [
    copy.url,
    copy.type,
    copy.redirected,
    [...copy.headers.getSetCookie()],
    ...(await Promise.all([copy.text(), response.text()])),
  ];
}

async function observe(fetcher: typeof fetch, given: Call): Promise<unknown> {
  const { path, method, headers, badHeader, body, input, options, referrer, integrity, reader } = given;
  const url = origins[0] + path;
  const pairs = badHeader ? [...headers, badHeader] : headers;
  const chosen = {
    ...options,
    method,
    headers: input === "string" ? Object.fromEntries(pairs) : pairs,
    body: body ? BODIES[body[0]](body[1]) : undefined,
    duplex: "half",
    signal: given.hasSignal ? new AbortController().signal : undefined,
    referrer: referrer?.startsWith("/") ? origins[0] + referrer : referrer,
    integrity:
      integrity &&
      `sha256-${createHash("sha256")
        .update(integrity === "right" ? "last" : "")
        .digest("base64")}`,
  } as RequestInit;
  let response: Response;
  try {
    response = await (input.startsWith("Request")
      ? fetcher(new Request(url, chosen), input === "Request" ? undefined : { keepalive: false })
      : fetcher(input === "URL" ? new URL(url) : url, chosen));
  } catch (error) {
    return describeError(error);
  }
  const { status, statusText, ok, redirected, type } = response;
  const shown = [...response.headers].filter(
    ([name]) => !/^(?:date|connection|keep-alive|transfer-encoding)$/.test(name),
  );
  const content = await read(response, reader).catch(describeError);
  return {
    status,
    statusText,
    ok,
    redirected,
    type,
    url: response.url,
    shown,
    content,
    used: response.bodyUsed,
    locked: response.body?.locked,
  };
}

test(
  "the client and the servers see the same on the fake as on real fetch",
  { timeout: 3_600_000 },
  async () => {
    const property = fc.asyncProperty(
      call,
      fc.array(behaviour, { maxLength: 3 }),
      async (given, behaviours) => {
        fc.pre(!meetsNodeBug(given, behaviours));
        const all = [...behaviours, LAST];
        const plans = all.map((each) => plan(each, given));
        [script, received] = [[...plans], []];
        const real = { client: await observe(fetch, given), servers: received };

        const { http } = createFakePorts();
        // An earlier call with the same options must leave no trace on this one.
        http.all("*", {});
        await observe(http.fetch, { ...given, body: given.body && [given.body[0], "earlier"] });
        const earlier = http.requests.length;
        http.all(
          "*",
          plans.map((each, at) => fakeReply(each, all[at]!)),
        );
        received = [];
        const client = await observe(http.fetch, given);
        for (const { method, url, headers, bytes } of http.requests.slice(earlier))
          receive(method, url, headers, bytes);
        expect({ client, servers: received }).toEqual(real);
      },
    );
    await fc.assert(property, RUN);
  },
);

test("a data: URL reads the same", async () => {
  const part = fc.array(
    of(
      "text/HTML",
      ";",
      "base64",
      ";base64",
      "; ",
      "charset=x",
      ",",
      "aGk=",
      "aGk",
      "%41",
      "%",
      "é",
      "x#y",
      "?",
    ),
    { maxLength: 5 },
  );
  const get = (fetcher: typeof fetch, url: string) =>
    fetcher(url).then(
      async (response) => [response.url, [...response.headers], await read(response, "arrayBuffer")],
      describeError,
    );
  const property = fc.asyncProperty(part, part, async (label, data) => {
    const url = `data:${label.join("")},${data.join("")}`;
    expect(await get(createFakePorts().http.fetch, url)).toEqual(await get(fetch, url));
  });
  await fc.assert(property, RUN);
});
