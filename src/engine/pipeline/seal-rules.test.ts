import { describe, expect, onTestFinished, test } from "vitest";
import { markRunning, runInScope } from "../../scope/storage.js";
import { Engine } from "./engine.js";
import { Port, type PortTraits } from "./port.js";
import {
  isThisMachine,
  portsRefusals,
  refuseHost,
  refuseRequest,
  reportLookup,
  sealers,
  sendInMemory,
} from "./seal-rules.js";

// These rules judge names and URLs as text. Nothing here connects or looks anything up.

function sealed(traits: PortTraits = {}) {
  const engine = new Engine({ now: 0, seed: 1 });
  void new Port(engine, "plain", {});
  void new Port(engine, "port", traits);
  const under = <T>(fn: () => T, isReal = false) =>
    runInScope({ parent: undefined, host: engine, isReal }, fn);
  /** The kind and first sentence of each problem. */
  const problems = () =>
    engine.problems.take().map(({ kind, message }) => `${kind}: ${message.split(". ")[0]}`);
  return { engine, under, problems };
}

const refusedTo = (place: string) =>
  `real: A connection to ${place} was refused, because a test on fakes may not leave this machine`;

test("every way to write the loopback address is this machine", () => {
  const hosts = ["localhost", "LOCALHOST.", "my-app.api.localhost", "127.0.0.1", "127.255.10.200", "0.0.0.0"];
  hosts.push("::", "::1", "[::1]", "::ffff:127.0.0.2", "0:0:0:0:0:0:0:1", `${"0000:".repeat(7)}0001`);
  expect(hosts.filter((host) => !isThisMachine(host))).toEqual([]);
});

test("a name that only looks like it is not", () => {
  const hosts = ["localhost.test", "notlocalhost", "127.0.0.1.test", "1127.0.0.1", "127.0.1", "2001:db8::1"];
  expect([...hosts, "::11", "local[host]", "api.test", ""].filter(isThisMachine)).toEqual([]);
});

test("the machine's own name and addresses are this machine", () => {
  const os = process.getBuiltinModule("node:os");
  const own = Object.values(os.networkInterfaces()).flatMap((list) => list!.map(({ address }) => address));
  const hosts = [os.hostname(), ...own, ...own.map((address) => `::ffff:${address}`)];
  expect(hosts.filter((host) => !isThisMachine(host))).toEqual([]);
});

test("code is under the seal of its own fakes, unless it is real or has none", () => {
  const { engine, under } = sealed();
  const withoutFakes = runInScope({ parent: undefined, host: undefined, isReal: false }, sealers);
  expect([under(sealers), under(sealers, true), withoutFakes]).toEqual([[engine], [], []]);
});

test("code that has lost its scope is under every running test's seal, unless one of them holds for real work", () => {
  const engines = [sealed().engine, sealed().engine];
  for (const engine of engines) onTestFinished(markRunning(engine, "a test"));
  expect(runInScope(undefined, sealers)).toEqual(engines);
  engines[1]!.time.holds.add({ label: "db.query", callbacks: 0 });
  expect(runInScope(undefined, sealers)).toEqual([]);
});

test("another machine is refused to each test, with the caller and both fixes", () => {
  const [first, second] = [sealed(), sealed()];
  expect(refuseHost([first.engine, second.engine], "db.test", 5432)?.message).toMatch(
    /machine\. It came from \S+seal-rules\.test\.ts:\d+:\d+\. Give the code its fake, .* If it is meant to be real, /,
  );
  expect([...first.problems(), ...second.problems()]).toEqual(Array(2).fill(refusedTo("db.test:5432")));
  expect(refuseHost([first.engine], "localhost", 5432)).toBe(undefined);
});

test("the lookup of another machine's name is a problem, unless the code is real", () => {
  const { under, problems } = sealed();
  under(() => ["localhost", "smtp.test"].forEach(reportLookup));
  under(() => reportLookup("db.test"), true);
  expect(problems()).toEqual([
    "real: The name smtp.test was looked up, but a test on fakes may not leave this machine",
  ]);
});

describe("a request", () => {
  const LOCAL = "http://localhost:3000";
  const routed = { hasRoute: (method: string, url: URL) => `${method} ${url.pathname}` === "GET /routed" };

  test.for([
    ["GET", LOCAL, "/other", []],
    ["POST", LOCAL, "/routed", []],
    ["GET", "http://api.test", "/routed", []],
    ["GET", "no origin", "/routed", []],
    ["OPTIONS", LOCAL, "*", []],
    ["GET", LOCAL, "http://localhost:4000/", []],
    ["GET", LOCAL, "http://api.test/", [refusedTo("api.test:80")]],
    ["GET", LOCAL, "http://api.test:8080/", [refusedTo("api.test:8080")]],
    ["CONNECT", LOCAL, "api.test:443", [refusedTo("api.test:443")]],
    [
      "GET",
      LOCAL,
      "/routed",
      [
        `real: A real request, GET ${LOCAL}/routed, was refused, because it went round the test's route for that URL`,
      ],
    ],
  ] as const)("%s to %s for %s", ([method, origin, path, expected]) => {
    const { under, problems } = sealed(routed);
    const problem = under(() => refuseRequest(method, origin, path, undefined));
    expect([problems(), Number(problem !== undefined)]).toEqual([expected, expected.length]);
  });

  test.for([
    ["sdk/1", "/chat from [sdk/1]"],
    [undefined, "/chat from []"],
  ])("by %s that a port forbids is refused in the port's words", ([agent, message]) => {
    const { under, problems } = sealed({
      refusal: (url, userAgent) => `${url.pathname} from [${userAgent}]`,
    });
    const problem = under(() => refuseRequest("POST", LOCAL, "/chat", agent))!;
    expect([problems(), portsRefusals.has(problem)]).toEqual([[`real: ${message}`], true]);
  });

  test("in memory is not judged, and the next one is, even if the first threw", () => {
    const { under, problems } = sealed(routed);
    const send = () => under(() => refuseRequest("GET", LOCAL, "/routed", undefined));
    expect(() => sendInMemory(() => (send(), JSON.parse("{")))).toThrow(SyntaxError);
    expect(problems()).toEqual([]);
    expect(send()?.kind).toBe("real");
  });
});
