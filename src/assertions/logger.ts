import { formatWithOptions } from "node:util";
import type { FakeLogger, LogEntry } from "../fakes/index.js";
import { entry, isObject } from "../engine/index.js";
import { ANYTHING } from "../options/index.js";
import { A_NUMBER, aList, aText, STATE_PART } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** An entry in full, or only its message. `args` may be left out if the message was made from them. */
export type ExpectedLog = Partial<LogEntry> | string;

const FIELDS = {
  level: aText("debug, info, warn or error", (level) => ["debug", "info", "warn", "error"].includes(level)),
  message: aText(),
  args: aList(ANYTHING),
  time: A_NUMBER,
};

const UNCUT = { depth: null, maxArrayLength: null, maxStringLength: null };

export function checkLogged(subject: unknown, expected: unknown, isNot = false): Verdict {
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
    fields: FIELDS,
    short: aText(),
    objection: ({ level, message }) =>
      level === undefined || message === undefined
        ? `it lacks \`level\` or \`message\`. ${STATE_PART}`
        : undefined,
    inShort: ({ message }) => message,
    atLength: ({ message, args }) => formatWithOptions(UNCUT, "%s", message, ...args),
    inFull(logged) {
      const { level, message, args } = logged;
      return entry({ level, message, ...(args.length > 0 && !saysArgs(logged) && { args }) }, logged);
    },
  };
  return checkRecords(kind, engine, (subject as FakeLogger).entries, expected, isNot);
}
