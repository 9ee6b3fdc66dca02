import {
  count,
  duration,
  type Engine,
  engineOf,
  type Entry,
  isPattern,
  LazyList,
  matches,
  type Method,
  methodOf,
  type Pattern,
  portOf,
  Redactor,
  show,
  showTimer,
} from "../engine/index.js";
import { hasWaitedToRetry } from "../fakes/ai/retries.js";
import { retryDelayOf, sleepDelayOf, toMilliseconds } from "../fakes/workflow/delays.js";
import type { WorkflowDuration } from "../ports/workflow.js";
import { showLine } from "./print.js";
import { checkRecords, type RecordKind } from "./records.js";
import { compare, describe, engineBehind, listNotes, Misuse, type Verdict } from "./verdict.js";

/** A recorded method, such as `email.send`, or its name in the timeline. */
export type ExpectedCall = ((...args: never[]) => unknown) | string | Pattern<string>;

/** Milliseconds, or words such as `"30s"`. */
export type ExpectedDelay = Exclude<WorkflowDuration, Date> | Pattern<number>;

const SLEEPS: RecordKind<Entry> = {
  matcher: "toHaveSlept",
  what: "The sleeps",
  example: "[1000, 2000]",
  isShort: (item) => typeof item === "number",
  view: (call) => (call.port === "clock" ? call.args[0] : sleepDelayOf(call)),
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

export function checkSlept(subject: unknown, expected: unknown): Verdict {
  const engine = engineBehind(subject, SLEEPS.matcher, "clock", "workflow");
  const isClock = portOf(subject)!.name === "clock";
  // A workflow's sleep cannot be aborted, so one that failed was refused, and never began.
  const begun = engine.calls.filter(
    (call) =>
      call.method === "sleep" &&
      ((isClock && isOn(call, "clock")) || (isOn(call, "workflow") && call.outcome?.ok !== false)),
  );
  const verdict = checkRecords(SLEEPS, engine, begun, expected);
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

/** A name that no call could have is refused, because under `.not` it would always pass. */
function requirePort(label: string, { portNames }: Engine): string {
  // The port of a workflow's steps is made only when it is first needed.
  const ports = [...new Set(portNames).add("step")];
  if (ports.some((port) => label === port || label.startsWith(`${port}.`))) return label;
  throw new Misuse(
    `toHaveCalledInOrder was given "${label}", which names no port of this journal. The ports are ${ports.sort().join(", ")}.`,
  );
}

export function checkCalledInOrder(subject: unknown, expected: unknown): Verdict {
  const engine = engineOf(subject);
  if (!engine) {
    throw new Misuse(
      `toHaveCalledInOrder checks the journal, and was given ${describe(subject)}. Write expect(journal).toHaveCalledInOrder(…).`,
    );
  }
  if (!isPattern(expected) && !(Array.isArray(expected) && expected.length > 0)) {
    throw new Misuse(
      'toHaveCalledInOrder takes a list of one or more methods, such as [repo.save, email.send] or ["repo.save", "email.send"].',
    );
  }

  function nameOf(item: unknown): unknown {
    if (typeof item === "string") return requirePort(item, engine!);
    if (isPattern(item)) return item;
    const method = methodOf(item);
    if (method?.port.engine === engine) return method!.label;
    throw new Misuse(
      method
        ? `${method.label} belongs to another journal. Use the journal that made or recorded it.`
        : `toHaveCalledInOrder takes recorded methods, and was given ${describe(item)}. Take the method from a fake, or from what journal.record or journal.stub gives back.`,
    );
  }

  const names = Array.isArray(expected) ? expected.map(nameOf) : expected;
  const isListed = new Map<Method, boolean>();
  const calls = engine.calls.filter(({ owner }) => {
    if (!isListed.has(owner)) isListed.set(owner, lists(expected, owner));
    return isListed.get(owner);
  });
  const labels = new LazyList(calls.length, (at) => calls[at]!.owner.label);
  return compare("The calls to these methods", names, labels, engine.redactor);
}

/** Whether an expected order speaks of `method`. Two ports may share a name, so a function is told by identity. */
function lists(expected: unknown, method: Method): boolean {
  if (!Array.isArray(expected)) return true;
  return expected.some((item) => methodOf(item) === method || matches([item], [method.label]));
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
  if (!isPattern(expected) && !(typeof expected === "number" && expected >= 0)) {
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
