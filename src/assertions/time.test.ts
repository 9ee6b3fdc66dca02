import { P } from "ts-pattern";
import { createFakePorts } from "../fakes/index.js";
import { sdk } from "../fakes/workflow/sdk.js";
import { describe, expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

const mail = { to: "ada@example.com" };

describe("toHaveSlept", () => {
  test("passes for every sleep in order, and sees no other timer", async ({ clock }) => {
    clock.timeout(5);
    await clock.run(() => clock.sleep(1000).then(() => clock.sleep(2000)));
    expect(clock).toHaveSlept([1000, 2000]);
    expect(clock).toHaveSlept([P.number.between(900, 1100), expect.any(Number)]);
  });

  test("fails on an extra sleep", async ({ clock }) => {
    await clock.run(() => Promise.all([clock.sleep(1000), clock.sleep(2000)]));
    expect(failure(() => expect(clock).toHaveSlept([2000]))).toEqual([
      "The sleeps (2 in all) are not as expected.",
      "  [0]: not expected, received 1000",
    ]);
  });

  test("works under .not", ({ clock }) => {
    expect(clock).not.toHaveSlept([1]);
    expect(failure(() => expect(clock).not.toHaveSlept([]))).toEqual([
      "The sleeps match, and were expected not to: []",
    ]);
  });

  test("counts a sleep that was aborted or has not ended", async ({ clock }) => {
    await expect(clock.sleep(1, { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
    void clock.sleep(2);
    expect(clock).toHaveSlept([1, 2]);
  });

  test("gives a workflow's sleeps in milliseconds, less those that were refused", async ({
    clock,
    workflow,
  }) => {
    await clock.run(() => workflow.sleep("2s"));
    await expect(workflow.sleep("soon" as never)).rejects.toThrow("soon");
    void workflow.sleep(new Date(clock.now() + 500));
    expect(workflow).toHaveSlept([2000, 500]);
    expect(clock).toHaveSlept([2000, 500]);
  });

  test("refuses what is not a number", ({ clock }) => {
    // @ts-expect-error not a number
    expect(failure(() => expect(clock).not.toHaveSlept([{}]))).toEqual([
      "toHaveSlept takes a list such as [1000, 2000], and one of its items is {…}. In short, an item is a number.",
    ]);
  });
});

describe("toHaveNoPendingTimers", () => {
  test("passes once timers have fired or been cleared, whatever signals are left", async ({ clock }) => {
    clock.clearInterval(clock.setInterval(() => {}, 5));
    clock.timeout(30_000);
    await clock.run(() => clock.sleep(1));
    expect(clock).toHaveNoPendingTimers();
  });

  test("fails with each timer and where it was made", ({ clock }) => {
    clock.setInterval(() => {}, 5000);
    expect(failure(() => expect(clock).toHaveNoPendingTimers())).toEqual([
      "1 timer is still pending.",
      expect.stringMatching(/^ {2}clock\.setInterval\(5000\), due in 5s, made at .*time\.test\.ts:\d+:\d+$/),
    ]);
  });

  test("lists the first five of many", ({ clock }) => {
    Array.from({ length: 200 }, () => clock.sleep(1));
    const lines = failure(() => expect(clock).toHaveNoPendingTimers());
    expect([lines[0], ...lines.slice(6)]).toEqual(["200 timers are still pending.", "  … and more"]);
  });

  test("works under .not", ({ clock }) => {
    expect(failure(() => expect(clock).not.toHaveNoPendingTimers())).toEqual([
      "No timer is pending, and one was expected.",
    ]);
    void clock.sleep(1);
    expect(clock).not.toHaveNoPendingTimers();
  });
});

describe("toHaveCalledInOrder", () => {
  test("passes across ports, and ignores methods that are not listed", async ({ journal, email, clock }) => {
    const repo = journal.record("repo", { save() {} });
    repo.save();
    clock.now();
    await email.send(mail);
    repo.save();
    expect(journal).toHaveCalledInOrder([repo.save, email.send, repo.save]);
    expect(journal).toHaveCalledInOrder(["clock.now", "email.send"]);
    expect(journal).toHaveCalledInOrder([expect.stringMatching(/^clock/), P.string.startsWith("email")]);
    expect(journal).toHaveCalledInOrder([clock.now, ...P.array("email.send")]);
    expect(journal).toHaveCalledInOrder(P.when((all) => all.length === 4));
  });

  test("fails on another order", async ({ journal, email, clock }) => {
    await email.send(mail);
    clock.now();
    expect(failure(() => expect(journal).toHaveCalledInOrder([clock.now, email.send]))).toEqual([
      "The calls to these methods (2 in all) are not as expected.",
      '  [0]: expected "clock.now", received "email.send"',
      '  [1]: expected "email.send", received "clock.now"',
    ]);
  });

  test("works under .not, and an extra call to a listed method counts", ({ journal, clock }) => {
    clock.now();
    clock.now();
    expect(journal).not.toHaveCalledInOrder([clock.now]);
    expect(failure(() => expect(journal).not.toHaveCalledInOrder([clock.now, clock.now]))).toEqual([
      'The calls to these methods match, and were expected not to: ["clock.now", "clock.now"]',
    ]);
  });

  test("tells two methods of one name apart", ({ journal }) => {
    const [first, second] = [journal.record("repo", { save() {} }), journal.record("repo", { save() {} })];
    first.save();
    expect(journal).not.toHaveCalledInOrder([second.save]);
  });

  test("refuses what is not a list of this journal's methods", ({ journal }) => {
    expect([
      ...failure(() => expect(journal).not.toHaveCalledInOrder([])),
      // @ts-expect-error not a list
      ...failure(() => expect(journal).not.toHaveCalledInOrder("clock.now")),
      ...failure(() => expect(journal).not.toHaveCalledInOrder([() => {}])),
      ...failure(() => expect(journal).not.toHaveCalledInOrder([createFakePorts().clock.now])),
    ]).toMatchInlineSnapshot(`
      [
        "toHaveCalledInOrder takes a list of one or more methods, such as [repo.save, email.send] or ["repo.save", "email.send"].",
        "toHaveCalledInOrder takes a list of one or more methods, such as [repo.save, email.send] or ["repo.save", "email.send"].",
        "toHaveCalledInOrder takes recorded methods, and was given [function]. Take the method from a fake, or from what journal.record or journal.stub gives back.",
        "clock.now belongs to another journal. Use the journal that made or recorded it.",
      ]
    `);
  });
});

describe("toRetryAfter", () => {
  test("passes for the delay that was asked for, however much later", async ({ workflow, clock }) => {
    const error = workflow.retryableError("busy", { retryAfter: 1500 });
    await clock.advance(700);
    expect(error).toRetryAfter(1500);
    expect(error).toRetryAfter("1.5s");
    expect(error).toRetryAfter(P.number.gt(1000));
    expect(workflow.retryableError("now", { retryAfter: 0 })).toRetryAfter(0);
    await expect(Promise.reject(error)).rejects.toRetryAfter(1500);
  });

  test("fails on another delay, and on an error that names none", ({ workflow }) => {
    expect([
      ...failure(() => expect(workflow.retryableError("busy")).toRetryAfter(1001)),
      ...failure(() => expect(workflow.fatalError("bad token=abc")).toRetryAfter(expect.any(Number))),
      ...failure(() => expect(Object.assign(new Error("odd"), { retryAfter: 5 })).toRetryAfter(P._)),
    ]).toMatchInlineSnapshot(`
      [
        "Expected a retry after 1.001s, but the error asks for one after 1s. It is RetryableError: busy",
        "Expected a retry after <Any Number>, but the error names no delay. It is FatalError: bad token=***",
        "Expected a retry after <P pattern>, but the error names no delay. It is Error: odd",
      ]
    `);
  });

  test("works under .not", ({ workflow }) => {
    expect(workflow.retryableError("busy")).not.toRetryAfter(2000);
    expect(failure(() => expect(workflow.retryableError("busy")).not.toRetryAfter(1000))).toEqual([
      "The error asks for a retry after 1s, and was expected not to.",
    ]);
  });

  test("reads the SDK's own error against the real clock, to the second", () => {
    // Its date keeps pace with the real clock, so that a slow machine reads the same.
    function dueIn(ms: number) {
      const error = new (sdk().RetryableError)("busy");
      error.retryAfter.getTime = () => Date.now() + ms;
      return error;
    }
    expect(dueIn(2400)).toRetryAfter(2500);
    expect(dueIn(2900)).toRetryAfter(P.union(3000));
    expect(dueIn(2400)).not.toRetryAfter(3500);
    expect(dueIn(2900)).not.toRetryAfter(2000);
    expect(dueIn(-5000)).toRetryAfter(0);
  });

  test("refuses what is not a delay", () => {
    expect(errorOf(() => expect(new Error()).not.toRetryAfter(-1)).message).toBe(
      'toRetryAfter takes milliseconds, or words such as "30s", and was given -1.',
    );
    // @ts-expect-error not a delay
    expect(() => expect(new Error()).not.toRetryAfter(null)).toThrow("was given null");
  });
});
