import { AssertionError } from "node:assert";
import { z } from "zod";
import type { FakePorts } from "../fakes/index.js";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";
import * as assertions from "./index.js";

const { toFitSchema, toHaveSent, toHaveSlept } = assertions;

type Assertion = (subject: unknown, expected: unknown) => void;

const firstFrame = (error: Error) => /^\s+at .*$/m.exec(error.stack!)![0];

/** Each assertion, with a subject, an expectation that holds for it and one that does not. */
const CASES: [
  Exclude<keyof typeof assertions, "createBuilder">,
  (ports: FakePorts) => unknown,
  unknown,
  unknown,
][] = [
  ["toHaveSent", ({ email }) => email, [], [{}]],
  ["toHaveRequested", ({ http }) => http, [], ["GET https://a.test/"]],
  ["toHavePrompted", ({ ai }) => ai, [], ["Hi"]],
  ["toHaveSlept", ({ clock }) => clock, [], [1]],
  ["toHaveFiles", ({ fs }) => fs, {}, { "/a": "" }],
  ["toHaveLogged", ({ logger }) => logger, [], ["Hi"]],
  ["toHaveRun", ({ subprocess }) => subprocess, [], [["ls"]]],
  ["toHaveCalledInOrder", ({ journal, clock }) => (clock.now(), journal), ["clock.now"], ["fs.rm"]],
  ["toRetryAfter", ({ workflow }) => workflow.retryableError("busy"), 1000, 5],
  ["toFitSchema", () => "text", z.string(), z.number()],
];

test.for(CASES)(
  "%s throws an AssertionError from the caller's line",
  ([name, subjectOf, right, wrong], { ports }) => {
    const assertion = assertions[name] as Assertion;
    const subject = subjectOf(ports);
    assertion(subject, right);
    const error = errorOf(() => assertion(subject, wrong));
    expect(error).toBeInstanceOf(AssertionError);
    expect(error).toMatchObject({ operator: name });
    expect(firstFrame(error)).toContain("index.test.ts");
  },
);

test("toHaveNoPendingTimers throws once a timer is pending", ({ clock }) => {
  assertions.toHaveNoPendingTimers(clock);
  void clock.sleep(1);
  expect(failure(() => assertions.toHaveNoPendingTimers(clock)).length).toBe(2);
});

test("the message holds the diff, and runners are kept from showing it twice", ({ clock }) => {
  void Promise.all([clock.sleep(1), clock.sleep(2)]);
  const error = errorOf(() => toHaveSlept(clock, [1, 3])) as AssertionError & { showDiff: boolean };
  expect(error.message).toMatchInlineSnapshot(`
    "The sleeps (2 in all) are not as expected.
      [1]: expected 3, received 2

    - Expected
    + Received

      [
        1
    -   3
    +   2
      ]"
  `);
  expect([error.expected, error.actual, error.showDiff]).toEqual(["[\n  1\n  3\n]", "[\n  1\n  2\n]", false]);
  expect(Object.keys(error).filter((key) => /expected|actual|showDiff/.test(key))).toEqual([]);
  expect(Object.assign(error, { actual: 1 }).actual).toBe(1);
});

test("a failure gives five notes, and the size of a long list", ({ clock }) => {
  Array.from({ length: 1000 }, () => clock.sleep(1));
  const lines = failure(() => expect(clock).toHaveSlept(Array(1000).fill(2)));
  expect([lines[0], ...lines.slice(5)]).toEqual([
    "The sleeps (1,000 in all) are not as expected.",
    "  [4]: expected 2, received 1",
    "  … and more",
  ]);
  expect(failure(() => toFitSchema(Array(50).fill(1), z.array(z.string()))).length).toBe(51);
});

test("under .not, a secret that is found late is masked from the start", ({ logger }) => {
  logger.info("It is hunter22", { password: "hunter22" });
  expect(errorOf(() => expect(logger).not.toHaveLogged(["It is hunter22"])).message).toContain('"It is ***"');
});

test("a wrong subject is named, from the caller's line", ({ ports, journal, email, clock }) => {
  const subjects = [
    clock,
    journal.stub("email"),
    email.send,
    journal,
    email.sent,
    ports,
    "secret",
    { ...email },
    undefined,
  ];
  const errors = subjects.map((subject) => errorOf(() => toHaveSent(subject as never, [])));
  expect(errors.map(({ message }) => /given (.*)\. Write/.exec(message)![1])).toEqual([
    "the clock fake",
    'your own port "email"',
    "the method email.send",
    "the journal",
    "a list",
    "the whole set of ports",
    "a string",
    "{…}",
    "undefined",
  ]);
  expect(errors[0]).toBeInstanceOf(TypeError);
  expect(firstFrame(errors[0]!)).toContain("index.test.ts");
});

test("an error from a test's own pattern keeps its stack", ({ clock }) => {
  const error = new Error("mine");
  const { stack } = error;
  const throwing = {
    asymmetricMatch(): boolean {
      throw error;
    },
  };
  expect(errorOf(() => toHaveSlept(clock, throwing)).stack).toBe(stack);
});
