import type { StandardSchemaV1 } from "@standard-schema/spec";
import { expect } from "vitest";
import { checkPrompted } from "../assertions/ai.js";
import { checkSent } from "../assertions/email.js";
import { checkFiles } from "../assertions/files.js";
import { checkRequested } from "../assertions/http.js";
import type {
  ExpectedCall,
  ExpectedCommand,
  ExpectedDelay,
  ExpectedFiles,
  ExpectedList,
  ExpectedLog,
  ExpectedMail,
  ExpectedPrompt,
  ExpectedRequest,
  FilesOptions,
  FitOptions,
  Pattern,
} from "../assertions/index.js";
import { checkLogged } from "../assertions/logger.js";
import { checkCalledInOrder } from "../assertions/order.js";
import { checkFitsSchema } from "../assertions/schema.js";
import { checkRun } from "../assertions/subprocess.js";
import { checkNoPendingTimers, checkRetriesAfter, checkSlept } from "../assertions/time.js";
import { runCheck, sidesOf, type Verdict } from "../assertions/verdict.js";

/** The matchers that importing `stillport/vitest` adds to `expect`. */
export interface StillportMatchers {
  /** `email` delivered exactly these mails, in this order, each with every field that the code gave it. */
  toHaveSent(mails: ExpectedList<ExpectedMail>): void;
  /** `http` got exactly these requests, in this order: `{ method, url, json }`, or only `"GET https://…"`. */
  toHaveRequested(requests: ExpectedList<ExpectedRequest>): void;
  /** `ai` got exactly these requests, in this order: `{ system, prompt }`, or only the prompt's text. */
  toHavePrompted(prompts: ExpectedList<ExpectedPrompt>): void;
  /** `fs` holds exactly these files, links and empty directories. */
  toHaveFiles(files: ExpectedFiles, options?: FilesOptions): void;
  /** `logger` got exactly these entries, in this order: `{ level, message }`, or only the message. */
  toHaveLogged(entries: ExpectedList<ExpectedLog>): void;
  /** `subprocess` started exactly these commands, in this order: `{ command, args, cwd }`, or only `["git", "status"]`. */
  toHaveRun(commands: ExpectedList<ExpectedCommand>): void;
  /** `clock.sleep` or `workflow.sleep` was called with exactly these milliseconds, in this order. */
  toHaveSlept(milliseconds: ExpectedList<number>): void;
  /** The `journal`'s calls to these methods were exactly these, in this order. Other methods are not looked at. */
  toHaveCalledInOrder(calls: readonly ExpectedCall[] | Pattern<string[]>): void;
  /** No sleep, timeout or interval waits on the `clock`. A `clock.timeout` signal does not count. */
  toHaveNoPendingTimers(): void;
  /** The error is a workflow's retryable error that asks for this delay. */
  toRetryAfter(delay: ExpectedDelay): void;
  /**
   * The row is valid, has no key that the schema would drop and sets every
   * column that is not in `omit`. For an async schema, await the assertion.
   */
  toFitSchema<Schema extends StandardSchemaV1>(schema: Schema, options?: NoInfer<FitOptions<Schema>>): void;
}

declare module "vitest" {
  // With no type parameters, this merges with the interface of Vitest 4 and with that of 5.
  interface Matchers extends StillportMatchers {}
}

type Check = (
  subject: unknown,
  expected: unknown,
  options: unknown,
  isNot: boolean,
) => Verdict | Promise<Verdict>;

interface Result {
  readonly pass: boolean;
  readonly message: () => string;
  readonly expected?: object;
  readonly actual?: object;
}

/**
 * A value that Vitest prints as `text`, as it does an asymmetric matcher, and so compares line by line.
 * It compares bare strings by character, which marks equal lines as changed.
 */
function printedAs(text: string): object {
  const print = (): string => text;
  return {
    $$typeof: Symbol.for("jest.asymmetricMatcher"),
    text,
    toAsymmetricMatcher: print,
    toString: print,
  };
}

function resultOf({ pass, explain }: Verdict, isNot: boolean): Result {
  // Vitest reads `actual` and `expected` even when all is well, so they are made only for a failure.
  if (pass !== isNot) return { pass, message: () => explain().message };
  const { message, diff } = explain();
  if (!diff) return { pass, message: () => message };
  const { expected, actual } = sidesOf(diff);
  return { pass, message: () => message, expected: printedAs(expected), actual: printedAs(actual) };
}

function skin(check: Check): (this: { isNot: boolean }, ...args: unknown[]) => Result | Promise<Result> {
  return function matcher(subject, expected, options) {
    const isNot = Boolean(this.isNot);
    const verdict = runCheck(() => check(subject, expected, options, isNot), matcher);
    return verdict instanceof Promise
      ? verdict.then((settled) => resultOf(settled, isNot))
      : resultOf(verdict, isNot);
  };
}

/** The check of a list takes no options. */
const listCheck =
  (check: (subject: unknown, expected: unknown, isNot: boolean) => Verdict): Check =>
  (subject, expected, _options, isNot) =>
    check(subject, expected, isNot);

const CHECKS: Record<keyof StillportMatchers, Check> = {
  toHaveSent: listCheck(checkSent),
  toHaveRequested: listCheck(checkRequested),
  toHavePrompted: listCheck(checkPrompted),
  toHaveFiles: checkFiles,
  toHaveLogged: listCheck(checkLogged),
  toHaveRun: listCheck(checkRun),
  toHaveSlept: listCheck(checkSlept),
  toHaveCalledInOrder: checkCalledInOrder,
  toHaveNoPendingTimers: checkNoPendingTimers,
  toRetryAfter: checkRetriesAfter,
  toFitSchema: checkFitsSchema,
};

expect.extend(Object.fromEntries(Object.entries(CHECKS).map(([name, check]) => [name, skin(check)])));
