/** Leads the default dispatcher of the `undici` package to the test's fakes. The client is undici's own; only its connection is replaced. */
import { sendInMemory } from "../engine/index.js";
import { httpErrors } from "../fakes/http/errors.js";
import { Exchange } from "./exchange.js";
import { fakeFor } from "./fetch.js";
import { type Host, route } from "./route.js";
import type { MemorySocket } from "./socket.js";

/** Where all copies of undici keep their default dispatcher, newest form first. The older form passes its requests to the newer. */
const SLOTS = [2, 1].map((form) => Symbol.for(`undici.globalDispatcher.${form}`));
const DEFAULT_TIMEOUT = 300_000;

interface Request {
  readonly origin: string | URL;
  readonly path: string;
  readonly method: string;
  readonly upgrade?: unknown;
  readonly headersTimeout?: number | null;
  readonly bodyTimeout?: number | null;
}

interface Agent {
  dispatch(request: Request, handler: unknown): boolean;
}

function connect(host: Host, url: URL, fake: typeof fetch, request: Request): MemorySocket {
  const { client } = new Exchange(host, url, fake);
  let timeoutError = httpErrors.headersTimeout;
  client.setTimeout(request.headersTimeout ?? DEFAULT_TIMEOUT, () =>
    client.destroy(timeoutError().cause as Error),
  );
  client.once("reply", () => {
    timeoutError = httpErrors.bodyTimeout;
    client.setTimeout(request.bodyTimeout ?? DEFAULT_TIMEOUT);
  });
  client.open();
  return client;
}

function routeAgent(agent: Agent): void {
  route(agent, "dispatch", (host, args, original, self) => {
    const [request, handler] = args as [Request, unknown];
    const url = request.upgrade
      ? null
      : URL.parse(URL.parse(request.origin as string)?.origin + request.path);
    const fake = url && fakeFor(host, request.method, url);
    if (!fake) return original.apply(self, args);

    // An agent for each request, so that no other test can get its connection.
    const own = new (agent.constructor as new (options: object) => Agent & { close(): Promise<void> })({
      connect: (_options: unknown, done: (error: null, socket: MemorySocket) => void) =>
        process.nextTick(() => done(null, connect(host, url, fake, request))),
    });
    // undici times all requests by one timer, which would stop with the first test. The socket times this one.
    sendInMemory(() => own.dispatch({ ...request, headersTimeout: 0, bodyTimeout: 0 }, handler));
    // It closes the connection once the request is over.
    void own.close();
    return true;
  });
}

export function routeUndici(): void {
  const routed = new WeakSet<Agent>();
  const routeDefault = (): void => {
    const agent = SLOTS.map((slot) => Object.getOwnPropertyDescriptor(globalThis, slot)?.value).find(Boolean);
    if (!agent || routed.has(agent)) return;
    routed.add(agent);
    routeAgent(agent);
  };
  routeDefault();
  // When undici loads, it looks in its slot, and defines a new agent there if it finds none.
  for (const slot of SLOTS.filter((each) => !(each in globalThis)))
    Object.defineProperty(globalThis, slot, {
      configurable: true,
      get: () => queueMicrotask(routeDefault),
      set(value: unknown) {
        Object.defineProperty(globalThis, slot, { value, writable: true });
      },
    });
}
