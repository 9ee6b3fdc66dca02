import { describe, expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
import { assertDeterministic, type Scenario, sweepFaults } from "./index.js";
import { apiOf, errorOf } from "./scenarios.fixture.js";

class Order {
  id = Math.random();
}

const saving = (make: (ports: FakePorts) => unknown) =>
  assertDeterministic((ports) => {
    const repo = ports.journal.record("repo", { save: async (_row: unknown) => {} });
    return { act: () => repo.save("first").then(() => repo.save(make(ports))) };
  });

test("values from the ports are the same in both runs", async () => {
  const row = ({ clock, random }: FakePorts) => [clock.now(), random.uuid(), () => {}, clock.timeout(5)];
  expect(await saving(row)).toEqual({ runs: 2, stoppedShort: false });
});

test.each([
  // oxlint-disable-next-line no-restricted-properties
  [() => ({ at: Date.now() }), /first differ at call 2:[^]*call.args\[0\].at was \d+, then \d+/],
  [() => new Order(), /call.args\[0\].id was 0\./],
  [() => `${"x".repeat(500)}${Math.random()}`, /was "…x+0\.\d+", then "…x+0\.\d+"/],
  [() => ({ token: `${Math.random()}` }), /call.args\[0\].token was \*\*\*, then \*\*\*/],
])("shows where stray value %# is", async (make, message) => {
  await expect(saving(make)).rejects.toThrow(message);
});

test("neither run's secret is shown", async () => {
  const exploring = assertDeterministic(({ journal }) => {
    const api = journal.record("api", { login: async (_user: string, password: string) => password.length });
    return { act: () => api.login("ada", `hunter${Math.random()}`) };
  });
  await expect(exploring).rejects.toThrow('call.args[1] was "***", then "***"');
});

test("a body is compared wherever it was given", async () => {
  const posting = (body: () => string | FormData) =>
    assertDeterministic(({ http }) => {
      http.post("https://api.test/", {});
      return { act: () => http.fetch(new Request("https://api.test/", { method: "POST", body: body() })) };
    });
  await expect(posting(() => `${Math.random()}`)).rejects.toThrow('http.requests[0].text was "0.');
  const form = new FormData();
  form.append("name", "Ada");
  expect(await posting(() => form)).toEqual({ runs: 2, stoppedShort: false });
});

test("state that outlives a run shows as an extra call", async () => {
  const names: string[] = [];
  await expect(
    assertDeterministic(({ logger }) => ({
      act: () => names.push("a") && names.forEach((name) => logger.info(name)),
    })),
  ).rejects.toThrow('first:  (no more calls)\n  second: logger.info("a")');
});

test("the act's result and the snapshot are compared too", async () => {
  await expect(
    assertDeterministic(({ clock }) => ({ act: () => clock.sleep(1).then(Math.random) })),
  ).rejects.toThrow("outcome.value was 0.");
  await expect(
    assertDeterministic(({ clock }) => ({ act: () => clock.sleep(1), snapshot: () => new Order() })),
  ).rejects.toThrow("snapshot.id was 0.");
});

test("an act that calls no port is refused", async () => {
  await expect(assertDeterministic(() => ({ act() {} }))).rejects.toThrow("made no port call");
});

describe("two runs that differ", () => {
  const differing = (act: (run: number, api: ReturnType<typeof apiOf>, ports: FakePorts) => unknown) => {
    let runs = 0;
    return errorOf(assertDeterministic((ports) => ({ act: () => act(++runs, apiOf(ports), ports) })));
  };

  test("are told in full", async () => {
    expect((await differing((run, api) => api[run === 1 ? "get" : "put"]())).message).toBe(
      `assertDeterministic found that the scenario is not deterministic. Two runs first differ at call 1:
  first:  api.get()
  second: api.put()
  The calls are to different methods.

Look for Date.now(), new Date(), Math.random() or randomUUID(), and use the clock and random ports; or for state that is made outside the scenario and so outlives a run. Reset a database in the scenario, and reach it through journal.record(name, client, { real: true }).

Timeline (virtual time):
  +0ms  api.put()  ← differs`,
    );
  });

  test.each<[string, Parameters<typeof differing>[0]]>([
    ['call.start was "1ms", then "2ms"', (run, api, { clock }) => clock.advance(run).then(api.get)],
    [
      'call.duration was "1ms", then "2ms"',
      (run, api, { journal }) => (journal.on(api.get).delays(run), api.get()),
    ],
    ['call.args[0]["1a"] was 1', (run, api) => api.get({ "1a": run })],
    ['call.args[0]["a-1"] was 1', (run, api) => api.get({ "a-1": run })],
    [`was "${"a".repeat(39)}1", then`, (run, api) => api.get("a".repeat(39) + run)],
    [`was "…${"a".repeat(20)}1", then`, (run, api) => api.get("a".repeat(40) + run)],
    ['call.args[0] was "a", then 2', (run, api) => api.get(run === 1 ? "a" : run)],
    [
      "call.outcome.value was",
      (run, _api, { fs }) => (fs.seed({ "/a": `${run}` }), fs.readFile("/a", "utf8")),
    ],
    [
      "Two runs made the same calls, and yet:\n  outcome.value was 1, then 2",
      (run, api) => api.get().then(() => run),
    ],
  ])("say %s", async (words, act) => {
    expect((await differing(act)).message).toContain(words);
  });

  test("by a body are told even after real work", async () => {
    const error = await differing(async (run, _api, { http, clock }) => {
      http.post("*", {});
      await clock.holdFor(async () => {});
      for (const body of ["same", `${run}`])
        await http.fetch(new Request("https://a.test/", { method: "POST", body }));
    });
    expect(error.message).toContain('sent different bodies:\n  http.requests[1].text was "1", then "2"');
  });

  test("only in the second run's check fail as that", async () => {
    let runs = 0;
    const scenario = (ports: FakePorts) => ({ act: apiOf(ports).get, check: () => ++runs % 2 === 1 });
    expect(await errorOf(assertDeterministic(scenario))).toMatchObject({ runs: 2, failures: [{}] });
    expect(await errorOf(sweepFaults(scenario))).toMatchObject({ runs: 2, replay: "clean" });
  });

  test("in what a user's port is given stop a sweep, and so does a body", async () => {
    let runs = 0;
    await expect(sweepFaults((ports) => ({ act: () => apiOf(ports).get(runs++) }))).rejects.toThrow(
      "call.args[0] was 0, then 1",
    );
    const posting = sweepFaults(({ http }) => ({
      act: () => (
        http.post("*", {}),
        http.fetch(new Request("https://a.test/", { method: "POST", body: `${runs++}` }))
      ),
    }));
    await expect(posting).rejects.toThrow("sent different bodies");
  });
});

test("tickMs is the real time between the runs", async () => {
  // oxlint-disable-next-line no-restricted-properties
  const exploring = assertDeterministic((ports) => ({ act: () => apiOf(ports).get(Date.now()) }), {
    tickMs: 30,
  });
  const [, first, second] = /was (\d+), then (\d+)/.exec((await errorOf(exploring)).message)!;
  expect(Number(second) - Number(first)).toBeGreaterThanOrEqual(30);
});

test("headers that differ from run to run fail assertDeterministic, and do not stop a sweep", async () => {
  const scenario: Scenario = ({ http }) => {
    http.get("*", {});
    return {
      act: () => http.fetch(new Request("https://a.test/", { headers: { telemetry: `${Math.random()}` } })),
    };
  };
  await expect(assertDeterministic(scenario)).rejects.toThrow("call.args[0].headers.telemetry was");
  expect(await sweepFaults(scenario, { hangs: false })).toMatchObject({ stoppedShort: false });
});
