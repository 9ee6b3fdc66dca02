import { expect, test } from "vitest";
import { Problems } from "./problems.js";
import { Script } from "./script.js";

function script() {
  const problems = new Problems((text) => text);
  const putBacks: (() => void)[] = [];
  const host = { problems, taken: (putBack: () => void) => void putBacks.push(putBack) };
  return { problems, putBacks, answers: new Script<string>(host, () => "ask", "answer") };
}

test("a list runs out", () => {
  const { answers } = script();
  answers.set(["a", "b"]);
  expect([answers.hasNext, answers.next(), answers.next()]).toEqual([true, "a", "b"]);
  expect([answers.hasNext, answers.next(), answers.used]).toEqual([false, undefined, 2]);
});

test("a single value repeats", () => {
  const { answers } = script();
  answers.set("always");
  expect([answers.next(), answers.next(), answers.hasNext]).toEqual(["always", "always", true]);
});

test.for([1.5, -1, Infinity])("refuses to answer %s times", (times) => {
  expect(() => script().answers.add("a", times)).toThrow(
    `ask: \`times\` must be a whole number from 1, and is ${times}. Leave it out to answer every time.`,
  );
});

test("answers that are left are a problem, and taking it drops them", () => {
  const { problems, answers } = script();
  answers.set(["a", "b", "c"]);
  answers.next();
  expect(problems.take()).toMatchObject([
    {
      kind: "unused",
      message:
        "ask has 2 scripted answers left, of 3. The code made fewer calls than the test expected: shorten the script, or find the missing call.",
    },
  ]);
  expect([answers.next(), problems.list()]).toEqual([undefined, []]);
});

test("an answer that is put back comes next, once, and counts as unused", () => {
  const { problems, answers, putBacks } = script();
  answers.set(["a", "b"]);
  answers.next();
  putBacks[0]!();
  expect(problems.list()[0]?.message).toContain("2 scripted answers left, of 2.");
  expect([answers.next(), answers.next(), answers.next()]).toEqual(["a", "b", undefined]);
});
