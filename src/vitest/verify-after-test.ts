import { stripVTControlCharacters } from "node:util";
import type { TestContext } from "vitest";
import {
  describeProblems,
  describeState,
  type Engine,
  engineOf,
  framesOf,
  learnFromCalls,
  maskError,
  type Journal,
  methodOf,
  portOf,
} from "../engine/index.js";
import { markRunning } from "../scope/storage.js";
import { forgetScope, scopeOf } from "./runner.js";

type Test = Pick<TestContext, "task" | "onTestFinished" | "onTestFailed">;

interface ReportedError {
  name?: string | undefined;
  message: string;
  stack?: string | undefined;
  cause?: unknown;
}

/** Some reporters print an error's stack in place of its message, so the two are kept in step. */
function rewrite(error: ReportedError, message: string, frames: readonly string[]): void {
  error.message = message;
  error.stack = [`${error.name ?? "Error"}: ${message}`, ...frames].join("\n");
}

/** Adds to a test's first error what the fakes know, less what the error already says. */
function explain(engine: Engine, error: ReportedError, hasTimedOut: boolean): void {
  // The test's own error may hold the secrets that are in its calls.
  learnFromCalls(engine.calls);
  maskError(error, engine.redactor, stripVTControlCharacters);
  const message = String(error.message);
  const untold = engine.problems
    .list()
    .filter(
      (problem) => problem.kind !== "in-flight" && !message.includes(problem.message.split("\n", 1)[0]!),
    );
  const problems = untold.length > 0 && !message.startsWith("The fakes saw") ? describeProblems(untold) : "";
  // A deadline that was beaten stays pending, and says nothing about an ordinary failure.
  const isWaiting =
    hasTimedOut ||
    engine.calls.some((call) => !call.outcome) ||
    engine.time.timers.sorted().some(({ source }) => source !== "clock.timeout");
  const state = describeState(engine, { withPending: isWaiting && !message.includes("\nPending:") });
  const text = [problems, ...engine.hints(), state].filter(Boolean).join("\n\n");
  if (text) rewrite(error, `${message}\n\n${text}`, framesOf(error.stack?.replace(message, "")));
}

/** Vitest keeps each test's context until its file ends, which would keep every journal too. */
function forget(context: object, engine: Engine): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(context))) {
    const port = portOf(value) ?? methodOf(value)?.port;
    const owner = name === "ports" ? engine : (port?.engine ?? engineOf(value));
    if (owner === engine) Reflect.deleteProperty(context, name);
  }
}

/** Leads a test's scope to its fakes, verifies their journal when its test ends, and explains a failure. */
export function verifyAfterTest(
  journal: Journal,
  isReal: boolean,
  { task, onTestFinished, onTestFailed }: Test,
): void {
  if (!task.context.signal) throw new Error("Stillport needs Vitest 3.2 or later. Upgrade Vitest.");
  const engine = engineOf(journal)!;
  engine.attach({});
  const scope = scopeOf(task);
  const unmark = isReal ? undefined : markRunning(engine, task.name);
  // Teardown takes time, in which a call with a missing `await` could end unnoticed.
  scope.open(engine, isReal, () => {
    engine.judgeOpenCalls();
    if (engine.time.isDriven)
      engine.problems.report(
        "in-flight",
        "clock.run or clock.advance is still under way. An `await` is missing.",
      );
  });
  // Under `retry`, the errors of earlier attempts stay in the list.
  const firstError = task.result?.errors?.length ?? 0;

  function verify(): void {
    if (task.result?.state !== "pass") return;
    try {
      journal.verify();
    } catch (error) {
      // Nothing in this stack is the user's, so it is replaced with one from where the first problem arose.
      rewrite(error as Error, (error as Error).message, framesOf(engine.problems.list()[0]?.stack));
      throw error;
    }
  }

  // This hook runs after the teardown of every fixture, so the calls that those make are verified too.
  onTestFinished(() => {
    forgetScope(task);
    scope.close();
    unmark?.();
    verify();
    if (task.result?.state !== "fail") forget(task.context, engine);
  });
  onTestFailed(() => {
    const error = task.result?.errors?.[firstError];
    if (error) explain(engine, error, task.context.signal.aborted);
    engine.halt();
    forget(task.context, engine);
  });
}
