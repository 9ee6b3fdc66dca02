// The words of a failure.
import { describe, expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
import {
  assertDeterministic,
  assertIdempotent,
  exploreSchedules,
  type ScenarioSteps,
  sweepFaults,
} from "./index.js";
import { apiOf, bare, errorOf } from "./scenarios.fixture.js";

type Steps = (api: ReturnType<typeof apiOf>, ports: FakePorts) => ScenarioSteps;

const replayed = (replay: string, steps: Steps, options = {}) =>
  errorOf(sweepFaults((ports) => steps(apiOf(ports, { remote: true }), ports), { replay, ...options }));

/** The message's paragraphs: what was done, what went wrong, the timeline and the replay. */
const partsOf = async (replay: string, steps: Steps) => (await replayed(replay, steps)).message.split("\n\n");

const failing: Steps = (api) => ({ act: () => api.get().then(api.get), recover() {}, check: () => false });

test.each([
  ["api.get#1:crash-before", "api.get(): the process crashed just before it.", "crash-before"],
  [
    "api.get#2:crash-after",
    "api.get(), call 2: it took effect, and the process crashed before the answer.",
    "crash-after",
  ],
  ["api.get#1:never-answers", "api.get(): it had no effect, and was never answered.", "never-answers"],
  [
    "api.get#1:never-answers-after",
    "api.get(): it took effect, and was never answered.",
    "never-answers-after",
  ],
  ["api.get#1:5ms+0ms", "api.get(): it took effect 5ms late.", "delayed"],
  ["api.get#1:0ms+5ms", "api.get(): it was answered 5ms after its effect.", "delayed"],
  [
    "api.get#1:5ms+7ms",
    "api.get(): it took effect 5ms late, and was answered 7ms after its effect.",
    "delayed",
  ],
])("%s is told in words, and marked in the timeline", async (replay, words, mark) => {
  const [opening, , timeline] = await partsOf(replay, failing);
  expect(opening).toBe(`sweepFaults found a failure:\n  ${words}`);
  expect(timeline!.match(/← .*/g)).toEqual([`← ${mark}`]);
});

test.each([
  [5, "api.get(), call 5: it took effect 1ms late."],
  [7, "and 2 more calls"],
])("of %i steps, five are told", async (length, last) => {
  const replay = Array.from({ length }, (_, at) => `api.get#${at + 1}:1ms+0ms`).join(" ");
  const [opening] = await partsOf(replay, (api) => ({
    act: () => Promise.all(Array.from({ length }, () => api.get())),
    check: () => false,
  }));
  expect(opening!.split("\n").slice(5).at(-1)).toBe(`  ${last}`);
  expect(opening).not.toContain("call 6");
});

describe("what went wrong", () => {
  const FALSE = "The check gave false.";
  const throwing =
    (error: unknown): Steps =>
    (api) => ({ act: api.get, check: () => Promise.reject(error) });
  const cut = (message: string) => Object.assign(bare(message), { expected: "a", actual: "b" });

  test.each<[string, Steps, string]>([
    ["clean", failing, `The act resolved.\n${FALSE}`],
    [
      "clean",
      (api) => ({ act: () => api.get().then(() => 7), check: () => false }),
      `The act resolved with 7.\n${FALSE}`,
    ],
    [
      "clean",
      (api) => ({ act: () => api.get().then(() => Promise.reject()), mayFail: true, check: () => false }),
      `The act rejected with undefined.\n${FALSE}`,
    ],
    ["api.get#1:crash-before", failing, FALSE],
    ["clean", throwing("no"), 'The act resolved.\n`check` threw "no"'],
    [
      "clean",
      throwing(cut(" [a, …] ")),
      'The act resolved.\n`check` threw Error: [a, …]\n  expected: "a"\n  actual: "b"',
    ],
    ["clean", throwing(cut("a")), "The act resolved.\n`check` threw Error: a"],
    ["clean", throwing(Object.assign(bare("…"), { actual: 1 })), "The act resolved.\n`check` threw Error: …"],
    [
      "clean",
      throwing(Object.assign(bare("…"), { expected: 1 })),
      "The act resolved.\n`check` threw Error: …",
    ],
    [
      "clean",
      throwing(Object.assign(bare("a"), { stack: "Error: a\n    at check (/app/a.ts:1:2)" })),
      "The act resolved.\n`check` threw Error: a\n  at /app/a.ts:1:2",
    ],
    [
      "clean",
      (api) => ({ act: () => api.get().then(() => Promise.reject(bare("a"))), check: () => false }),
      `\`act\` threw Error: a\nNo fault had struck. If the act may rightly fail, add \`mayFail: true\` beside it.\n${FALSE}`,
    ],
    [
      "api.get#1:1ms+0ms",
      (api) => ({ act: () => void api.get() }),
      "The act resolved with api.get() still in flight.\nNothing waits for it, so a failure there would go unhandled. An `await` is missing.",
    ],
    [
      "api.get#1:1ms+0ms",
      (api) => ({ act: () => void [api.get(), api.put(), api.put()] }),
      "The act resolved with api.get() and 2 more calls still in flight.\nNothing waits for them all, so a failure there would go unhandled. An `await` is missing.",
    ],
    [
      "clean",
      (api) => ({ act: () => void api.get(), check: () => false }),
      `The act resolved with api.get() still in flight.\n${FALSE}`,
    ],
    [
      "clean",
      (api) => ({ act: () => void api.get(), check: () => Promise.reject(1) }),
      "The act resolved with api.get() still in flight.\n`check` threw 1",
    ],
    [
      "clean",
      (api, { clock }) => ({
        act: () => clock.run(() => (void [Promise.reject(1), Promise.reject(2)], api.get())),
      }),
      "The act resolved.\nA rejection went unhandled, which would end the process. An `await` or a `catch` is missing.\n  1",
    ],
    [
      "api.get#1:never-answers",
      failing,
      "The act never ended: it waits for ever for api.get. Give the call a timeout, such as a Promise.race with clock.sleep(ms). If waiting for ever is right, pass { hangs: false }.",
    ],
  ])("case %# is told", async (replay, steps, words) => {
    expect((await partsOf(replay, steps))[1]).toBe(words);
  });

  test("a rejection that recover leaves unhandled counts, though the program is dead", async () => {
    const [, words] = await partsOf("api.get#1:crash-before", (api) => ({
      act: api.get,
      recover: () => void Promise.reject(1),
    }));
    expect(words).toContain("A rejection went unhandled");
  });

  test("a limit is told once, as a run that never ended", async () => {
    const error = await replayed("clean", (api) => ({ act: () => [1, 2, 3].forEach(api.note) }), {
      limits: { calls: 2 },
    });
    expect(error.message).toContain("The run never ended. api.note was refused");
    expect(error.message).not.toContain("The fakes saw");
  });

  test("a hang that a heartbeat drives into a limit is still a hang", async () => {
    const error = await replayed(
      "api.get#1:never-answers",
      (api, { clock }) => ({ act: () => clock.setInterval(api.note, 1) && api.get() }),
      { limits: { calls: 20 } },
    );
    expect(error.message).toContain("it waits for ever for api.get");
  });

  test("the cause is a masked copy of the error, with its name and frames", async () => {
    const error = Object.assign(new RangeError("a"), { stack: "RangeError: a\n    at f (/app/a.ts:1:2)" });
    const { cause } = await replayed("clean", throwing(error));
    expect(cause).toMatchObject({ name: "RangeError", stack: error.stack });
    expect(await replayed("clean", throwing("no"))).not.toHaveProperty("cause");
  });
});

describe("problems", () => {
  const ADVICE = "If the fault rightly leads to such a call";
  const listed =
    (times: number, calls: number, check = () => true): Steps =>
    (api, { journal }) => {
      const stub = journal.stub<{ get(): Promise<void> }>("stub");
      journal.on(stub.get).resolves(undefined, { times });
      return {
        act: () =>
          api
            .get()
            .catch(() => {})
            .then(() => Promise.allSettled(Array.from({ length: calls }, stub.get))),
        check,
      };
    };
  const passes = (replay: string, steps: Steps) =>
    sweepFaults((ports) => steps(apiOf(ports), ports), { replay });
  const FAULT = "api.get#1:fails-before";

  test("a list that is outrun counts with no fault, or where it may explain a failure", async () => {
    expect((await replayed("clean", listed(1, 2))).message).toMatch(
      /saw 1 problem:\n.*\n\n|saw 1 problem:\n(?:.*\n)*?\nTimeline/,
    );
    expect((await replayed("clean", listed(1, 2))).message).not.toContain(ADVICE);
    expect(
      (
        await replayed(
          FAULT,
          listed(1, 2, () => false),
        )
      ).message,
    ).toContain(ADVICE);
    expect(await passes(FAULT, listed(1, 2))).toMatchObject({ runs: 1 });
  });

  test("a list that is left over counts only in a clean run that is otherwise right", async () => {
    expect(await passes(FAULT, listed(2, 1))).toMatchObject({ runs: 1 });
    expect(
      (
        await replayed(
          "clean",
          listed(2, 1, () => false),
        )
      ).message,
    ).not.toContain("The fakes saw");
  });

  test("a timer's callback that throws counts, after a crash too", async () => {
    const steps: Steps = (api, { clock }) => ({
      act: () => clock.setTimeout(() => Promise.reject(bare("late")), 1) && clock.sleep(5).then(api.get),
      recover() {},
    });
    const { message } = await replayed("api.get#1:crash-before", steps);
    expect(message).toContain("clock.setTimeout(1) threw");
    expect(message).not.toContain(ADVICE);
  });
});

describe("the timeline", () => {
  const calling = (length: number, replay = "clean") =>
    partsOf(replay, (api, { clock }) => ({
      act: () => Promise.allSettled(Array.from({ length }, (_, at) => (clock.now(), api.get(at)))),
      check: () => api.put().then(() => false),
    })).then(([, , timeline]) =>
      timeline!
        .replaceAll(/.*api.get\((\d+)\).*/g, "$1")
        .split("\n")
        .slice(1)
        .join(" "),
    );

  test("of 30 calls is whole, less what only read or checked", async () => {
    expect(await calling(30)).toBe(Array.from({ length: 30 }, (_, at) => at).join(" "));
  });

  test("of more keeps its start, its end, and the calls around its first two marks", async () => {
    const replay = [12, 25, 37].map((nth) => `api.get#${nth}:fails-before`).join(" ");
    expect(await calling(50, replay)).toBe(
      "0 1 2   … 4 more calls 7 8 9 10 11 12 13 14 15   … 4 more calls 20 21 22 23 24 25 26 27 28   … 11 more calls 40 41 42 43 44 45 46 47 48 49",
    );
  });

  test("shows a heading that no call follows", async () => {
    const [, , timeline] = await partsOf("api.get#1:crash-before", failing);
    expect(timeline).toMatch(/crash-before\n {2}-- the process is gone, and recover starts --$/);
  });

  test("says when there were no calls", async () => {
    const [, , timeline] = await partsOf("clean", () => ({ act() {}, check: () => false }));
    expect(timeline).toBe("Timeline (virtual time):\n  (no calls)");
  });
});

describe.each(Object.entries({ sweepFaults, exploreSchedules, assertDeterministic, assertIdempotent }))(
  "%s",
  (name, explore) => {
    const scenario = (ports: FakePorts) => ({ act: apiOf(ports).get, snapshot: () => 1, check: () => false });

    test("names itself, and offers a replay only if it takes one", async () => {
      const { message, replay } = await errorOf(explore(scenario));
      const canReplay = !name.startsWith("assert");
      expect(message.startsWith(`${name} found a failure with no fault and no added latency.`)).toBe(true);
      expect([replay, message.includes("replay")]).toEqual([canReplay ? "clean" : undefined, canReplay]);
    });

    test("refuses an unknown option, and a scenario that is no function", async () => {
      await expect(explore(scenario, { nope: 1 } as never)).rejects.toThrow(
        `The options of ${name} cannot have "nope"`,
      );
      await expect(explore({} as never)).rejects.toThrow(
        "function: (ports) => ({ act, check?, recover?, snapshot?, mayFail? }).",
      );
    });
  },
);

test.each<[string, Steps, string]>([
  ["api.get#1:crash-before", (api) => ({ act: api.get }), "it has no `recover` step"],
  ["api.get#1:melted", (api) => ({ act: api.get }), "the act has no call that fits api.get#1:melted"],
  ["api.put#1:1ms+0ms", (api) => ({ act: api.get }), "the act has no call that fits api.put#1:1ms+0ms"],
  [
    "api.get#1:1ms+0ms api.put#1:fails-after",
    (api) => ({ act: api.get }),
    "the act has no call that fits api.put#1:fails-after",
  ],
])("the replay %s is refused where it does not fit", async (replay, steps, reason) => {
  const error = await replayed(replay, steps);
  expect(error.message).toContain(
    `sweepFaults cannot replay that run on this scenario: ${reason}. Remove \`replay\` to explore afresh.\n\nTimeline`,
  );
  expect(error).toMatchObject({ runs: 1, failures: [], replay: undefined });
});

test("a replay may name a delayed call that the fix has dropped", async () => {
  const replay = "api.get#1:1ms+0ms api.put#1:1ms+0ms";
  expect(await exploreSchedules((ports) => ({ act: apiOf(ports).get }), { replay })).toMatchObject({
    runs: 1,
  });
});

test("a clean replay of an act that calls nothing is refused", async () => {
  expect((await replayed("clean", () => ({ act() {} }))).message).toMatch(
    /nothing to explore. Give the code the ports.*journal.record\(name, object\).$/,
  );
});

test("a handle that is left open counts in every run but one that crashed or hung", async () => {
  const leaking: Steps = (api, { fs }) => ({
    act: () => fs.open("/a", "w").then((file) => api.get().then(() => file.close())),
    recover() {},
  });
  expect((await replayed("api.get#1:fails-before", leaking)).message).toContain('"/a" was left open');
  expect((await replayed("api.get#1:never-answers", leaking)).message).not.toContain("left open");
  const replay = "api.get#1:crash-after";
  expect(await sweepFaults((ports) => leaking(apiOf(ports), ports), { replay })).toMatchObject({ runs: 1 });
});

test("a problem that stops the scenario's own arranging is passed on", async () => {
  const sweep = sweepFaults(({ http }) => http.fetch("https://a.test/").then(() => ({ act() {} })));
  await expect(sweep).rejects.not.toHaveProperty("name", "ExplorationError");
});
