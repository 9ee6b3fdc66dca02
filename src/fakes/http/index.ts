import { type Engine, type PortTraits, snapshot, withGetter } from "../../engine/index.js";
import { ANYTHING, checkFields, each } from "../../options/index.js";
import type { Http } from "../../ports/http.js";
import { Client } from "./client.js";
import { faultsOf, signalOfCall, targetOf } from "./faults.js";
import { compilePattern, originPattern } from "./pattern.js";
import { REQUEST_FIELDS } from "./request-fields.js";
import { isResponse } from "./response.js";
import { ANY } from "./router.js";
import { REFUSED, Server } from "./server.js";
import type { AddHttpRoute, FakeHttp, HttpApp, HttpRouteOptions } from "./types.js";

export type { FakeHttp, RecordedRequest } from "./types.js";

const TRAITS: PortTraits = {
  isRemote: true,
  runsHandlers: true,
  timeoutHint: "{ signal: clock.timeout(ms) }",
  delaysAnswer: true,
  callLimit: 110_000,
  signal: signalOfCall,
  showArgs(call) {
    const { method, url } = targetOf(call);
    return `${method} ${url}`;
  },
  showValue: (value) => (isResponse(value) ? String(value.status) : undefined),
  faults: faultsOf,
};

function checked(options: HttpRouteOptions = {}): HttpRouteOptions {
  const advice = "For a slow server, use journal.on(http.fetch).delays(ms).";
  checkFields("The options of a route", options, { times: ANYTHING, when: ANYTHING }, advice);
  if (options.when !== undefined)
    checkFields("A route's `when`", options.when, each(REQUEST_FIELDS, ANYTHING));
  return { ...options, when: snapshot(options.when) };
}

export function createFakeHttp(engine: Engine): FakeHttp {
  const server = new Server(engine);
  const client = new Client(engine, server);
  const effects: Http = { fetch: (input, init) => client.fetch(input, init) };
  const route =
    (method: string): AddHttpRoute =>
    (pattern, reply, options) =>
      server.add(method, compilePattern(pattern), reply, checked(options));

  const traits: PortTraits = {
    ...TRAITS,
    hasRoute: (method, url) => server.covers(method, url),
    onAnswer: (_call, args) => client.recorderOf(...(args as Parameters<typeof fetch>)),
  };
  const http = engine.fake("http", effects, () => "prompt", traits, {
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
  });
  return withGetter(http, "requests", () => server.log.list());
}
