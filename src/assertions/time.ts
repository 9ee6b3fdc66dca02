import {
  count,
  duration,
  type Engine,
  type Entry,
  isOpaque,
  matches,
  type Pattern,
  portOf,
  Redactor,
  show,
  showTimer,
} from "../engine/index.js";
import { hasWaitedToRetry } from "../fakes/ai/retries.js";
import { retryDelayOf, sleepDelayOf, toMilliseconds } from "../fakes/workflow/delays.js";
import type { WorkflowDuration } from "../ports/workflow.js";
import { A_NUMBER } from "./expectation.js";
import { showLine } from "./print.js";
import { checkRecords, type RecordKind } from "./records.js";
import { describe, engineBehind, listNotes, Misuse, type Verdict } from "./verdict.js";

/** Milliseconds, or words such as `"30s"`. */
export type ExpectedDelay = Exclude<WorkflowDuration, Date> | Pattern<number>;

const SLEEPS: RecordKind<Entry> = {
  matcher: "toHaveSlept",
  what: "The sleeps",
  example: "[1000, 2000]",
  short: A_NUMBER,
  inFull: (call) => (call.port === "clock" ? call.args[0] : sleepDelayOf(call)),
};

const RETRIES_NOTE =
  "The waits before a fake's own retries are not sleeps. To check how much time passed, use clock.monotonic().";

const isOn = (call: Entry, port: string): boolean => call.port === port && !call.owner.port.traits.isUsers;

/** Whether a step's attempt failed in a way that is retried, and another came after it. */
function hasRetriedStep({ calls }: Engine): boolean {
  return calls.some((call) => {
    if (!isOn(call, "step") || call.outcome?.ok !== false) return false;
    return (call.outcome.error as Error | null)?.name !== "FatalError" && call.owner.calls.at(-1) !== call;
  });
}

export function checkSlept(subject: unknown, expected: unknown, isNot = false): Verdict {
  const engine = engineBehind(subject, SLEEPS.matcher, "clock", "workflow");
  const isClock = portOf(subject)!.name === "clock";
  // A workflow's sleep cannot be aborted, so one that failed was refused, and never began.
  const begun = engine.calls.filter(
    (call) =>
      call.method === "sleep" &&
      ((isClock && isOn(call, "clock")) || (isOn(call, "workflow") && call.outcome?.ok !== false)),
  );
  const verdict = checkRecords(SLEEPS, engine, begun, expected, isNot);
  if (verdict.pass || !(hasWaitedToRetry(engine.time) || hasRetriedStep(engine))) return verdict;
  return {
    pass: false,
    explain() {
      const explanation = verdict.explain();
      return { ...explanation, message: `${explanation.message}\n${RETRIES_NOTE}` };
    },
  };
}

export function checkNoPendingTimers(subject: unknown): Verdict {
  const { time } = engineBehind(subject, "toHaveNoPendingTimers", "clock");
  // Nothing can cancel a timeout signal and it keeps no process alive, so it is no leak.
  const timers = time.timers.sorted().filter(({ source }) => source !== "clock.timeout");
  const explain = (): string =>
    timers.length === 0
      ? "No timer is pending, and one was expected."
      : listNotes(
          `${count(timers.length, "timer")} ${timers.length === 1 ? "is" : "are"} still pending.`,
          timers.slice(0, 100).map((timer) => showTimer(timer, time.elapsed)),
        );
  return { pass: timers.length === 0, explain: () => ({ message: explain() }) };
}

/** The wait that `error` asks for, if it is retryable. */
function delayOf(error: Error, expected: unknown): number | undefined {
  const { retryAfter } = error as { retryAfter?: unknown };
  const asked = retryDelayOf(error);
  if (asked !== undefined || !(retryAfter instanceof Date)) return asked;
  // The SDK's own constructor keeps only a date on the real clock, which has moved since.
  // oxlint-disable-next-line no-restricted-properties -- that date must be read against the clock that made it
  const left = retryAfter.getTime() - Date.now();
  const isNear = typeof expected === "number" && left <= expected && left > expected - 1000;
  return isNear ? expected : Math.max(Math.ceil(left / 1000) * 1000, 0);
}

export function checkRetriesAfter(subject: unknown, delay: unknown): Verdict {
  if (!(subject instanceof Error)) {
    throw new Misuse(
      `toRetryAfter checks an error, and was given ${describe(subject)}. For a step's promise, write await expect(promise).rejects.toRetryAfter(…).`,
    );
  }
  const expected = typeof delay === "string" ? toMilliseconds(delay as WorkflowDuration, 0) : delay;
  if (typeof expected === "number" ? !(expected >= 0) : !isOpaque(expected)) {
    throw new Misuse(
      `toRetryAfter takes milliseconds, or words such as "30s", and was given ${describe(delay)}.`,
    );
  }
  const asked = delayOf(subject, expected);
  const pass = asked !== undefined && matches(expected, asked);

  function explain(): string {
    const redactor = new Redactor();
    const words = (ms: unknown): string => (typeof ms === "number" ? duration(ms) : showLine(ms, redactor));
    if (pass) return `The error asks for a retry after ${words(asked)}, and was expected not to.`;
    const found = asked === undefined ? "names no delay" : `asks for one after ${words(asked)}`;
    return `Expected a retry after ${words(expected)}, but the error ${found}. It is ${show(subject, redactor)}`;
  }
  return { pass, explain: () => ({ message: explain() }) };
}
