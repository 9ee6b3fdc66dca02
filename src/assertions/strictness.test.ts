import { describe, expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";
import { matches } from "../engine/index.js";

const url = "https://api.test/users";
const request = { method: "POST", url };

describe("toHaveRequested", () => {
  test.for(["application/json", "Application/JSON; charset=utf-8", "application/vnd.api+json"])(
    "takes `json` to imply %s",
    async (type, { http }) => {
      http.post(url, {});
      await http.fetch(url, { method: "POST", body: "[1]", headers: { "content-type": type } });
      expect(http).toHaveRequested([{ ...request, json: [1] }]);
    },
  );

  test("fails on `json` that was labelled as a form", async ({ http }) => {
    http.post(url, {});
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    await http.fetch(url, { method: "POST", body: "[1]", headers });
    expect(failure(() => expect(http).toHaveRequested([{ ...request, json: [1] }])).slice(1)).toEqual([
      '  [0].headers: not expected, received { "content-type": "application/x-www-form-urlencoded" }',
    ]);
    expect(http).toHaveRequested([{ ...request, text: "[1]" }]);
  });

  test("leaves the type that fetch fills in open, unless a JSON one is stated", async ({ http }) => {
    http.post(url, {});
    await http.fetch(url, { method: "POST", body: "[1]" });
    expect(http).toHaveRequested([{ ...request, json: [1] }]);
    expect(http).not.toHaveRequested([
      { ...request, json: [1], headers: { "content-type": "application/json" } },
    ]);
  });

  test("passes on `json` with another type that is stated", async ({ http }) => {
    http.post(url, {});
    await http.fetch(url, { method: "POST", body: "[1]" });
    const headers = { "content-type": "text/plain;charset=UTF-8" };
    expect(http).toHaveRequested([{ ...request, json: [1], headers }]);
  });

  test("takes a URL object", async ({ http }) => {
    http.get(url, {});
    await http.fetch(url);
    expect(http).toHaveRequested([{ url: new URL(url) }]);
    expect(http).not.toHaveRequested([{ url: new URL(`${url}/1`) }]);
  });
});

describe("errors", () => {
  const caused = (cause: unknown) => new Error("a", { cause });

  test.for([
    [caused(1), caused(1), true],
    [new Error("a"), caused(1), true],
    [caused(caused(expect.any(Number))), caused(caused(1)), true],
    [caused(2), caused(1), false],
    [caused(1), new Error("a"), false],
    [new AggregateError([1]), new AggregateError([1]), true],
    [new AggregateError([2]), new AggregateError([1]), false],
  ] as const)("are compared by an expected cause and by their errors (%#)", ([expected, actual, isMatch]) => {
    expect(matches(expected, actual)).toBe(isMatch);
  });

  test("show a cause that differs", ({ logger }) => {
    logger.error("x", caused(1));
    const expected = [{ level: "error" as const, message: "x", args: [caused(2)] }];
    expect(failure(() => expect(logger).toHaveLogged(expected))[1]).toBe(
      "  [0].args[0].cause: expected 2, received 1",
    );
  });
});

describe("toHaveSlept", () => {
  const HINT =
    "The waits before a fake's own retries are not sleeps. To check how much time passed, use clock.monotonic().";

  test("on the clock counts a workflow's sleeps too, and no user's", async ({ clock, workflow, journal }) => {
    journal.record("clock", { sleep(_ms: number) {} }).sleep(9);
    clock.now();
    await clock.run(() => workflow.sleep("1s").then(() => clock.sleep(5)));
    await clock.run(() => workflow.sleep(7));
    expect(clock).toHaveSlept([1000, 5, 7]);
    expect(workflow).toHaveSlept([1000, 7]);
  });

  test("says that a model's retries are not sleeps", async ({ clock, ai }) => {
    ai.reply([{ error: { status: 429 } }, "ok"]);
    await clock.run(() => ai.generateText({ model: "a/b", prompt: "p" }));
    expect(clock).toHaveSlept([]);
    expect(failure(() => expect(clock).toHaveSlept([2000])).at(-1)).toBe(HINT);
    expect(failure(() => expect(clock).not.toHaveSlept([]))).not.toContain(HINT);
  });

  test("says that a step's retries are not sleeps", async ({ clock, workflow }) => {
    const step = workflow.step("flaky", () => Promise.reject(new Error("busy")));
    await expect(clock.run(step)).rejects.toThrow("busy");
    expect(failure(() => expect(workflow).toHaveSlept([5000])).at(-1)).toBe(HINT);
  });

  test("says nothing of retries when there were none", async ({ clock, workflow }) => {
    const fine = workflow.step("fine", async () => {});
    const fatal = workflow.step("fatal", () => Promise.reject(workflow.fatalError("no")));
    const once = Object.assign(
      workflow.step("once", () => Promise.reject(new Error("no"))),
      { maxRetries: 0 },
    );
    for (const step of [fine, fine, fatal, fatal, once]) await Promise.allSettled([step()]);
    expect(failure(() => expect(clock).toHaveSlept([5000]))).not.toContain(HINT);
  });
});

describe("toHaveCalledInOrder", () => {
  test("refuses a name that is no port's, under .not too", ({ journal }) => {
    journal.record("repo", { save() {} });
    expect(failure(() => expect(journal).not.toHaveCalledInOrder(["repo.save", "emial.send"]))).toEqual([
      'toHaveCalledInOrder was given "emial.send", which names no port of this journal. ' +
        "The ports are ai, clock, email, env, fs, http, logger, random, repo, step, subprocess, workflow.",
    ]);
    expect(() => expect(journal).not.toHaveCalledInOrder(["repos.save"])).toThrow(TypeError);
  });

  test("takes the name of any port that has not been called", ({ journal }) => {
    journal.record("db.users", { save() {} });
    journal.record("notify", () => {});
    expect(journal).not.toHaveCalledInOrder(["db.users.save", "notify", "ai.model.doStream", "step.charge"]);
  });
});
