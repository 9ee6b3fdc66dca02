/** The seal: nothing leaves the machine from a test on fakes, and nothing goes round one of its routes. */
import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type { Socket } from "node:net";
import { currentScope } from "../../scope/index.js";
import { lookupListeners } from "../time/async-resources.js";
import { destinationOf, wrapSocket } from "../time/connections.js";
import type { Fn } from "../values/objects.js";
import type { Problem } from "./problems.js";
import { portsRefusals, refuseHost, refuseRequest, reportLookup, sealers } from "./seal-rules.js";

const { nextTick } = process;

function forbidden({ message }: Problem): string {
  const body = JSON.stringify({ error: { type: "forbidden", message } });
  const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
  return `HTTP/1.1 403 Forbidden\r\n${headers}\r\n\r\n${body}`;
}

/** Node's fetch tells of a request too early to stop it, so it is stopped as it is written. */
const refusedRequests = new WeakMap<object, Problem>();
const refusedSockets = new WeakMap<Socket, Problem>();

const judgedRequests = new WeakSet<ClientRequest>();

function refuseWrite(socket: Socket): Problem | undefined {
  if (Reflect.get(socket, "server")) return undefined;
  // Before Node 22, nothing public tells of a `node:http` request until it has been sent.
  const request = Reflect.get(socket, "_httpMessage") as ClientRequest | undefined;
  if (request && !judgedRequests.has(request)) {
    judgedRequests.add(request);
    const host = request.getHeader("host") ?? request.host;
    const problem = refuseRequest(
      request.method,
      `${request.protocol}//${String(host)}`,
      request.path,
      request.getHeader("user-agent"),
      request.host,
    );
    if (problem) return problem;
  }
  // A connection that is older than the test may lead off the machine too.
  const address = currentScope() && !socket.connecting && socket.remoteAddress;
  return address ? refuseHost(sealers(), address, socket.remotePort) : undefined;
}

function sealSockets(): void {
  wrapSocket("connect", (socket, args, proceed) => {
    const { host, port, path } = destinationOf(args);
    const problem = path ? undefined : refuseHost(sealers(), host, port);
    if (!problem) return proceed();
    // It fails as a connection does: later, with writes held back meanwhile.
    nextTick(() => socket.destroy(problem));
    return Object.assign(socket, { connecting: true });
  });
  for (const name of ["_write", "_writev"] as const) {
    wrapSocket(name, (socket, args, proceed) => {
      const problem = refusedSockets.get(socket) ?? refuseWrite(socket);
      return problem
        ? (args.at(-1) as Fn)(refusedSockets.has(socket) && portsRefusals.has(problem) ? undefined : problem)
        : proceed();
    });
  }
}

function sealRequests(): void {
  subscribe("undici:request:create", (message) => {
    const { request } = message as {
      request: { method: string; origin: unknown; path: string; headers: string[] };
    };
    const userAgent = [request.headers]
      .flat()
      .find((_value, at, all) => /^user-agent$/i.test(all[at - 1] ?? ""));
    const problem = refuseRequest(
      request.method,
      String(request.origin).replace(/\/$/, ""),
      request.path,
      userAgent,
    );
    if (problem) refusedRequests.set(request, problem);
  });
  subscribe("undici:client:sendHeaders", (message) => {
    const { request, socket } = message as { request: object; socket: Socket };
    const problem = refusedRequests.get(request);
    if (!problem) return;
    refusedSockets.set(socket, problem);
    if (portsRefusals.has(problem)) nextTick(() => socket.push(forbidden(problem)));
  });
}

function sealDatagrams(): void {
  const { prototype } = process.getBuiltinModule("node:dgram").Socket;
  for (const name of ["send", "connect"] as const) {
    const original = prototype[name] as Fn;
    Reflect.set(
      prototype,
      name,
      function sealed(this: InstanceType<typeof import("node:dgram").Socket>, ...args: unknown[]): unknown {
        const at = args.findLastIndex((arg, index) => index > 0 && typeof arg === "string");
        const problem =
          at > 0 &&
          typeof args[at - 1] === "number" &&
          refuseHost(sealers(), (args[at] as string) || "localhost", args[at - 1]);
        if (!problem) return original.apply(this, args);
        const callback = args.at(-1);
        return nextTick(() =>
          typeof callback === "function"
            ? callback(problem)
            : this.listenerCount("error") > 0 && this.emit("error", problem),
        );
      },
    );
  }
}

let isSealed = false;

/** Puts the seal on, for good. It acts only in a scope that is on fakes. */
export function seal(): void {
  if (isSealed) return;
  isSealed = true;
  sealSockets();
  sealRequests();
  sealDatagrams();
  lookupListeners.add(reportLookup);
}
