/** Leads `node:http` and `node:https` to the test's fakes. The client is Node's own; only its connection is replaced. */
import type { Agent, ClientRequest, RequestOptions } from "node:http";
import type { Socket } from "node:net";
import { http } from "./builtins.js";
import { Exchange } from "./exchange.js";
import { fakeFor } from "./fetch.js";
import { route } from "./route.js";

function urlOf({ protocol, host, path }: ClientRequest, { port }: RequestOptions): URL | null {
  // A request to a proxy names its whole target.
  if (/^https?:\/\//i.test(path)) return URL.parse(path);
  const name = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  return URL.parse(`${protocol}//${name}:${port}${path.startsWith("/") ? "" : "/"}${path}`.split("#")[0]!);
}

let enlisted = 0;

/** Lists a socket among the agent's, so that `agent.destroy()` ends it. A name of its own keeps it out of every pool. */
function enlist({ sockets }: Agent, client: Socket): void {
  const name = `stillport:${++enlisted}`;
  Reflect.set(sockets, name, [client]);
  const unlist = (): boolean => Reflect.deleteProperty(sockets, name);
  client.once("close", unlist).once("answered", unlist);
}

/** Every agent's requests pass through `addRequest`, which Node does not document and agent libraries rely on. */
export function routeNodeHttp(): void {
  route(http.Agent.prototype, "addRequest", (host, args, original, agent) => {
    const [request, options] = args as [ClientRequest & { timeout?: number }, RequestOptions];
    const agentOptions = (agent as Agent & { options?: RequestOptions }).options;
    const url = options.socketPath || agentOptions?.socketPath ? null : urlOf(request, options);
    const fake = url && fakeFor(host, request.method, url);
    if (!fake) return original.apply(agent, args);

    const { client } = new Exchange(host, url, fake);
    enlist(agent as Agent, client);
    // No pool takes it back, so no other test can get it.
    client.once("free", () => client.destroy());
    client.setTimeout(request.timeout ?? agentOptions?.timeout ?? 0);
    // A real connection is made on a later turn, so code that awaits the socket is in time to listen for it.
    request.once("socket", () => void host.time.turns.next().then(() => client.open()));
    return request.onSocket(client);
  });
}
