import { describe, expect, test } from "vitest";
import { failsBefore, type FakePorts } from "../fakes/index.js";
import { type ExplorationError, type Scenario, sweepFaults, type SweepOptions } from "./index.js";
import { apiOf } from "./scenarios.fixture.js";

function later() {
  const ends = { resolve() {}, reject(_error: unknown) {} };
  const promise = new Promise<void>((resolve, reject) => Object.assign(ends, { resolve, reject }));
  return { ...ends, promise };
}

const repoOf = ({ journal }: FakePorts, options = {}) => {
  const rows: string[] = [];
  const repo = {
    save: async (row: string) => void rows.push(row),
    note: (row: string) => void rows.push(row),
  };
  return { rows, repo: journal.record("repo", repo, options) };
};

const failure = (scenario: Scenario, options?: SweepOptions) =>
  sweepFaults(scenario, options).catch((error) => error) as Promise<ExplorationError>;

/** The faults of each faulted run. */
async function faultsTried(act: (ports: FakePorts) => unknown, options?: SweepOptions) {
  const tried: string[] = [];
  await sweepFaults(
    (ports) => ({
      act: () => act(ports),
      check: (_outcome, { faults }) =>
        tried.push(faults.map(({ call, fault }) => `${call} ${fault}`).join(" + ")),
    }),
    options,
  );
  return tried.filter(Boolean);
}

describe("the plan", () => {
  test("each call fails before its effect and after it; arranging and checking never do", async () => {
    const seen: string[] = [];
    const result = await sweepFaults(async (ports) => {
      const { repo, rows } = repoOf(ports);
      await repo.save("<");
      return {
        act: () => Promise.all([repo.save("a"), repo.save("b")]),
        check: ({ ok }) => repo.save(">").then(() => seen.push(`${rows.join("")} ${ok}`)),
      };
    });
    expect(seen).toEqual(["<ab> true", "<ab> true", "<b> false", "<ab> false", "<a> false", "<ab> false"]);
    expect(result).toEqual({ runs: 6, stoppedShort: false });
  });

  test("a method that gives a promise rejects, and a sync one throws", async () => {
    const seen: unknown[] = [];
    await sweepFaults(({ journal }) => {
      const api = journal.record("api", { get: () => Promise.resolve("got") });
      return { act: () => api.get().catch(() => "caught"), check: (outcome) => seen.push(outcome) };
    });
    expect(seen.at(2)).toEqual({ ok: true, value: "caught" });
    expect(await faultsTried((ports) => repoOf(ports, { remote: true }).repo.note("a"))).toEqual([
      "repo.note fails-before",
      "repo.note fails-after",
    ]);
  });

  test("declared faults take the place of the generic ones", async () => {
    const faults = [failsBefore("deadlock", "it deadlocked", () => new Error("40P01"))];
    expect(await faultsTried((ports) => repoOf(ports, { faults }).repo.save("a"))).toEqual([
      "repo.save deadlock",
    ]);
  });

  test("depth 2 faults the retry that the first fault led to", async () => {
    const retry = (ports: FakePorts) => {
      const { repo } = repoOf(ports);
      return repo.save("a").catch(() => repo.note("failed"));
    };
    expect(await faultsTried(retry, { depth: 2, except: (_call, fault) => fault === "fails-after" })).toEqual(
      ["repo.save fails-before", "repo.save fails-before + repo.note fails-before"],
    );
  });

  test.each([{ only: "repo.note" }, { only: ["repo"], except: ["repo.save"] }])(
    "%j narrows it",
    async (options) => {
      const act = async (ports: FakePorts) => {
        const { repo } = repoOf(ports);
        await repo.save("a");
        repo.note("b");
        await ports.fs.writeFile("/a", "a");
      };
      expect(await faultsTried(act, options)).toEqual(["repo.note fails-before", "repo.note fails-after"]);
    },
  );

  test("the calls of a handler that plays the server are left alone", async () => {
    const tried = await faultsTried((ports) => {
      const { repo } = repoOf(ports);
      ports.http.get("https://api.test/", () => repo.save("a").then(() => ({})));
      return ports.http.fetch("https://api.test/", { signal: ports.clock.timeout(1000) });
    });
    expect(new Set(tried.map((fault) => fault.split(" ")[0]))).toEqual(new Set(["http.fetch"]));
  });

  test("each run's ports get the options of createFakePorts", async () => {
    const seen = new Set();
    await faultsTried(({ fs, clock }) => seen.add(clock.now()) && fs.readFile("/a"), {
      now: 5,
      files: { "/a": "" },
    });
    expect([...seen]).toEqual([5]);
  });

  test("maxRuns stops it short, and the result says so", async () => {
    const scenario: Scenario = (ports) => ({ act: () => repoOf(ports).repo.save("a") });
    expect(await sweepFaults(scenario, { maxRuns: 3 })).toEqual({ runs: 3, stoppedShort: true });
    expect(await sweepFaults(scenario, { maxRuns: 4 })).toEqual({ runs: 4, stoppedShort: false });
  });
});

