import { inspect } from "node:util";
import { Hono } from "hono";
import { httpErrorSchemas } from "../../contracts/index.js";
import { type Entry } from "../../engine/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts, httpErrors, type HttpReply } from "../index.js";

const API = "https://api.test/";
const caught = (error: unknown) => error;

describe("time", () => {
  test("a silent endpoint is pending at 29,999 ms and times out at 30,000", async ({ http, clock }) => {
    const outcomes: unknown[] = [];
    http.get(API, () => new Promise(() => {}));
    http.fetch(API, { signal: clock.timeout(30_000) }).catch((error: Error) => outcomes.push(error.name));
    await clock.advance(29_999);
    expect(outcomes).toEqual([]);
    await clock.advance(1);
    expect(outcomes).toEqual(["TimeoutError"]);
  });

  test.for([
    ["the options'", (signal: AbortSignal) => [API, { signal }] as const],
    ["a Request's own", (signal: AbortSignal) => [new Request(API, { signal }), {}] as const],
  ] as const)(
    "a 2 s deadline on %s signal beats a reply delayed 5 s, which the server did get",
    async ([, args], { http, clock, journal }) => {
      http.get(API, {});
      journal.on(http.fetch).delays(5000);
      const [input, init] = args(clock.timeout(2000));
      await expect(clock.run(() => http.fetch(input, init))).rejects.toMatchObject({ name: "TimeoutError" });
      expect([clock.monotonic(), http.requests.length, clock.pending]).toEqual([2000, 1, []]);
    },
  );

  test("a null signal frees a call from its Request's", async ({ http }) => {
    http.get(API, {});
    expect(
      (await http.fetch(new Request(API, { signal: AbortSignal.abort() }), { signal: null })).status,
    ).toBe(200);
  });

  test("an abort straight after the call keeps it from the server", async ({ http, clock }) => {
    const controller = new AbortController();
    const outcome = http.fetch(API, { signal: controller.signal }).catch(caught);
    controller.abort("why");
    await clock.advance(0);
    expect([await outcome, http.requests]).toEqual(["why", []]);
  });

  test("a Blob body never loses a race with a timeout", async ({ http, clock }) => {
    http.post(API, { body: new Blob(["b"]) });
    const text = await clock.run(async () =>
      (await http.fetch(API, { method: "POST", body: new Blob(["a"]), signal: clock.timeout(1) })).text(),
    );
    expect([text, clock.monotonic()]).toEqual(["b", 0]);
  });
});

describe("a handler", () => {
  test("gets the request as a server would", async ({ http }) => {
    http.post("/:id", async (request) => ({
      json: [request.method, request.url, request.headers.get("host"), await request.text()],
    }));
    expect(await (await http.fetch(`${API}7#part`, { method: "POST", body: "a" })).json()).toEqual([
      "POST",
      `${API}7`,
      "api.test",
      "a",
    ]);
  });

  test("that throws is a problem with its stack, not a 500", async ({ http, journal }) => {
    const error = new Error("boom");
    http.get(API, () => Promise.reject(error));
    const outcome = await http.fetch(API).catch(caught);
    expect(journal.takeProblems()).toEqual([outcome]);
    expect(outcome).toMatchObject({
      kind: "threw",
      cause: error,
      message: expect.stringMatching(
        /^The handler for GET https:\/\/api.test\/ threw: Error: boom\n.*http\.test\.ts/,
      ),
    });
  });

  test("that meets a problem does not make a second", async ({ http, journal }) => {
    http.get(API, () => http.fetch(`${API}missing`));
    await http.fetch(API).catch(caught);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });

  test("can pass on another route's response", async ({ http }) => {
    http.get("/inner", { status: 201, json: 1 });
    http.get(API, () => http.fetch(`${API}inner`));
    const response = await http.fetch(API);
    expect([response.status, response.url, await response.json()]).toEqual([201, API, 1]);
  });

  test("that gives no reply, or a used one, is a problem", async ({ http, journal }) => {
    const used = new Response("a");
    await used.text();
    http.get(API, [() => undefined as never, () => used]);
    await Promise.allSettled([http.fetch(API), http.fetch(API)]);
    expect(journal.takeProblems().map(({ message }) => message)).toEqual([
      `The reply to GET ${API} cannot be sent. A reply must be an object, with any of status, statusText, headers, json, text, body, events, stalls. To send a value, write { json: value } or { text: value }.`,
      `The reply to GET ${API} cannot be sent. This Response's body has been read. Make a new Response for each request.`,
    ]);
  });

  test("that stops because the client went is no problem", async ({ http, clock, journal }) => {
    http.get(API, [
      ({ signal }) => clock.sleep(5000, { signal }).then(() => ({})),
      ({ signal }) => clock.sleep(20).then(() => Promise.reject(signal.reason)),
      () => clock.sleep(20).then(() => Promise.reject(new Error("its own"))),
    ]);
    for (let call = 0; call < 3; call++) void http.fetch(API, { signal: clock.timeout(10) }).catch(caught);
    await clock.advance(20);
    expect([clock.pending, journal.takeProblems()]).toMatchObject([[], [{ cause: { message: "its own" } }]]);
  });

  test("that answers too late has its body cancelled", async ({ http, clock }) => {
    let cancels = 0;
    http.get(API, () =>
      clock.sleep(20).then(() => ({ body: new ReadableStream({ cancel: () => void cancels++ }) })),
    );
    void http.fetch(API, { signal: clock.timeout(10) }).catch(caught);
    await clock.advance(20);
    expect(cancels).toBe(1);
  });

  test("hears of a cancelled body, and not of a finished one", async ({ http }) => {
    const signals: AbortSignal[] = [];
    const answer = (body: HttpReply["body"]) => (request: Request) => (
      signals.push(request.signal),
      { body, headers: { "content-length": "1" } }
    );
    http.get(API, [answer(new ReadableStream()), answer(["a"])]);
    await (await http.fetch(API)).body!.cancel();
    await (await http.fetch(API)).text();
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
  });
});

