import { expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
import { assertDeterministic } from "./index.js";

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