describe("a call that is never answered", () => {
  const waiting =
    (wait: (save: () => Promise<void>, ports: FakePorts) => unknown): Scenario =>
    (ports) => ({ act: () => wait(() => repoOf(ports, { remote: true }).repo.save("a"), ports) });

  test("is found without waiting to be stuck", async () => {
    const error = await failure(
      waiting((save) => save()),
      { limits: { stuckMs: 600_000 } },
    );
    expect(error.message).toContain("The act never ended: it waits for ever for repo.save.");
  });

  test("is found while a heartbeat keeps time moving", async () => {
    const error = await failure(waiting((save, { clock }) => clock.setInterval(() => {}, 1000) && save()));
    expect(error.replay).toBe("repo.save#1:never-answers");
  });

  test.each<[string, Parameters<typeof waiting>[0]]>([
    ["a race", (save, { clock }) => Promise.race([save(), clock.sleep(5000)])],
    ["an advance", (save, { clock }) => Promise.race([save(), clock.advance(5000)])],
    [
      "a long timeout beside a heartbeat",
      (save, { clock }) =>
        clock.setInterval(() => {}, 1000) && Promise.race([save(), clock.sleep(7_200_000)]),
    ],
  ])("is survived by %s", async (_name, wait) => {
    expect(await sweepFaults(waiting(wait))).toEqual({ runs: 6, stoppedShort: false });
  });

  test("can be opted out of", async () => {
    expect(
      await sweepFaults(
        waiting((save) => save()),
        { hangs: false },
      ),
    ).toEqual({ runs: 4, stoppedShort: false });
  });
});

describe("a crash", () => {
  async function statesAfterCrashes(
    act: (repo: ReturnType<typeof repoOf>["repo"], ports: FakePorts) => unknown,
  ) {
    const states: string[] = [];
    await sweepFaults(
      (ports) => {
        const { repo, rows } = repoOf(ports);
        return {
          act: () => act(repo, ports),
          recover: () => ports.clock.sleep(60_000).then(() => repo.save("R")),
          check: (_outcome, { crashed }) => !crashed || states.push(rows.join("")),
        };
      },
      { only: (call, fault) => call.args[0] === "a" && fault.startsWith("crash") },
    );
    return states;
  }

  test.each(["save", "note"] as const)("at %s lets no catch, finally or timer act", async (method) => {
    const states = await statesAfterCrashes(async (repo, { clock }) => {
      clock.setTimeout(() => repo.note("timer"), 10);
      try {
        await repo[method]("a");
      } catch {
        repo.note("catch");
      } finally {
        await repo.save("finally");
      }
    });
    expect(states).toEqual(["R", "aR"]);
  });

  test("wakes none of the program's timers and sleeps", async () => {
    const woken: string[] = [];
    await statesAfterCrashes((repo, { clock }) => {
      clock.setTimeout(() => woken.push("timer"), 10);
      void clock.sleep(10).finally(() => woken.push("sleep"));
      return repo.save("a");
    });
    expect(woken).toEqual([]);
  });

  test("stops the calls that come after it", async () => {
    expect(
      await statesAfterCrashes((repo) =>
        Promise.all([repo.save("a"), Promise.resolve().then(() => repo.save("b"))]),
      ),
    ).toEqual(["R", "aR"]);
  });

  test("inside an interval's callback ends the interval, and is not the callback's error", async () => {
    const states = await statesAfterCrashes(async (repo, { clock }) => {
      clock.setInterval(() => repo.note("a"), 10);
      await clock.sleep(15);
    });
    expect(states).toEqual(["R", "aR"]);
  });

  test("leaves a lease in a user's port to expire, and the program's callback on it without effect", async () => {
    const states: unknown[] = [];
    await sweepFaults(({ journal, clock, logger }) => {
      let isHeld = false;
      const lease = journal.record("lease", {
        async take(onExpiry: () => void) {
          isHeld = true;
          clock.setTimeout(() => ((isHeld = false), onExpiry()), 1000);
        },
      });
      return {
        act: () => lease.take(() => logger.warn("expired")),
        recover: () => clock.sleep(2000).then(() => states.push(isHeld, ...logger.entries)),
      };
    });
    expect(states).toEqual([false, false]);
  });

  test("fails the run if recover throws", async () => {
    const error = await failure(({ fs }) => ({
      act: () => fs.writeFile("/a", "a"),
      recover: () => fs.readFile("/a"),
    }));
    expect(error.message).toContain("`recover` threw Error: ENOENT");
    expect(error.message).toContain("← crash-before\n  -- the process is gone, and recover starts --\n");
  });
});