describe("serve and refuse", () => {
  test("a Hono app answers its whole origin, with its own bindings", async ({ http }) => {
    const app = new Hono().post("/users/:id", async (c) =>
      c.json({ id: c.req.param("id"), body: await c.req.json(), env: c.env }, 201),
    );
    http.serve(new URL(API), app);
    const response = await http.fetch(`${API}users/7`, { method: "POST", body: "1" });
    expect([response.status, await response.json(), (await http.fetch(API)).status]).toEqual([
      201,
      { id: "7", body: 1 },
      404,
    ]);
  });

  test("a server can go down and come back", async ({ http }) => {
    http.serve(API, () => ({ text: "up" }));
    http.refuse(API, { times: 1 });
    await expect(http.fetch(`${API}a`)).rejects.toEqual(httpErrors.refused(API));
    expect([await (await http.fetch(API)).text(), http.requests.length]).toEqual(["up", 1]);
  });

  test("take only an origin and an app", ({ http }) => {
    expect(() => http.refuse(`${API}v1`)).toThrow("'https://api.test/v1' is not an origin.");
    expect(() => http.serve("api.test", () => ({}))).toThrow("'api.test' is not an origin.");
    expect(() => http.serve(API, {} as never)).toThrow(
      "http.serve takes a function from a Request to a Response",
    );
    expect(() => http.serve(API, undefined as never)).toThrow("http.serve takes a function");
  });
});

