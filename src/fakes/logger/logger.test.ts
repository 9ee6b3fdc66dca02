import { checkContract, loggerContract } from "../../contracts/index.js";
import type { Logger } from "../../ports/logger.js";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts } from "../index.js";

const START = Date.UTC(2030, 0, 1);

describe("the contract", () => {
  test.for(loggerContract)("$name", ({ run }, { logger }) => run({ logger, logged: () => logger.entries }));

  test("fails a logger that takes debug for info", async () => {
    const check = checkContract(loggerContract, (run) => {
      const { logger } = createFakePorts();
      return run({ logger: { ...logger, debug: logger.info }, logged: () => logger.entries });
    });
    await expect(check).rejects.toThrow(
      "1 of 5 contract cases failed:\n- each method logs one line at its level",
    );
  });
});

test("console fits the port with no cast", () => {
  const logger: Logger = console;
  expect(logger.info).toBe(console.info);
});

test("an entry has the level, the message, the further arguments and the virtual time", async ({
  logger,
  clock,
}) => {
  logger.info("started");
  await clock.advance(250);
  logger.warn("slow", { ms: 250 }, 2);
  expect(logger.entries).toStrictEqual([
    { level: "info", message: "started", args: [], time: START },
    { level: "warn", message: "slow", args: [{ ms: 250 }, 2], time: START + 250 },
  ]);
});

test.for([
  { given: ["%s, 5%%", "Ada", { id: 1 }], message: "Ada, 5%", args: ["Ada", { id: 1 }] },
  { given: ["%%s %x", 1], message: "%s %x", args: [1] },
  {
    given: ["%i %f %O%c", 1.5, 1.5, {}, "color: red", 9],
    message: "1 1.5 {}",
    args: [1.5, 1.5, {}, "color: red", 9],
  },
  { given: [{ id: 1 }, "saved"], message: "{ id: 1 }", args: [{ id: 1 }, "saved"] },
  { given: [new TypeError("boom")], message: "TypeError: boom", args: [new TypeError("boom")] },
])("makes the message $message", ({ given, message, args }, { logger }) => {
  logger.error(...given);
  expect(logger.entries).toEqual([{ level: "error", message, args, time: START }]);
});

test("arguments are kept as they were", ({ logger }) => {
  const details = { ids: [1] };
  logger.debug("batch", details);
  details.ids.length = 0;
  expect(logger.entries[0]!.args).toEqual([{ ids: [1] }]);
});

test("an entry keeps a secret, so that a test can find the leak, and the timeline masks it", () => {
  const { logger, journal } = createFakePorts({ env: { API_TOKEN: "swordfish" } });
  logger.info("using swordfish");
  expect([logger.entries[0]!.message, journal.timeline()]).toEqual([
    "using swordfish",
    '+0ms  logger.info("using ***")',
  ]);
});