describe("what a fault leads to", () => {
  test("a branch of Promise.all that is asleep gets to clean up", async () => {
    const result = await sweepFaults((ports) => {
      const { repo } = repoOf(ports);
      let isBusy = true;
      return {
        act: () => Promise.all([repo.save("a"), ports.clock.sleep(100).finally(() => (isBusy = false))]),
        check: () => expect(isBusy).toBe(false),
      };
    });
    expect(result.runs).toBe(4);
  });

  test("a retry is given the listed answer that the faulted call took", async () => {
    const pages = new Set();
    await sweepFaults(({ journal, http, clock }) => {
      const db = journal.stub<{ page(): Promise<string> }>("db");
      journal.on(db.page).resolves("1", { times: 1 }).resolves("2", { times: 1 });
      http.get("https://api.test/", [{ text: "3" }, { text: "4" }]);
      const get = async () => {
        const response = await http.fetch("https://api.test/", { signal: clock.timeout(1000) });
        expect(response.status).toBe(200);
        return response.text();
      };
      const retried = (read: () => Promise<string>) => read().catch(read);
      return {
        act: async () =>
          (await retried(db.page)) + (await retried(db.page)) + (await retried(get)) + (await retried(get)),
        check: (outcome) => pages.add(outcome.ok && outcome.value),
      };
    });
    expect([...pages]).toEqual(["1234"]);
  });

  test("code that starts over is given the listed answers again", async () => {
    const sweep = sweepFaults(
      ({ http, fs }) => {
        http.get("https://api.test/", [{ text: "a" }]);
        const job = async () => fs.writeFile("/a", await (await http.fetch("https://api.test/")).text());
        return {
          act: () => job().catch(job),
          recover: job,
          check: () => expect(fs.readFileSync("/a", "utf8")).toBe("a"),
        };
      },
      { only: "fs" },
    );
    await expect(sweep).resolves.toMatchObject({ stoppedShort: false });
  });

  test("a clean-up call with no answer is a problem, even if it is caught", async () => {
    const error = await failure((ports) => {
      const { repo } = repoOf(ports);
      const undo = ports.journal.stub<{ all(): void }>("undo");
      return {
        act: () =>
          repo
            .save("a")
            .catch(() => undo.all())
            .catch(() => {}),
      };
    });
    expect(error.message).toMatch(/undo.all\(\) has no answer.*\nIf the fault rightly leads to such a call/);
  });

  test("a script that the clean run leaves unused is a problem", async () => {
    const error = await failure((ports) => {
      const { repo } = repoOf(ports);
      ports.journal.on(repo.save).resolves(undefined, { times: 2 });
      return { act: () => repo.save("a") };
    });
    expect(error).toMatchObject({
      replay: "clean",
      message: expect.stringContaining("1 scripted answer left"),
    });
  });

  test("two sweeps at once each get their own unhandled rejections", async () => {
    const listeners = process.listeners("unhandledRejection");
    const [careless, careful] = await Promise.allSettled([
      sweepFaults(({ fs }) => ({ act: () => (void fs.writeFile("/a", "a"), fs.writeFile("/b", "b")) })),
      sweepFaults(({ fs }) => ({ act: () => fs.writeFile("/a", "a") })),
    ]);
    expect(careless).toMatchObject({
      reason: { message: expect.stringContaining("A rejection went unhandled") },
    });
    expect(careful.status).toBe("fulfilled");
    expect(process.listeners("unhandledRejection")).toEqual(listeners);
  });

  test("a deadlock is a failure", async () => {
    const error = await failure(
      (ports) => ({
        act: () =>
          new Promise(
            (resolve) =>
              void repoOf(ports)
                .repo.save("a")
                .then(resolve, () => {}),
          ),
      }),
      { limits: { stuckMs: 1 } },
    );
    expect(error.message).toContain("The run never ended. clock.run is stuck");
  });
});

