import { type Call, type Engine, failsBefore, type Fault, type PortTraits } from "../../engine/index.js";
import { ANYTHING, checkFields, each } from "../../options/index.js";
import type { Http } from "../../ports/http.js";
import type { Flow } from "./body.js";
import { Client, signalOf } from "./client.js";
import { httpErrors } from "./errors.js";
import { compilePattern, originPattern } from "./pattern.js";
import { REQUEST_FIELDS } from "./request-fields.js";
import { createResponse, type Head, isRequest, isResponse } from "./response.js";
import { ANY } from "./router.js";
import { REFUSED, Server } from "./server.js";
import type { AddHttpRoute, FakeHttp, HttpApp, HttpRouteOptions } from "./types.js";

export type { FakeHttp, RecordedRequest } from "./types.js";

type FetchCall = Call<Parameters<typeof fetch>>;

/** What a call asked for, read so that bad arguments cannot make it throw. */
function targetOf(call: Call): { method: string; url: string } {
  const [input, init] = (call as FetchCall).args;
  const request = isRequest(input) ? input : undefined;
  return {
    method: String(init?.method ?? request?.method ?? "GET").toUpperCase(),
    url: request?.url ?? String(input),
  };
}

/** A gateway answers in the server's place. */
function turnedAway(status: number, statusText: string): Fault {
  return {
    name: String(status),
    description: `the answer was ${status} ${statusText}`,
    strike(_proceed, call) {
      const { method, url } = targetOf(call);
      const headers = new Headers({
        "content-type": "text/plain",
        "content-length": `${statusText.length}`,
        "retry-after": "1",
      });
      const head = {
        status,
        statusText,
        headers,
        url: new URL(url.split("#")[0]!).href,
        redirected: false,
        type: "basic",
      } as const;
      return createResponse(head, method === "HEAD" ? null : statusText);
    },
  };
}

const CUT_SHORT: Fault = {
  name: "cut-short",
  description: "the connection closed in the middle of the body",
  async strike(proceed) {
    const response = (await proceed()) as Response;
    if (!response.body || response.headers.get("content-length") === "0") return response;
    const reader = (response.body as ReadableStream<Uint8Array>).getReader();
    let isCut = false;
    const flow: Flow = {
      cancel: (reason) => void reader.cancel(reason).catch(() => {}),
      async read() {
        const chunk = isCut ? undefined : (await reader.read()).value;
        isCut = true;
        if (chunk && chunk.length > 1) return chunk.slice(0, chunk.length / 2);
        throw httpErrors.cutShort(response.url || undefined);
      },
    };
    return createResponse(response as Head, flow);
  },
};

const FAULTS: readonly Fault[] = [
  failsBefore("refused", "the connection was refused", (call) => httpErrors.refused(targetOf(call).url)),
  {
    name: "dropped",
    description: "the connection dropped after the server had acted",
    async strike(proceed, call) {
      await ((await proceed()) as Response).body?.cancel().catch(() => {});
      throw httpErrors.dropped(targetOf(call).url);
    },
  },
  turnedAway(503, "Service Unavailable"),
  turnedAway(429, "Too Many Requests"),
  CUT_SHORT,
];

const signal = (call: Call): AbortSignal | undefined => signalOf(call.args[0], (call as FetchCall).args[1]);

const TRAITS: PortTraits = {
  isRemote: true,
  runsHandlers: true,
  timeoutHint: "{ signal: clock.timeout(ms) }",
  delaysAnswer: true,
  callLimit: 110_000,
  signal,
  showArgs(call) {
    const { method, url } = targetOf(call);
    return `${method} ${url}`;
  },
  showValue: (value) => (isResponse(value) ? String(value.status) : undefined),
  faults(call) {
    const { method, url } = targetOf(call);
    if (!/^https?:/i.test(url) || !URL.canParse(url) || signal(call)?.aborted) return [];
    return FAULTS.filter((fault) => fault !== CUT_SHORT || method !== "HEAD");
  },
};

function checked(options: HttpRouteOptions = {}): HttpRouteOptions {
  const advice = "For a slow server, use journal.on(http.fetch).delays(ms).";
  checkFields("The options of a route", options, { times: ANYTHING, when: ANYTHING }, advice);
  if (options.when !== undefined)
    checkFields("A route's `when`", options.when, each(REQUEST_FIELDS, ANYTHING));
  return options;
}

export function createFakeHttp(engine: Engine): FakeHttp {
  const server = new Server(engine);
  const client = new Client(engine, server);
  const effects: Http = { fetch: (input, init) => client.fetch(input, init) };
  const route =
    (method: string): AddHttpRoute =>
    (pattern, reply, options) =>
      server.add(method, compilePattern(pattern), reply, checked(options));

  const traits: PortTraits = { ...TRAITS, hasRoute: (method, url) => server.covers(method, url) };
  return engine.fake("http", effects, () => "prompt", traits, {
    get: route("GET"),
    post: route("POST"),
    put: route("PUT"),
    patch: route("PATCH"),
    delete: route("DELETE"),
    head: route("HEAD"),
    all: route(ANY),
    serve(origin: string | URL, app: HttpApp): void {
      const handle = typeof app === "function" ? app : app?.fetch?.bind(app);
      if (!handle)
        throw new TypeError(
          "http.serve takes a function from a Request to a Response, or an app with a `fetch` method.",
        );
      // An app's second parameter is its own, such as Hono's bindings.
      server.add(ANY, originPattern(origin), (request: Request) => handle(request), {});
    },
    refuse(origin: string | URL, options?: HttpRouteOptions): void {
      server.add(ANY, originPattern(origin), REFUSED, checked(options));
    },
    get requests() {
      return server.log.list();
    },
  });
}
