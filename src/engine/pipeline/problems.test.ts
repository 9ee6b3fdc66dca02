import { expect, test } from "../../vitest/index.js";
import { describeProblems, Problems } from "./problems.js";

const create = () => new Problems((text) => text);

test("a handler's error is reported with the top of its stack, and as the cause", () => {
  const cause = Object.assign(new Error("boom"), { stack: "1\n2\n3\n4\n5\n6\n7" });
  expect(create().reportThrown("The handler", cause)).toMatchObject({
    name: "Problem",
    kind: "threw",
    message: "The handler threw: 1\n2\n3\n4\n5\n6",
    cause,
  });
});

test("a handler may throw a string, or an error with no stack", () => {
  const thrown = ["text", Object.assign(new Error("bare"), { stack: undefined })];
  expect(thrown.map((error) => create().reportThrown("It", error).message)).toEqual([
    "It threw: text",
    "It threw: bare",
  ]);
});

test("a thousand problems are kept, and a limit always is and is told first", () => {
  const problems = create();
  const { stackTraceLimit } = Error;
  for (let n = 0; n < 1002; n++) problems.report("unscripted", "no answer\nScript one.");
  problems.report("limit", "too many");
  problems.report("limit", "far too many");
  expect(describeProblems(problems.list())).toBe(
    "The fakes saw 1,002 problems:\n- too many\n- far too many\n- no answer\n  Script one. (1000 times)",
  );
  expect(Error.stackTraceLimit).toBe(stackTraceLimit);
});

test("ten different problems are all shown", () => {
  const problems = create();
  for (const letter of "abcdefghij") problems.report("unscripted", letter);
  expect(describeProblems(problems.list())).toMatch(/- i\n- j$/);
});

test("a hundred calls in flight are listed, and taking them forgets only those", async ({ journal }) => {
  const save = journal.record("save", async (_n: number) => {});
  const saving = Array.from({ length: 101 }, (_, n) => save(n));
  expect(journal.takeProblems().map(({ kind }) => kind)).toEqual(Array(100).fill("in-flight"));
  saving.push(save(101));
  expect(journal.takeProblems()).toMatchObject([{ message: expect.stringContaining("save(101) is still") }]);
  await Promise.all(saving);
});

test("a released hold is no problem, even before its call goes on", async ({ journal }) => {
  const save = journal.record("save", async () => {});
  const held = journal.on(save).holds();
  const saving = save();
  await held.arrived;
  held.release();
  expect(journal.takeProblems()).toEqual([]);
  await saving;
});

test("a hold is still watched when problems were taken before its call came", async ({ journal }) => {
  const save = journal.record("save", async () => {});
  const held = journal.on(save).holds();
  const saving = save();
  journal.takeProblems();
  await held.arrived;
  expect(journal.takeProblems()).toMatchObject([{ kind: "held" }]);
  held.release();
  await saving;
});

test("a released call that then waits is in flight, not held", async ({ journal }) => {
  const save = journal.record("save", async () => {});
  const held = journal.on(save).delays(5).holds();
  void save();
  held.release();
  await journal.record("turn", async () => {})();
  expect(journal.timeline()).toContain("save() … pending");
  expect(journal.takeProblems()).toMatchObject([{ kind: "in-flight" }]);
});

test("an unused delay is called a delay", ({ journal }) => {
  journal.on(journal.record("save", async () => {})).delays(5, { times: 1 });
  expect(journal.takeProblems()[0]?.message).toContain("save has 1 scripted delay left");
});