describe("the report", () => {
  test("names the fault, shows the timeline and the replay, and has no secret", async () => {
    const error = await failure(({ journal }) => {
      const api = journal.record("api", {
        login: async (_user: string, password: string) => password.length,
      });
      return {
        act: () => api.login("ada", "hunter2222"),
        check: ({ ok }) => ok || Promise.reject(Object.assign(new Error("hunter2222 failed"), { stack: "" })),
      };
    });
    expect(error.message.split("\n")).toEqual([
      "sweepFaults found a failure:",
      '  api.login("ada", ***): it failed, and had no effect.',
      "",
      "The act rejected with Error: api.login failed (an injected fault).",
      "`check` threw Error: *** failed",
      "",
      "Timeline (virtual time):",
      '  +0ms  api.login("ada", ***) ✗ Error: api.login failed (an injected fault)  ← fails-before',
      "",
      "The same broke in 1 more run:",
      '  api.login("ada", ***): it took effect, and then failed.',
      '    { replay: "api.login#1:fails-after" }',
      "",
      'To replay just this run, add the option { replay: "api.login#1:fails-before" }',
    ]);
    expect(error).toMatchObject({ runs: 4, cause: { message: "*** failed" } });
  });

  test("keeps the faulted call in a long timeline", async () => {
    const error = await failure(
      (ports) => {
        const { repo, rows } = repoOf(ports);
        return {
          act: () => Promise.allSettled(Array.from({ length: 100 }, (_, at) => repo.save(`${at}`))),
          check: () => expect(rows).toHaveLength(100),
        };
      },
      { replay: "repo.save#50:fails-before" },
    );
    expect(error.runs).toBe(1);
    expect(error.message).toMatch(
      /… 42 more calls\n(?:.*\n){4}.*"49".*← fails-before\n(?:.*\n){4} {2}… 36 more calls/,
    );
  });
});

test.each<[string, unknown, object]>([
  ["its act made no port call", () => ({ act() {} }), {}],
  ["none of its calls has a fault to try", ({ clock }: FakePorts) => ({ act: () => clock.sleep(1) }), {}],
  [
    "Check the names in `only`",
    ({ fs }: FakePorts) => ({ act: () => fs.writeFile("/a", "a") }),
    { only: "fss" },
  ],
  ["not deterministic", ({ fs }: FakePorts) => ({ act: () => fs.writeFile("/a", `${Math.random()}`) }), {}],
  ["`act` threw Error: ENOENT", ({ fs }: FakePorts) => ({ act: () => fs.readFile("/a") }), {}],
  ["no call that fits fs.rm#1:io-error", () => ({ act() {} }), { replay: "fs.rm#1:io-error" }],
  ['"nonsense" is not a replay', () => ({ act() {} }), { replay: "nonsense" }],
  ['cannot have "dept"', () => ({ act() {} }), { dept: 2 }],
  ['cannot have "chek"', () => ({ act() {}, chek() {} }), {}],
  ["gave no `act`", () => ({}), {}],
  ["What the scenario gives must be an object", () => {}, {}],
  ["takes a scenario, which is a function", { act() {} }, {}],
])("refuses: %s", async (message, scenario, options) => {
  await expect(sweepFaults(scenario as Scenario, options)).rejects.toThrow(message);
});

