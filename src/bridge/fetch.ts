/** Leads `fetch` to the test's fakes, and decides for `node:http` too who answers a request. */
import { isThisMachine } from "../engine/index.js";
import { isAiHost } from "../fakes/ai/hosts.js";
import { isRequest } from "../fakes/http/response.js";
import { isHttp } from "../fakes/http/rules.js";
import { isLate } from "./leftovers.js";
import { type Host, route, stepOff } from "./route.js";

const unanswered = (): Promise<Response> => new Promise(() => {});

/** The fake that answers a request. Undefined for one that a real server on this machine is to get. */
export function fakeFor(host: Host, method: string, url: URL): typeof fetch | undefined {
  if (isLate(host, "a request") || host.refusesCaller()) return unanswered;
  const { ai, http } = host.ports;
  if (host.hasRoute(method, url)) return http.fetch;
  if (isAiHost(url)) return ai.fetch;
  return isThisMachine(url.hostname) ? undefined : http.fetch;
}

export function routeFetch(): void {
  route(globalThis, "fetch", (host, args, original) => {
    const [input, init] = args as Parameters<typeof fetch>;
    const request = isRequest(input) ? input : undefined;
    const url = URL.parse(request?.url ?? String(input));
    // A DOM's fetch can resolve a relative URL, and then sends it through `node:http`. Node's refuses it.
    if (!url) return original(...args);
    const method = String(init?.method ?? request?.method ?? "GET").toUpperCase();
    const fake = isHttp(url) ? fakeFor(host, method, url) : undefined;
    // Node's fetch keeps one timer for all its connections, which must not become a test's.
    if (!fake) return stepOff(() => original(...args));
    // A dispatcher only says how to connect, and no connection is made.
    return init?.dispatcher
      ? fake(input, { ...init, dispatcher: undefined })
      : Reflect.apply(fake, undefined, args);
  });
}
