import { match } from "ts-pattern";
import {
  callSite,
  clip,
  count,
  describeProblems,
  duration,
  type Entry,
  framesOf,
  type Redactor,
  show,
  showCall,
  timeline,
} from "../engine/index.js";
import type { ActCall } from "./program.js";
import type { Finding, Run } from "./run.js";

const MOST_STEPS = 5;
const MOST_LINES = 30;
const LONGEST_MESSAGE = 700;

const CRASHES = {
  "crash-before": "the process crashed just before it",
  "crash-after": "it took effect, and the process crashed before the answer",
};

/** One thing that broke, in one run or several. */
export interface Failure {
  /** The first of those runs, told in full. */
  readonly message: string;
  /** For each of them, the value of the `replay` option that repeats it. */
  readonly replays: readonly string[];
}

/** What an explorer rejects with when it finds a failure, or refuses a scenario that it cannot judge. */
export class ExplorationError extends Error {
  override readonly name = "ExplorationError";
  /** How many runs were made. */
  readonly runs: number;
  /** The value for the `replay` option that repeats the first failing run, if a run is to blame. */
  readonly replay: string | undefined;
  /** The failed runs, grouped by what broke. */
  declare readonly failures: readonly Failure[];

  constructor(
    message: string,
    facts: { runs: number; failures?: readonly Failure[] },
    options?: ErrorOptions,
  ) {
    super(message, options);
    const { runs, failures = [] } = facts;
    this.runs = runs;
    this.replay = failures[0]?.replays[0];
    // Not enumerable, or a reporter would print every failure twice.
    Object.defineProperty(this, "failures", { value: failures });
  }
}

const indent = (text: string): string => `  ${text.replaceAll("\n", "\n  ")}`;

function describeError(error: unknown, redactor: Redactor): string {
  if (!(error instanceof Error)) return show(error, redactor);
  const lines = [clip(`${error.name}: ${error.message.trim()}`, LONGEST_MESSAGE, redactor)];
  // Vitest's messages cut their values short, and leave them whole in these fields.
  if (error.message.includes("…") && "actual" in error && "expected" in error) {
    for (const side of ["expected", "actual"] as const)
      lines.push(`${side}: ${clip(show(error[side], redactor), 300, redactor)}`);
  }
  const site = callSite(error.stack);
  return [...lines, ...(site ? [`at ${site}`] : [])].join("\n  ");
}

/** The error behind a run's failure, as a copy that a reporter can print without showing a secret. */
export function causeOf({ findings, engine }: Run): Error | undefined {
  const error = findings.find((finding) => "error" in finding)?.error;
  if (!(error instanceof Error)) return undefined;
  const copy = new Error(clip(error.message, LONGEST_MESSAGE, engine.redactor));
  Object.defineProperty(copy, "name", { value: error.name });
  const frames = framesOf(error.stack);
  copy.stack = [`${copy.name}: ${copy.message}`, ...frames.map(engine.redactor.mask)].join("\n");
  return copy;
}

function describeStep({ entry, nth, step, fault }: ActCall): string {
  const words = match(step!)
    .with({ kind: "fault" }, () => fault!.description)
    .with({ kind: "crash" }, ({ name }) => CRASHES[name])
    .with({ kind: "overlap" }, () => "it was held back to run at the same time as another call")
    .with({ kind: "latency" }, ({ before, after }) =>
      [
        before > 0 && `took effect ${duration(before)} late`,
        after > 0 && `was answered ${duration(after)} after its effect`,
      ]
        .filter(Boolean)
        .join(", and ")
        .replace(/^/, "it "),
    )
    .exhaustive();
  return `${showCall(entry)}${nth > 1 ? `, call ${nth}` : ""}: ${words}.`;
}

/** What was done to a run's calls, in words. */
export function describeSteps({ program }: Run): string {
  const calls = program.calls.filter((call) => call.step);
  const lines = calls.slice(0, MOST_STEPS).map(describeStep);
  if (calls.length > MOST_STEPS) lines.push(`and ${count(calls.length - MOST_STEPS, "more call")}`);
  return lines.length > 0 ? indent(lines.join("\n")) : "";
}

