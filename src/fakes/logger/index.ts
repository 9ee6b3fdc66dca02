import { format } from "node:util";
import { type Engine, History, type PortTraits } from "../../engine/index.js";
import type { Logger, LogLevel } from "../../ports/logger.js";

/** One line of the log, as it was when it was logged. */
export interface LogEntry {
  readonly level: LogLevel;
  /** The leading string, with its placeholders filled. If there is none, words for the first argument. */
  readonly message: string;
  /** The arguments after the leading string. If there is none, all of them. */
  readonly args: readonly unknown[];
  /** The virtual wall clock, in epoch milliseconds. */
  readonly time: number;
}

/** A log that prints nothing. */
export interface FakeLogger extends Logger {
  /** What has been logged, in order. */
  readonly entries: readonly LogEntry[];
}

const TRAITS: PortTraits = { callLimit: 500_000 };

/** The start of the line that the console would print, less an error's stack, which no test could pin. */
function messageOf(args: readonly unknown[]): string {
  const [first, ...rest] = args;
  if (first instanceof Error) return String(first);
  if (typeof first !== "string") return format(...args.slice(0, 1));
  const wanted = first.replaceAll("%%", "").match(/%[sdifjoOc]/g)?.length ?? 0;
  if (rest.length <= wanted) return format(...args);
  // `format` reads `%%` only when more arguments follow, so an empty one stands in for them.
  return format(first, ...rest.slice(0, wanted), "").slice(0, -1);
}

export function createFakeLogger(engine: Engine): FakeLogger {
  const entries: LogEntry[] = [];
  // Shared, so that an instance of a class is kept as it was too.
  const history = new History(true);
  const at =
    (level: LogLevel) =>
    (...args: unknown[]): void => {
      const rest = typeof args[0] === "string" ? args.slice(1) : args;
      const kept = history.keep(rest);
      const entry = { level, message: messageOf(args), args: kept as unknown[], time: engine.time.now };
      entries.push(Array.isArray(kept) ? entry : Object.defineProperty(entry, "args", { get: kept.read }));
    };
  const effects: Logger = { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
  const onAnswer: PortTraits["onAnswer"] =
    ({ method }, args) =>
    () =>
      at(method as LogLevel)(...args);
  return engine.fake("logger", effects, () => "prompt", { ...TRAITS, onAnswer }, { entries });
}
