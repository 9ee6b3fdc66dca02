import type { TestContext } from "vitest";
import type { Engine } from "../engine/engine.js";
import { engineOf, type Journal } from "../engine/journal.js";
import { methodOf, portOf } from "../engine/port.js";
import { describeProblems } from "../engine/problems.js";
import { describeState } from "../engine/report.js";

type Test = Pick<TestContext, "task" | "onTestFinished" | "onTestFailed">;

interface ReportedError {
  message: string;
  stack?: string | undefined;
}

function append(error: ReportedError, text: string): void {
  const message = `${error.message}\n\n${text}`;
  // Some reporters print the stack in place of the message.
  if (error.message) error.stack = error.stack?.replace(error.message, () => message);
  error.message = message;
}

/** Adds to a test's first error what the fakes know, less what the error already says. */
function explain(engine: Engine, error: ReportedError): void {
  const message = String(error.message);
  const untold = engine.problems
    .list()
    .filter(
      (problem) => problem.kind !== "in-flight" && !message.includes(problem.message.split("\n", 1)[0]!),
    );
  const problems = untold.length > 0 && !message.startsWith("The fakes saw") ? describeProblems(untold) : "";
  const text = [problems, describeState(engine, { withPending: !message.includes("\nPending:") })]
    .filter(Boolean)
    .join("\n\n");
  if (text) append(error, text);
}

/** Vitest keeps each test's context until its file ends, which would keep every journal too. */
function forget(context: object, engine: Engine): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(context))) {
    const port = portOf(value) ?? methodOf(value)?.port;
    const owner = name === "ports" ? engine : (port?.engine ?? engineOf(value));
    if (owner === engine) Reflect.deleteProperty(context, name);
  }
}

/** Verifies a journal when its test ends, and explains a failure. */
export function attend(journal: Journal, { task, onTestFinished, onTestFailed }: Test): void {
  const engine = engineOf(journal)!;
  engine.isAttended = true;
  // Under `retry`, the errors of earlier attempts stay in the list.
  const firstError = task.result?.errors?.length ?? 0;

  function verify(): void {
    if (task.result?.state !== "pass") return;
    try {
      journal.verify();
    } catch (error) {
      // Nothing in this stack is the user's, so it is replaced with one from where the first problem arose.
      const frames = engine.problems.list()[0]?.stack?.match(/^\s+at .*$/gm) ?? [];
      (error as Error).stack = [`Error: ${(error as Error).message}`, ...frames].join("\n");
      throw error;
    }
  }

  // This hook runs after the teardown of every fixture, so the calls that those make are verified too.
  onTestFinished(() => {
    verify();
    if (task.result?.state !== "fail") forget(task.context, engine);
  });
  onTestFailed(() => {
    const error = task.result?.errors?.[firstError];
    if (error) explain(engine, error);
    if (task.context.signal.aborted) engine.halt();
    forget(task.context, engine);
  });
}
