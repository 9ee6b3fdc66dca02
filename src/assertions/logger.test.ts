import { P } from "ts-pattern";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

test("toHaveLogged passes for each entry's level, message and arguments", ({ logger, clock }) => {
  logger.info("Saved");
  logger.warn("Slow", { ms: 900 });
  expect(logger).toHaveLogged([
    { level: "info", message: "Saved" },
    { level: "warn", message: "Slow", args: [{ ms: P.number }], time: clock.now() },
  ]);
  expect(logger).toHaveLogged(["Saved", expect.stringContaining("Slo")]);
});

test("toHaveLogged fails on a level or arguments that the test left out", ({ logger }) => {
  logger.warn("Slow", { ms: 900, token: "abc" });
  expect(errorOf(() => expect(logger).toHaveLogged([{ message: "Slow" }])).message).toMatchInlineSnapshot(`
    "The log's entries (1 in all) are not as expected.
      [0].level: not expected, received "warn"
      [0].args: not expected, received [{ ms: 900, token: *** }]"
  `);
});

test("toHaveLogged works under .not", ({ logger }) => {
  logger.info("Saved");
  expect(logger).not.toHaveLogged(expect.arrayContaining([expect.objectContaining({ level: "error" })]));
  expect(failure(() => expect(logger).not.toHaveLogged(["Saved"]))).toEqual([
    `The log's entries match, and were expected not to: [{ level: "info", message: "Saved" }]`,
  ]);
});

test("arguments that the message was made from need not be repeated", ({ logger, clock }) => {
  clock.timeout("2 sent" as never);
  logger.info("%d sent", 2);
  logger.error(new Error("boom"));
  expect(logger).toHaveLogged([
    { level: "info", message: "2 sent" },
    { level: "error", message: "Error: boom" },
  ]);
});

test.for<[string, string, ...unknown[]]>([
  ["Try 2", "Try 2", 2],
  ["Try 2", "Try %d", 2, "later"],
  ["[object Object] 2", "[object Object] %d", 2, {}],
])("%s does not say all of its arguments", ([message, ...args], { logger }) => {
  logger.info(...args);
  expect(logger).not.toHaveLogged([{ level: "info", message }]);
  expect(logger).toHaveLogged([{ level: "info", message, args: args.slice(1) }]);
});

test("what is not an entry is refused", ({ logger }) => {
  expect([
    // @ts-expect-error not an entry
    ...failure(() => expect(logger).not.toHaveLogged([1])),
    // @ts-expect-error no such field
    ...failure(() => expect(logger).not.toHaveLogged([{ msg: "a" }])),
  ]).toMatchInlineSnapshot(`
    [
      "toHaveLogged takes a list such as [{ level, message }] or ["Saved"], and one of its items is 1. In short, an item is a string.",
      "toHaveLogged knows no field "msg". The fields are level, message, args, time.",
    ]
  `);
});