function describeFinding(finding: Finding, { engine, program, leftInFlight }: Run): string {
  const { redactor } = engine;
  return match(finding)
    .with({ kind: "threw" }, ({ step, error }) => `\`${step}\` threw ${describeError(error, redactor)}`)
    .with({ kind: "false" }, ({ value }) => `The check gave ${value}.`)
    .with(
      { kind: "asserted" },
      ({ error }) =>
        `An assertion in \`act\` failed: ${describeError(error, redactor)}\nMove it to \`check\`, which is told whether the act succeeded.`,
    )
    .with(
      { kind: "uncaught" },
      ({ error }) =>
        `An error went uncaught, which would end the process. A stream or an emitter may lack an "error" listener.\n  ${describeError(error, redactor)}`,
    )
    .with(
      { kind: "rejected" },
      ({ error }) =>
        `\`act\` threw ${describeError(error, redactor)}\nNo fault had struck. If the act may rightly fail, add \`mayFail: true\` beside it.`,
    )
    .with(
      { kind: "unhandled" },
      ({ error }) =>
        `A rejection went unhandled, which would end the process. An \`await\` or a \`catch\` is missing.\n  ${describeError(error, redactor)}`,
    )
    .with(
      { kind: "stalled" },
      ({ error }) => `The run never ended. ${redactor.mask((error as Error).message)}`,
    )
    .with({ kind: "hang" }, () => {
      const { label, entry } = program.hung!;
      const { timeoutHint = "a Promise.race with clock.sleep(ms)" } = entry.owner.port.traits;
      return (
        `The act never ended: it waits for ever for ${label}. Give the call a timeout, such as ` +
        `${timeoutHint}. If waiting for ever is right, pass { hangs: false }.`
      );
    })
    .with(
      { kind: "unawaited" },
      () =>
        `Nothing waits for ${leftInFlight.length > 1 ? "them all" : "it"}, so a failure there would go unhandled. An \`await\` is missing.`,
    )
    .with({ kind: "problems" }, ({ problems }) => {
      const isUnscripted = problems.some(({ kind }) => kind === "unscripted" || kind === "exhausted");
      const advice =
        "\nIf the fault rightly leads to such a call, give it a standing answer in the scenario.";
      return describeProblems(problems) + (isUnscripted && program.struck.length > 0 ? advice : "");
    })
    .exhaustive();
}

/** How the act ended, and what was wrong. */
export function describeFindings(run: Run): string {
  const { outcome, findings, leftInFlight, program, engine } = run;
  const lines = findings.map((finding) => describeFinding(finding, run));
  if (leftInFlight.length > 0) {
    const more = leftInFlight.length > 1 ? ` and ${count(leftInFlight.length - 1, "more call")}` : "";
    lines.unshift(`The act resolved with ${showCall(leftInFlight[0]!)}${more} still in flight.`);
  } else if (outcome && !program.crash && !run.has("rejected", "asserted")) {
    const shown = clip(
      show(outcome.ok ? outcome.value : outcome.error, engine.redactor),
      200,
      engine.redactor,
    );
    const value = outcome.ok && outcome.value === undefined ? "" : ` with ${shown}`;
    lines.unshift(`The act ${outcome.ok ? "resolved" : "rejected"}${value}.`);
  }
  return lines.join("\n");
}

/** A run's timeline. A long one keeps its start, its end and the calls around each mark. */
export function describeTimeline(run: Run, marks = marksOf(run)): string {
  const calls = run.calls.filter(
    ({ owner, outcome }) => !(outcome?.ok && owner.port.traits.quiet?.includes(owner.name)),
  );
  const marked = [...marks.keys()]
    .slice(0, 2)
    .map(({ index }) => calls.findLastIndex((call) => call.index <= index));
  const isShown = (at: number): boolean =>
    calls.length <= MOST_LINES ||
    at < 3 ||
    at >= calls.length - 10 ||
    marked.some((mark) => Math.abs(at - mark) <= 4);
  const places = [...calls.keys()].filter(isShown);
  const shown = places.map((at) => calls[at]!);
  const texts = timeline(shown, { limit: Infinity }).split("\n");
  const headings = [...run.headings];
  const headingsUpTo = (index: number): string[] =>
    headings.splice(0, headings.filter(([at]) => at <= index).length).map(([, text]) => `-- ${text} --`);
  const lines = shown.flatMap((call, row) => {
    const skipped = places[row]! - (places[row - 1] ?? -1) - 1;
    return [
      ...(skipped > 0 ? [`… ${count(skipped, "more call")}`] : []),
      ...headingsUpTo(call.index),
      marks.has(call) ? `${texts[row]}  ← ${marks.get(call)}` : texts[row]!,
    ];
  });
  return `Timeline (virtual time):\n${indent([...lines, ...headingsUpTo(Infinity)].join("\n") || "(no calls)")}`;
}

function marksOf({ program }: Run): Map<Entry, string> {
  return new Map(
    program.calls.flatMap(({ entry, step }) =>
      step ? [[entry, "name" in step ? step.name : "delayed"]] : [],
    ),
  );
}
