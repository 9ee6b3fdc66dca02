/** The seal: nothing leaves the machine from a test on fakes, and nothing goes round one of its routes. */
import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type { Socket } from "node:net";
import { currentScope, runningHosts } from "../../scope/index.js";
import { captureStack, showCaller } from "../text/call-site.js";
import { destinationOf, wrapSocket } from "../time/connections.js";
import type { Fn } from "../values/objects.js";
import type { Engine } from "./engine.js";
import type { Problem } from "./problems.js";

const LOOPBACK =
  /^(?:(?:[\w-]+\.)*localhost\.?|(?:::ffff:)?127(?:\.\d{1,3}){3}|0\.0\.0\.0|::1?|(?:0{1,4}:){7}0{0,3}1)$/i;
/** Enough to reach the caller through Node's fetch. */
const FRAMES = 80;

const TO_FAKES =
  "Give the code its fake, as http.fetch for a client's `fetch` option, or turn on the bridge with stillport({ bridge: true }).";
const TO_REAL =
  "If it is meant to be real, record its client with { real: true }, wrap the work in clock.holdFor(() => …), or set portOptions: { real: true }.";

const { nextTick } = process;

/** Whether a host's name or address is this machine's own. It looks nothing up. */
export function isThisMachine(host: string): boolean {
  const name = host.replace(/^\[|\]$/g, "");
  if (LOOPBACK.test(name)) return true;
  const os = process.getBuiltinModule("node:os");
  const addresses = Object.values(os.networkInterfaces()).flat();
  return name === os.hostname() || addresses.some((own) => own?.address === name.replace(/^::ffff:/, ""));
}

/** The fakes whose seal the caller is under. Code that has lost its scope is under that of every running test. */
function sealers(): Engine[] {
  const scope = currentScope();
  if (scope) return scope.host && !scope.isReal ? [scope.host as Engine] : [];
  const running = [...runningHosts()] as Engine[];
  // It may be a real client's pool, at work for a call that holds the clock.
  return running.some(({ time }) => time.holds.size > 0) ? [] : running;
}

function refuse(engines: readonly Engine[], event: string): Problem {
  const caller = showCaller(captureStack({}, FRAMES).stack);
  const message = `${event}${caller && ` It came from ${caller}.`} ${TO_FAKES} ${TO_REAL}`;
  return engines.map(({ problems }) => problems.report("real", message))[0]!;
}

function refuseHost(engines: readonly Engine[], host: string, port: unknown): Problem | undefined {
  if (engines.length === 0 || isThisMachine(host)) return undefined;
  return refuse(
    engines,
    `A connection to ${host}:${String(port)} was refused, because a test on fakes may not leave this machine.`,
  );
}

/** Fetch gets these as a 403, because a port's clients would spend real seconds retrying a failed connection. */
const portsRefusals = new WeakSet<Problem>();

function forbidden({ message }: Problem): string {
  const body = JSON.stringify({ error: { type: "forbidden", message } });
  const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
  return `HTTP/1.1 403 Forbidden\r\n${headers}\r\n\r\n${body}`;
}

/** Judges an HTTP request. One to another machine is left to be refused when it connects. */
function refuseRequest(
  method: string,
  origin: string,
  path: string,
  userAgent: unknown,
  server = URL.parse(origin)?.hostname ?? "",
): Problem | undefined {
  const engines = sealers();
  // A proxy is given the whole URL, or for a tunnel, the host.
  const url =
    engines.length > 0 &&
    URL.parse(method === "CONNECT" ? `https://${path}` : path.startsWith("/") ? origin + path : path);
  if (!url || !isThisMachine(server)) return undefined;
  for (const engine of engines) {
    const reason = engine.refusal(url, String(userAgent ?? ""));
    if (!reason) continue;
    const problem = engine.problems.report("real", reason);
    portsRefusals.add(problem);
    return problem;
  }
  const routed = engines.filter((engine) => engine.hasRoute(method, url));
  if (routed.length === 0)
    return path.startsWith("/")
      ? undefined
      : refuseHost(engines, url.hostname, url.port || (url.protocol === "http:" ? 80 : 443));
  return refuse(
    routed,
    `A real request, ${method} ${url.href}, was refused, because it went round the test's route for that URL.`,
  );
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
      return problem ? (args.at(-1) as Fn)(portsRefusals.has(problem) ? undefined : problem) : proceed();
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
}
