/** What the seal refuses, and in which words. */
import { currentScope, runningHosts } from "../../scope/index.js";
import { captureStack, showCaller } from "../text/call-site.js";
import type { Engine } from "./engine.js";
import type { Problem } from "./problems.js";

const LOOPBACK =
  /^(?:(?:[\w-]+\.)*localhost\.?|(?:::ffff:)?127(?:\.\d{1,3}){3}|0\.0\.0\.0|::1?|(?:0{1,4}:){7}0{0,3}1)$/i;
/** Enough to reach the caller through Node's fetch. */
const FRAMES = 80;

const TO_FAKES =
  "Give the code its fake, as http.fetch for a client's `fetch` option, or make its client a port with definePort. " +
  "The bridge, stillport({ bridge: true }), serves only fetch, node:http and undici's default dispatcher.";
const TO_REAL =
  "If it is meant to be real, record its client with { real: true }, wrap the work in clock.holdFor(() => …), or set portOptions: { real: true }.";

/** Whether a host's name or address is this machine's own. It looks nothing up. */
export function isThisMachine(host: string): boolean {
  const name = host.replace(/^\[|\]$/g, "");
  if (LOOPBACK.test(name)) return true;
  const os = process.getBuiltinModule("node:os");
  const addresses = Object.values(os.networkInterfaces()).flat();
  return name === os.hostname() || addresses.some((own) => own?.address === name.replace(/^::ffff:/, ""));
}

/** The fakes whose seal the caller is under. Code that has lost its scope is under that of every running test. */
export function sealers(): Engine[] {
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

export function refuseHost(engines: readonly Engine[], host: string, port: unknown): Problem | undefined {
  if (engines.length === 0 || isThisMachine(host)) return undefined;
  return refuse(
    engines,
    `A connection to ${host}:${String(port)} was refused, because a test on fakes may not leave this machine.`,
  );
}

/**
 * A client that looks its server up by itself, as nodemailer does, never connects if that fails.
 * The lookup cannot be stopped, but it must not pass in silence.
 */
export function reportLookup(name: string): void {
  const engines = sealers();
  if (engines.length > 0 && !isThisMachine(name))
    refuse(engines, `The name ${name} was looked up, but a test on fakes may not leave this machine.`);
}

/** Fetch gets these as a 403, because a port's clients would spend real seconds retrying a failed connection. */
export const portsRefusals: WeakSet<Problem> = new WeakSet();

let isInMemory = false;

/** Runs `send`, which makes a request at once for a connection in memory, so that it is not judged as a real one. */
export function sendInMemory(send: () => void): void {
  isInMemory = true;
  try {
    send();
  } finally {
    isInMemory = false;
  }
}

/** Judges an HTTP request. One to another machine is left to be refused when it connects. */
export function refuseRequest(
  method: string,
  origin: string,
  path: string,
  userAgent: unknown,
  server = URL.parse(origin)?.hostname ?? "",
): Problem | undefined {
  const engines = isInMemory ? [] : sealers();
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
