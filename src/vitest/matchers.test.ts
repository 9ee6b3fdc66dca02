import { P } from "ts-pattern";
import { z } from "zod";
import { errorOf } from "../assertions/failure.fixture.js";
import { expect, test } from "./index.js";

test("every matcher names a wrong subject, under .not too", ({ random }) => {
  const wrong = expect(random).not;
  const uses = [
    () => wrong.toHaveSent([]),
    () => wrong.toHaveRequested([]),
    () => wrong.toHavePrompted([]),
    () => wrong.toHaveSlept([]),
    () => wrong.toHaveFiles({}),
    () => wrong.toHaveLogged([]),
    () => wrong.toHaveRun([]),
    () => wrong.toHaveCalledInOrder(["a"]),
    () => wrong.toHaveNoPendingTimers(),
    () => wrong.toRetryAfter(1),
  ];
  expect(uses.map((use) => errorOf(use).message)).toMatchInlineSnapshot(`
    [
      "toHaveSent checks the email fake, and was given the random fake. Write expect(email).toHaveSent(…), with \`email\` from the fixture or from createFakePorts().",
      "toHaveRequested checks the http fake, and was given the random fake. Write expect(http).toHaveRequested(…), with \`http\` from the fixture or from createFakePorts().",
      "toHavePrompted checks the ai fake, and was given the random fake. Write expect(ai).toHavePrompted(…), with \`ai\` from the fixture or from createFakePorts().",
      "toHaveSlept checks the clock or workflow fake, and was given the random fake. Write expect(clock).toHaveSlept(…), with \`clock\` from the fixture or from createFakePorts().",
      "toHaveFiles checks the fs fake, and was given the random fake. Write expect(fs).toHaveFiles(…), with \`fs\` from the fixture or from createFakePorts().",
      "toHaveLogged checks the logger fake, and was given the random fake. Write expect(logger).toHaveLogged(…), with \`logger\` from the fixture or from createFakePorts().",
      "toHaveRun checks the subprocess fake, and was given the random fake. Write expect(subprocess).toHaveRun(…), with \`subprocess\` from the fixture or from createFakePorts().",
      "toHaveCalledInOrder checks the journal, and was given the random fake. Write expect(journal).toHaveCalledInOrder(…).",
      "toHaveNoPendingTimers checks the clock fake, and was given the random fake. Write expect(clock).toHaveNoPendingTimers(…), with \`clock\` from the fixture or from createFakePorts().",
      "toRetryAfter checks an error, and was given the random fake. For a step's promise, write await expect(promise).rejects.toRetryAfter(…).",
    ]
  `);
});

test("a failure gives Vitest two sides that differ only where the values do", async ({ email }) => {
  await email.send({ to: "ada@example.com", subject: "Hi" });
  const error = errorOf(() => expect(email).toHaveSent([{ to: P.string, subject: "Ho" }]));
  const { expected, actual } = error as Error & Record<"expected" | "actual", object>;
  const side = (subject: string) => `[\n  {\n    to: "ada@example.com"\n    subject: "${subject}"\n  }\n]`;
  expect([String(expected), String(actual)]).toEqual([side("Ho"), side("Hi")]);
  // The snapshot's printer is the one that draws diffs.
  expect(actual).toMatchInlineSnapshot(`
    [
      {
        to: "ada@example.com"
        subject: "Hi"
      }
    ]
  `);
});

test("a failure without a diff gives no sides", () => {
  expect(errorOf(() => expect(1).toFitSchema(z.string()))).toMatchObject({
    expected: undefined,
    actual: undefined,
  });
});

test.concurrent("a test's own expect has the matchers", ({ expect: own, clock }) => {
  own(clock).toHaveSlept([]);
  own.soft(clock).not.toHaveSlept([1]);
  own(() => own(clock, "backoff").toHaveSlept([1])).toThrow(/^backoff: The sleeps/);
});

test("a matcher can be polled, and can stand in as a pattern", async ({ email }) => {
  void email.send({ to: "ada@example.com" });
  await expect.poll(() => email, { interval: 0 }).toHaveSent([{ to: "ada@example.com" }]);
  expect({ row: { id: 1 } }).toEqual({ row: expect.toFitSchema(z.object({ id: z.number() })) });
  expect({ row: { id: 1 } }).not.toEqual({ row: expect.toFitSchema(z.object({})) });
});
