import type { FakeLogger, LogEntry } from "../fakes/index.js";
import { entry, isObject, wantsText } from "../engine/index.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** An entry in full, or only its message. `args` may be left out if the message was made from them. */
export type ExpectedLog = Partial<LogEntry> | string;

export function checkLogged(subject: unknown, expected: unknown): Verdict {
  const engine = engineBehind(subject, "toHaveLogged", "logger");
  let literals: Set<unknown> | undefined;

  /** Whether the message was made from the arguments, as in `info("%d sent", 2)` or `error(error)`, and says them all. */
  function saysArgs({ message, args }: LogEntry): boolean {
    const isSaid = (arg: unknown): boolean =>
      (arg instanceof Error || !isObject(arg)) && message.includes(String(arg));
    if (!args.every(isSaid)) return false;
    literals ??= new Set(engine.calls.filter(({ port }) => port === "logger").map((call) => call.args[0]));
    return !literals.has(message);
  }

  const kind: RecordKind<LogEntry> = {
    matcher: "toHaveLogged",
    what: "The log's entries",
    example: '[{ level, message }] or ["Saved"]',
    fields: ["level", "message", "args", "time"],
    isShort: (item) => typeof item === "string",
    view(logged, wanted) {
      const { level, message, args } = logged;
      if (wantsText(wanted)) return message;
      return entry({ level, message, ...(args.length > 0 && !saysArgs(logged) && { args }) }, logged);
    },
  };
  return checkRecords(kind, engine, (subject as FakeLogger).entries, expected);
}
