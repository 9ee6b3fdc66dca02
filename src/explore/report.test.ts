import { describe, expect, test } from "vitest";
import { failsBefore, type FakePorts } from "../fakes/index.js";
import { type ExplorationError, type Scenario, sweepFaults, type SweepOptions } from "./index.js";
import { bare } from "./scenarios.fixture.js";

const failure = (scenario: Scenario, options?: SweepOptions) =>
  sweepFaults(scenario, options).catch((error) => error) as Promise<ExplorationError>;

const replaysOf = ({ failures }: ExplorationError) => failures.map(({ replays }) => replays);

/** One call with `count` faults, named by number. The check throws what `error` gives for the fault. */
const faulty =
  (count: number, error: (fault: number) => unknown): Scenario =>
  ({ journal }) => {
    const faults = Array.from({ length: count }, (_, at) => failsBefore(`${at}`, `fault ${at}`, () => at));
    const api = journal.record("api", { async get() {} }, { faults });
    return { act: api.get, check: (outcome) => outcome.ok || Promise.reject(error(outcome.error as number)) };
  };

describe("a sweep's failures", () => {
  test("are all told, grouped by what broke, each with its replay", async () => {
    const error = await failure(faulty(3, (fault) => bare(fault === 1 ? "torn" : "lost")));
    expect(error.message).toBe(`sweepFaults found 2 different failures, in 3 runs.

=== 1 of 2 ===
sweepFaults found a failure:
  api.get(): fault 0.

The act rejected with 0.
\`check\` threw Error: lost

Timeline (virtual time):
  +0ms  api.get() ✗ 0  ← 0

The same broke in 1 more run:
  api.get(): fault 2.
    { replay: "api.get#1:2" }

To replay just this run, add the option { replay: "api.get#1:0" }

=== 2 of 2 ===
sweepFaults found a failure:
  api.get(): fault 1.

The act rejected with 1.
\`check\` threw Error: torn

Timeline (virtual time):
  +0ms  api.get() ✗ 1  ← 1

To replay just this run, add the option { replay: "api.get#1:1" }`);
    expect(replaysOf(error)).toEqual([["api.get#1:0", "api.get#1:2"], ["api.get#1:1"]]);
    expect(error).toMatchObject({
      name: "ExplorationError",
      runs: 5,
      replay: "api.get#1:0",
      cause: { message: "lost" },
    });
    expect(error.failures[1]!.message).toMatch(/^sweepFaults found a failure:\n.*fault 1[^]*Timeline/);
  });

  test("are not split by an id or a timestamp in the message", async () => {
    const error = await failure(faulty(2, (fault) => bare(`no row ${fault}f3a9c-d41b at 170${fault}`)));
    expect(error.failures).toHaveLength(1);
  });

  test("are split by the line that threw", async () => {
    const [first, second] = ["a", "b"].map((file) =>
      Object.assign(new Error("no"), { stack: `Error: no\n    at check (/app/${file}.ts:1:1)` }),
    );
    expect((await failure(faulty(2, (fault) => [first, second][fault]))).failures).toHaveLength(2);
  });

  test("that say nothing of themselves are split by the faulted method", async () => {
    const error = await failure(({ journal }) => {
      const api = journal.record("api", { async get() {}, async put() {} });
      return { act: () => api.get().then(api.put), check: ({ ok }) => ok };
    });
    expect(replaysOf(error).map(({ length }) => length)).toEqual([2, 2]);
  });

  test("are cut short in the message, and whole in the error", async () => {
    const same = await failure(faulty(23, () => "no"));
    expect(same.message).toContain('{ replay: "api.get#1:20" }\n  and 2 more, in the error\'s `failures`\n');
    expect(same.failures[0]!.replays).toHaveLength(23);
    const different = await failure(faulty(12, (fault) => bare(`${fault}`)));
    expect(different.message.match(/Timeline/g)).toHaveLength(10);
    expect(different.message).toMatch(/threw Error: 11\n\nTo replay/);
  });

  test("are told even if it cannot finish", async () => {
    const error = await failure(
      faulty(3, () => "no"),
      { maxRuns: 3 },
    );
    expect(error.message).toMatch(
      /api.get#1:0" }\n\nIt stopped before its end: it reached its limit of 3 runs.$/,
    );
  });

  test("are not faulted further at depth 2", async () => {
    const error = await failure(
      ({ journal }) => {
        const api = journal.record("api", { async get() {} });
        return { act: () => api.get().catch(api.get), check: (_outcome, { faults }) => faults.length === 0 };
      },
      { depth: 2 },
    );
    expect(error.runs).toBe(4);
  });

  test("end it after three runs that are stuck", async () => {
    const error = await failure(
      ({ fs }) => ({
        act: () => new Promise((resolve) => void fs.writeFile("/a", "a").then(resolve, () => {})),
      }),
      { limits: { stuckMs: 1 } },
    );
    expect(error).toMatchObject({ runs: 5, message: expect.stringContaining("3 runs never ended") });
  });
});

test.each<[string, (ports: FakePorts) => unknown]>([
  ["{ signal: clock.timeout(ms) }", ({ http }) => (http.get("*", {}), http.fetch("https://a.test/"))],
  ["{ timeout: ms }", ({ subprocess }) => (subprocess.command(["ls"], {}), subprocess.run("ls"))],
])("the hint for a hang is the port's own: %s", async (hint, act) => {
  expect((await failure((ports) => ({ act: () => act(ports) }))).message).toContain(
    `such as ${hint}. If waiting`,
  );
});

test("a sweep leaves the process's listeners, and its emit, as others have set them", async () => {
  const { emit } = process;
  const listener = () => {};
  process.on("unhandledRejection", listener);
  const sweep = sweepFaults(({ fs }) => ({ act: () => fs.mkdir("/a") }));
  process.off("unhandledRejection", listener);
  await sweep;
  expect(process.listeners("unhandledRejection")).not.toContain(listener);
  expect(process.emit).toBe(emit);
});

test("the process's other events pass through a run", async () => {
  const heard: unknown[] = [];
  process.once("stillport test" as never, (value: unknown) => heard.push(value));
  await sweepFaults(({ fs }) => ({
    act: () => fs.mkdir("/a").then(() => process.emit("stillport test" as never, 1 as never)),
  }));
  expect(heard).toEqual([1]);
});

test("problems are grouped by their words", async () => {
  const error = await failure(({ journal }) => {
    const stub = journal.stub<Record<"undo" | "alert", () => void>>("stub");
    const api = journal.record(
      "api",
      { async get() {} },
      { faults: ["undo", "alert", "undo"].map((name, at) => failsBefore(`${at}`, "it failed", () => name)) },
    );
    return { act: () => api.get().catch((name: "undo") => stub[name]()) };
  });
  expect(replaysOf(error)).toEqual([["api.get#1:0", "api.get#1:2"], ["api.get#1:1"]]);
});