describe("edges of the plan", () => {
  test("a crashed run is not faulted further, and a crash is named for its call", async () => {
    const errors: unknown[] = [];
    const result = await sweepFaults(
      (ports) => ({
        act: apiOf(ports).get,
        recover() {},
        check: (outcome) => outcome.ok || errors.push(outcome.error),
      }),
      { depth: 2, only: (_call, fault) => fault === "crash-after" },
    );
    expect(result.runs).toBe(3);
    expect(errors).toMatchObject([{ name: "CrashError", message: "The process crashed at api.get." }]);
  });

  test("a crash at a synchronous call is thrown, even if the call itself failed", async () => {
    const caught: unknown[] = [];
    const { stoppedShort } = await sweepFaults(
      ({ fs }) => ({
        act() {
          try {
            fs.readFileSync("/missing");
          } catch (error) {
            caught.push((error as Error).name);
          }
        },
        recover() {},
      }),
      { only: (_call, fault) => fault === "crash-after" },
    );
    expect([stoppedShort, caught]).toEqual([false, ["Error", "Error", "CrashError"]]);
  });

  test("a crashed program hears neither an answer nor a failure of its other calls", async () => {
    const heard: unknown[] = [];
    await sweepFaults(
      ({ journal }) => {
        const api = journal.record("api", {
          slow: (work: Promise<unknown>) => work.then(() => {}),
          async put() {},
        });
        const [good, bad] = [later(), later()];
        return {
          act: () =>
            Promise.all(
              [good.promise, bad.promise]
                .map((work) => api.slow(work).finally(() => heard.push(1)))
                .concat(api.put()),
            ),
          recover: () => (good.resolve(), bad.reject(new Error("late")), api.put()),
        };
      },
      { replay: "api.put#1:crash-after" },
    );
    expect(heard).toEqual([]);
  });

  test("a crash drops the timers on both sides of one that a port keeps", async () => {
    const pending: unknown[] = [];
    await sweepFaults(
      ({ journal, clock }) => {
        const lease = journal.record("lease", { take: () => void clock.timeout(20), async end() {} });
        return {
          act: () => (void [clock.timeout(10), lease.take(), clock.timeout(30)], lease.end()),
          recover: () => pending.push(...clock.pending.map(({ ms }) => ms)),
        };
      },
      { replay: "lease.end#1:crash-before" },
    );
    expect(pending).toEqual([20]);
  });

  test("a query is faulted when it is awaited, and not while it is built", async () => {
    class Query {
      where = () => this;
      run = async () => {};
    }
    const tried = await faultsTried(({ journal }) =>
      journal
        .record("db", { from: () => new Query() }, { real: true })
        .from()
        .where()
        .run(),
    );
    expect(tried).toEqual(["db.from.run fails-before", "db.from.run fails-after"]);
  });

  test("a name in `only` is a whole name, and at depth 2 may be for a call that only a fault leads to", async () => {
    const act = (ports: FakePorts) => ((api) => api.get().catch(api.put))(apiOf(ports));
    await expect(faultsTried(act, { only: "api.ge" })).rejects.toThrow("none of its calls has a fault");
    await expect(faultsTried(act, { except: "api" })).rejects.toThrow(
      "Check the names in `only` and `except`.",
    );
    await expect(faultsTried(({ clock }) => clock.now())).rejects.toThrow("logger calls never fail.");
    expect(await faultsTried(act, { only: ["api.get", "api.put"], depth: 2 })).toHaveLength(6);
  });

  test("hangs: false skips a port's own hangs too", async () => {
    const act = ({ http }: FakePorts) => (
      http.get("*", { text: "a" }),
      http.fetch("https://a.test/").then((reply) => reply.text())
    );
    expect((await faultsTried(act, { hangs: false })).join()).not.toMatch(/stalled|never/);
  });

  test("a declared fault replaces the generic hang of its name", async () => {
    const faults = [failsBefore("never-answers", "it gave up", () => "no")];
    const tried = await faultsTried((ports) =>
      Promise.race([apiOf(ports, { remote: true, faults }).get(), ports.clock.sleep(1)]),
    );
    expect(tried).toEqual(["api.get never-answers", "api.get never-answers-after"]);
  });

  test.each([
    ["never-answers", ""],
    ["never-answers-after", "a"],
  ])("%s leaves the rows as %j", async (fault, expected) => {
    let saved: string[] = [];
    await sweepFaults(
      (ports) => {
        const { repo, rows } = repoOf(ports, { remote: true });
        saved = rows;
        return { act: () => Promise.race([repo.save("a"), ports.clock.sleep(1)]) };
      },
      { replay: `repo.save#1:${fault}` },
    );
    expect(saved.join()).toBe(expected);
  });

  test("a rerun that stops making a call is refused", async () => {
    let runs = 0;
    const error = await failure((ports) => ({ act: apiOf(ports)[++runs < 3 ? "get" : "put"] }));
    expect(error.message).toContain("not deterministic. A rerun did not make call 1 to api.get as before.");
  });

  test("a synchronous call's retry is given the listed answer too", async () => {
    const seen = new Set();
    await sweepFaults(({ journal }) => {
      const list = journal.stub<{ next(): number }>("list");
      journal.on(list.next).returns(1, { times: 1 }).returns(2, { times: 1 });
      const next = () => (async () => list.next())().catch(list.next);
      return {
        act: async () => `${await next()}${await next()}`,
        check: (outcome) => seen.add(outcome.ok && outcome.value),
      };
    });
    expect([...seen]).toEqual(["12"]);
  });

  test("what the scenario throws is passed on", async () => {
    const error = new Error("no database");
    await expect(sweepFaults(() => Promise.reject(error))).rejects.toBe(error);
  });
});

