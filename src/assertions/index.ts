import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Journal, Pattern } from "../engine/index.js";
import type {
  FakeAi,
  FakeClock,
  FakeEmail,
  FakeFileSystem,
  FakeHttp,
  FakeLogger,
  FakeSubprocess,
  FakeWorkflow,
} from "../fakes/index.js";
import { checkPrompted, type ExpectedPrompt } from "./ai.js";
import { checkSent, type ExpectedMail } from "./email.js";
import { checkFiles, type ExpectedFiles, type FilesOptions } from "./files.js";
import { checkRequested, type ExpectedRequest } from "./http.js";
import { checkLogged, type ExpectedLog } from "./logger.js";
import { checkCalledInOrder, type ExpectedCall } from "./order.js";
import type { ExpectedList } from "./records.js";
import { checkFitsSchema, type FitOptions } from "./schema.js";
import { checkRun, type ExpectedCommand } from "./subprocess.js";
import { checkNoPendingTimers, checkRetriesAfter, checkSlept, type ExpectedDelay } from "./time.js";
import { assertBy, enforce, runCheck } from "./verdict.js";

export { type Builder, createBuilder } from "./builder.js";
export type { Expected, Pattern } from "../engine/index.js";
export type {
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
};

/** Throws unless exactly these mails were delivered, in this order, each with every field that the code gave it. */
export function toHaveSent(email: FakeEmail, mails: ExpectedList<ExpectedMail>): void {
  assertBy(toHaveSent, () => checkSent(email, mails));
}

/** Throws unless exactly these requests reached a server, in this order. */
export function toHaveRequested(http: FakeHttp, requests: ExpectedList<ExpectedRequest>): void {
  assertBy(toHaveRequested, () => checkRequested(http, requests));
}

/** Throws unless the model got exactly these requests, in this order. Each step and each retry is one. */
export function toHavePrompted(ai: FakeAi, prompts: ExpectedList<ExpectedPrompt>): void {
  assertBy(toHavePrompted, () => checkPrompted(ai, prompts));
}

/** Throws unless the disk holds exactly these files, links and empty directories. */
export function toHaveFiles(fs: FakeFileSystem, files: ExpectedFiles, options?: FilesOptions): void {
  assertBy(toHaveFiles, () => checkFiles(fs, files, options));
}

/** Throws unless exactly these entries were logged, in this order. */
export function toHaveLogged(logger: FakeLogger, entries: ExpectedList<ExpectedLog>): void {
  assertBy(toHaveLogged, () => checkLogged(logger, entries));
}

/** Throws unless exactly these commands were started, in this order. */
export function toHaveRun(subprocess: FakeSubprocess, commands: ExpectedList<ExpectedCommand>): void {
  assertBy(toHaveRun, () => checkRun(subprocess, commands));
}

/** Throws unless `sleep` was called with exactly these milliseconds, in this order. The clock counts `workflow.sleep` too. */
export function toHaveSlept(clock: FakeClock | FakeWorkflow, milliseconds: ExpectedList<number>): void {
  assertBy(toHaveSlept, () => checkSlept(clock, milliseconds));
}

/** Throws unless the calls to these methods were exactly these, in this order. Other methods are not looked at. */
export function toHaveCalledInOrder(
  journal: Journal,
  calls: readonly ExpectedCall[] | Pattern<string[]>,
): void {
  assertBy(toHaveCalledInOrder, () => checkCalledInOrder(journal, calls));
}

/** Throws if a sleep, timeout or interval is still waiting. A `clock.timeout` signal does not count. */
export function toHaveNoPendingTimers(clock: FakeClock): void {
  assertBy(toHaveNoPendingTimers, () => checkNoPendingTimers(clock));
}

/** Throws unless `error` is a workflow's retryable error that asks for this delay. */
export function toRetryAfter(error: unknown, delay: ExpectedDelay): void {
  assertBy(toRetryAfter, () => checkRetriesAfter(error, delay));
}

/**
 * Throws unless `row` is valid, has no key that the schema would drop and sets
 * every column that is not in `omit`. For an async schema it gives a promise, which must be awaited.
 */
export function toFitSchema<Schema extends StandardSchemaV1>(
  row: unknown,
  schema: Schema,
  options?: NoInfer<FitOptions<Schema>>,
): void | Promise<void> {
  const verdict = runCheck(() => checkFitsSchema(row, schema, options), toFitSchema);
  if (!(verdict instanceof Promise)) return enforce(verdict, toFitSchema);
  return verdict.then(function toFitSchema(settled) {
    enforce(settled, toFitSchema);
  });
}
