import assert from "node:assert/strict";
import type { Logger, LogLevel } from "../ports/logger.js";
import { type Contract, defineContract } from "./contract.js";

/** A logger, and a way to see what it has logged. */
export interface LoggerSubject {
  readonly logger: Logger;
  /** Each line so far, in order. A message may go on past its leading string. */
  logged(this: void): readonly { readonly level: LogLevel; readonly message: string }[];
}

const LEVELS = ["debug", "info", "warn", "error"] as const;

/** What every logger does. */
export const loggerContract: Contract<LoggerSubject> = defineContract<LoggerSubject>({
  "each method logs one line at its level, at once, and works detached": ({ logger, logged }) => {
    for (const level of LEVELS) {
      const log = logger[level];
      assert.equal(log(`a line at ${level}`), undefined);
    }
    assert.deepEqual(
      logged().map(({ level, message }) => [level, message]),
      LEVELS.map((level) => [level, `a line at ${level}`]),
    );
  },

  "placeholders are filled in, and text that only looks like one is kept": ({ logger, logged }) => {
    logger.info("%s has %d of %j, 100%%", "Ada", 2, { all: true });
    logger.info("100%% of %s");
    logger.info("%s and %s", "%s");
    logger.info();
    assert.deepEqual(
      logged().map(({ message }) => message),
      ['Ada has 2 of {"all":true}, 100%', "100%% of %s", "%s and %s", ""],
    );
  },

  "an error's line starts with its name and message": ({ logger, logged }) => {
    logger.error(new RangeError("too far"));
    assert.match(logged()[0]!.message, /^RangeError: too far/);
  },

  "a value is logged as it was at the call": ({ logger, logged }) => {
    const list = [1];
    logger.info(list);
    list.push(2);
    assert.equal(logged()[0]!.message, "[ 1 ]");
  },

  "any value can be logged": ({ logger, logged }) => {
    const circular: Record<string, unknown> = {};
    circular.self = circular;
    const hostile = Object.defineProperty({}, "field", { enumerable: true, get: () => assert.fail("read") });
    const values = [circular, hostile, 1n, Symbol("name"), Object.create(null), undefined, null, () => {}];
    for (const value of values) logger.warn(value, value);
    assert.equal(logged().length, values.length);
  },
});