describe("waiting", () => {
  const ends = (replay: string, act: (api: ReturnType<typeof apiOf>, ports: FakePorts) => unknown) => {
    let elapsed: number | undefined;
    return sweepFaults(
      (ports) => ({
        act: () => act(apiOf(ports, { remote: true }), ports),
        check: () => (elapsed = ports.clock.monotonic()),
      }),
      { replay },
    ).then(() => elapsed);
  };
  const polling =
    (ms: number, times: number) =>
    (api: ReturnType<typeof apiOf>, { clock }: FakePorts) =>
      Promise.race([
        api.get(),
        (async () => {
          for (let poll = 0; poll < times; poll++) await clock.sleep(ms);
        })(),
      ]);

  test.each([
    [1, 6_000],
    [3_600_000, 4_000],
  ])("code that polls every %i ms, %i times, has not hung", async (ms, times) => {
    expect(await ends("api.get#1:never-answers", polling(ms, times))).toBe(ms * times);
  });

  test.each([
    [60_000, 60_000],
    [60_001, 0],
  ])("a call that outlives the act by %i ms is checked at %i", async (ms, elapsed) => {
    expect(await ends(`api.get#1:${ms}ms+0ms`, (api) => void api.get().catch(() => {}))).toBe(elapsed);
  });

  test("a sleep that outlives a successful act, and a hung call, are not waited for", async () => {
    expect(await ends("clean", (api, { clock }) => (void clock.sleep(10), api.get()))).toBe(0);
    expect(await ends("api.get#1:never-answers", (api, { clock }) => void [api.get(), clock.sleep(10)])).toBe(
      0,
    );
  });
});

test("a heartbeat is followed for an hour and 5,000 timers before a call counts as hung", async () => {
  const beatsAt = async (ms: number) => {
    let beats = 0;
    await failure(
      (ports) => ({
        act: () => ports.clock.setInterval(() => beats++, ms) && apiOf(ports, { remote: true }).get(),
      }),
      { replay: "api.get#1:never-answers" },
    );
    return beats;
  };
  expect([await beatsAt(500), await beatsAt(60_000)]).toEqual([7200, 5001]);
});

test("a sweep inside another's check faults its own act, and only that", async () => {
  const inner: number[] = [];
  const outer = await sweepFaults(
    (ports) => ({
      act: apiOf(ports).get,
      check: () => sweepFaults((own) => ({ act: apiOf(own).put })).then(({ runs }) => inner.push(runs)),
    }),
    { replay: "clean" },
  );
  expect([outer.runs, inner]).toEqual([1, [4]]);
});

test("with no fault, a list that is outrun is not given again", async () => {
  const error = await failure(({ http }) => {
    http.get("*", [{}]);
    return { act: () => http.fetch("https://a.test/").then(() => http.fetch("https://a.test/")) };
  });
  expect(error.runs).toBe(1);
});

test("a member that a stub was not given, and that a fault keeps from being called, is no problem", async () => {
  const result = await sweepFaults((ports) => {
    const stub = ports.journal.stub<{ send(): void }>("stub");
    return {
      async act() {
        const { send } = stub;
        await apiOf(ports).get();
        ports.journal.on(send).returns();
        send();
      },
    };
  });
  expect(result.stoppedShort).toBe(false);
});
