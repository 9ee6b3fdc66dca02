import { checkFields, numberBetween } from "../../options/index.js";
import type { Entry } from "../pipeline/call.js";
import type { Engine } from "../pipeline/engine.js";
import { describeWaiting } from "../pipeline/pending.js";
import { showCall, showOutcome } from "../pipeline/show-call.js";
import { count, duration } from "../text/words.js";

const LINES_IN_A_FAILURE = 30;
/** A timeline longer than this keeps its start and its end. */
const DEFAULT_LINES = 100;

export interface TimelineOptions {
  /** The most calls to show; a longer timeline loses its middle. Default 100. */
  readonly limit?: number;
}

function isQuiet({ owner, outcome }: Entry): boolean {
  return outcome?.ok === true && owner.port.traits.quiet?.includes(owner.name) === true;
}

function line(call: Entry): string {
  const isWait = call.owner.port.traits.isBackground && call.outcome?.ok;
  const took = call.duration > 0 && !isWait ? ` (took ${duration(call.duration)})` : "";
  return `${showCall(call)}${showOutcome(call)}${took}`;
}

/** The calls that a timeline of `limit` lines shows, and how many it skips after the first `head`. */
function choose(calls: readonly Entry[], limit: number): { shown: Entry[]; head: number; skipped: number } {
  const all = calls.filter((call) => !isQuiet(call));
  const head = Math.floor(Math.min(limit, all.length) / 4);
  const skipped = Math.max(all.length - limit, 0);
  return { shown: [...all.slice(0, head), ...all.slice(head + skipped)], head, skipped };
}

/** Has the redactor learn the secrets in the calls that a timeline would show, for whatever is printed before it. */
export function learnFromCalls(calls: readonly Entry[], limit = LINES_IN_A_FAILURE): void {
  choose(calls, limit).shown.forEach(line);
}

/** One line for each call, after the virtual time that had passed when it started. */
export function timeline(calls: readonly Entry[], options: TimelineOptions = {}): string {
  checkFields("The options of journal.timeline", options, { limit: numberBetween(0, Infinity) });
  const { shown, head, skipped } = choose(calls, options.limit ?? DEFAULT_LINES);
  if (shown.length + skipped === 0) return "(no calls)";
  // A later line can reveal that a value is secret, and earlier lines must lose it too.
  learnFromCalls(shown, Infinity);
  const times = shown.map((call) => `+${duration(call.start)}`);
  const width = times.reduce((widest, time) => Math.max(widest, time.length), 0);
  const lines = shown.map((call, at) => `${times[at]!.padEnd(width)}  ${line(call)}`);
  if (skipped > 0) lines.splice(head, 0, `… ${count(skipped, "more call")}`);
  return lines.join("\n");
}

/** What a failing test should be told: the timeline, and what is pending. */
export function describeState(engine: Engine, { withPending = true } = {}): string {
  const calls = timeline(engine.calls, { limit: LINES_IN_A_FAILURE }).replaceAll("\n", "\n  ");
  return [
    engine.calls.length > 0 ? `Timeline (virtual time):\n  ${calls}` : "",
    withPending ? describeWaiting(engine) : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}