test("a response looks like the platform's", async ({ http }) => {
  http.get(API, {});
  const response = await http.fetch(API);
  expect([response.constructor, response.headers.constructor, String(response)]).toEqual([
    Response,
    Headers,
    "[object Response]",
  ]);
  expect(response.headers).toBe(response.headers);
  expect(inspect(response)).toMatch(/^Response \{\n {2}status: 200,.*url: 'https:\/\/api.test\/'/s);
  expect(() => response.headers.append("a", "b")).toThrow("immutable");
  expect(() => response.headers.delete("a")).toThrow("immutable");
});

test("a timeline line is the method, the URL and the status", async ({ http, journal }) => {
  http.all("*", { status: 201 });
  await http.fetch(`${API}?app_key=hunter2`, { method: "post", headers: { authorization: "hunter2" } });
  await http.fetch(new Request(API, { method: "PUT" }));
  await http.fetch(new URL(API));
  expect(journal.timeline().split("\n")).toEqual([
    `+0ms  http.fetch(POST ${API}?app_key=***) → 201`,
    `+0ms  http.fetch(PUT ${API}) → 201`,
    `+0ms  http.fetch(GET ${API}) → 201`,
  ]);
});

describe("faults", () => {
  async function faultsOf(...args: Parameters<typeof fetch>) {
    const { http, journal } = createFakePorts();
    await http.fetch(...args).catch(caught);
    const call = journal.calls[0] as Entry;
    return { call, faults: call.owner.port.traits.faults!(call) };
  }

  async function strike(name: string, reply: HttpReply, method = "POST") {
    const { call, faults } = await faultsOf(`${API}#part`, { method });
    const { http } = createFakePorts();
    http.all(API, reply);
    const fault = faults.find((each) => each.name === name)!;
    const outcome = await (async () => fault.strike(() => http.fetch(API, { method }), call))().catch(caught);
    return { outcome: outcome as Response, received: http.requests.length };
  }

  test("are offered only where they can happen", async () => {
    const { call, faults } = await faultsOf(API);
    expect(call.owner.port.traits.isRemote).toBe(true);
    expect(faults.map(({ name, description }) => `${name}: ${description}`)).toEqual([
      "refused: the connection was refused",
      "dropped: the connection dropped after the server had acted",
      "503: the answer was 503 Service Unavailable",
      "429: the answer was 429 Too Many Requests",
      "cut-short: the connection closed in the middle of the body",
      "stalled: the headers came, and then the body stopped coming",
    ]);
    const others = [
      faultsOf(API, { method: "HEAD" }),
      faultsOf("http://api.test/"),
      faultsOf("data:,http:"),
      faultsOf("http://["),
      faultsOf(API, { signal: AbortSignal.abort() }),
    ];
    expect((await Promise.all(others)).map((each) => each.faults.length)).toEqual([4, 6, 0, 0, 0]);
  });

  test("a refusal comes before the server acts, and a drop after", async () => {
    expect(await strike("refused", {})).toEqual({ outcome: httpErrors.refused(API), received: 0 });
    expect(await strike("dropped", {})).toEqual({ outcome: httpErrors.dropped(API), received: 1 });
    expect(await strike("dropped", { status: 204 })).toEqual({
      outcome: httpErrors.dropped(API),
      received: 1,
    });
  });

  test("a gateway answers in the server's place", async () => {
    const { outcome, received } = await strike("429", {});
    expect(outcome).toMatchObject({ status: 429, url: API, redirected: false, type: "basic" });
    expect([received, Object.fromEntries(outcome.headers), await outcome.text()]).toEqual([
      0,
      { "content-length": "17", "content-type": "text/plain", "retry-after": "1" },
      "Too Many Requests",
    ]);
    expect((await strike("503", {}, "HEAD")).outcome.body).toBe(null);
  });

  test("a body is cut in the middle", async () => {
    const reader = (await strike("cut-short", { text: "abcd" })).outcome.body!.getReader();
    expect((await reader.read()).value).toEqual(new TextEncoder().encode("ab"));
    await expect(reader.read()).rejects.toEqual(httpErrors.cutShort(API));
    await expect((await strike("cut-short", { text: "a" })).outcome.text()).rejects.toThrow("terminated");
  });

  test("nothing follows the cut in a body of several chunks", async () => {
    const reader = (await strike("cut-short", { body: ["abcd", "efgh"] })).outcome.body!.getReader();
    await reader.read();
    await expect(reader.read()).rejects.toThrow("terminated");
  });

  test.for([{ status: 204 }, {}])("an answer with no body cannot be cut: %j", async (reply) => {
    expect(await (await strike("cut-short", reply)).outcome.text()).toBe("");
  });
});

describe("httpErrors", () => {
  test.for(["refused", "dropped", "cutShort"] as const)("%s is complete", (name) => {
    expect(httpErrorSchemas[name].safeParse(httpErrors[name]()).error).toBe(undefined);
  });

  test.for<[Error, object]>([
    [httpErrors.refused(API), { message: "connect ECONNREFUSED api.test:443", errno: -111 }],
    [httpErrors.refused("http://localhost"), { address: "127.0.0.1", port: 80 }],
    [
      httpErrors.dropped("http://[::1]:81"),
      { socket: { remoteAddress: "::1", remotePort: 81, remoteFamily: "IPv6" } },
    ],
    [httpErrors.dropped(), { socket: { localAddress: "127.0.0.1", remoteFamily: "IPv4" } }],
    [
      httpErrors.unknownHost(),
      { message: "getaddrinfo ENOTFOUND unknown.invalid", errno: -3008, hostname: "unknown.invalid" },
    ],
    [httpErrors.reset(), { message: "read ECONNRESET", errno: -104 }],
    [
      httpErrors.connectTimeout(API),
      {
        name: "ConnectTimeoutError",
        code: "UND_ERR_CONNECT_TIMEOUT",
        message: "Connect Timeout Error (attempted address: api.test:443, timeout: 10000ms)",
      },
    ],
    [
      httpErrors.headersTimeout(),
      { name: "HeadersTimeoutError", code: "UND_ERR_HEADERS_TIMEOUT", message: "Headers Timeout Error" },
    ],
  ])("has the cause that Node gives: %#", ([error, cause]) => {
    expect(error).toMatchObject({ name: "TypeError", message: "fetch failed", cause });
  });
});
