import { callSite, count } from "../engine/index.js";
import {
  causeOf,
  describeFindings,
  describeSteps,
  describeTimeline,
  ExplorationError,
  type Failure,
} from "./failure.js";
import { printReplay } from "./plan.js";
import type { Finding, Run } from "./run.js";

const GROUPS_IN_FULL = 10;
const RUNS_LISTED = 20;

/** The runs in which the same thing broke. The first is told in full. */
interface Group {
  readonly story: string;
  readonly cause: Error | undefined;
  /** What was done to each run, in words, and its replay. */
  readonly runs: { readonly steps: string; readonly replay: string | undefined }[];
}

/** Long numbers and ids differ from run to run. */
const withoutIds = (text: string): string => text.replaceAll(/[\da-f-]{8,}|\d{4,}/g, "#");

/** What a finding has in common with the same breakage in another run. */
function keyOf(finding: Finding, { program }: Run): unknown {
  if (finding.kind === "problems") return finding.problems.map(({ message }) => withoutIds(message));
  if (finding.kind !== "threw") return [finding.kind, program.struck.at(-1)?.label];
  const { step, error } = finding;
  return [step, error instanceof Error ? [callSite(error.stack), withoutIds(error.message)] : typeof error];
}

const replayLine = (replay: string | undefined): string => `{ replay: ${JSON.stringify(replay)} }`;

function describeGroup({ story, runs: [first, ...others] }: Group, isInFull: boolean): string {
  const lines = others
    .slice(0, RUNS_LISTED)
    .map(({ steps, replay }) => `${steps}\n    ${replayLine(replay)}`);
  if (others.length > RUNS_LISTED)
    lines.push(`  and ${others.length - RUNS_LISTED} more, in the error's \`failures\``);
  return [
    isInFull ? story : story.slice(0, story.lastIndexOf("\n\nTimeline")),
    lines.length > 0 && `The same broke in ${count(others.length, "more run")}:\n${lines.join("\n")}`,
    first!.replay && `To replay just this run, add the option ${replayLine(first!.replay)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** An exploration's failed runs, grouped by what broke. It keeps their words, and lets go of the runs. */
export class Report {
  /** How many runs have failed. */
  size = 0;
  readonly #explorer: string;
  readonly #canReplay: boolean;
  readonly #groups = new Map<string, Group>();

  constructor(explorer: string, canReplay: boolean) {
    this.#explorer = explorer;
    this.#canReplay = canReplay;
  }

  /** `how` follows "found a failure". */
  add(run: Run, how = ""): void {
    this.size++;
    run.learnSecrets();
    const steps = describeSteps(run);
    const key = JSON.stringify(run.findings.map((finding) => keyOf(finding, run)));
    const opening = `${this.#explorer} found a failure${steps ? `${how}:\n${steps}` : " with no fault and no added latency."}`;
    const group = this.#groups.get(key) ?? {
      story: [opening, describeFindings(run), describeTimeline(run)].join("\n\n"),
      cause: causeOf(run),
      runs: [],
    };
    group.runs.push({ steps, replay: this.#canReplay ? printReplay(run.stepsMet) : undefined });
    this.#groups.set(key, group);
  }

  /** Every failure in words. Empty if there is none. */
  describe(): string {
    const groups = [...this.#groups.values()].map((group, at) => describeGroup(group, at < GROUPS_IN_FULL));
    if (groups.length < 2) return groups.join();
    return [
      `${this.#explorer} found ${groups.length} different failures, in ${this.size} runs.`,
      ...groups.map((text, at) => `=== ${at + 1} of ${groups.length} ===\n${text}`),
    ].join("\n\n");
  }

  /** `ending` says why the exploration did not finish, if it did not. */
  toError(runs: number, ending?: string): ExplorationError {
    const groups = [...this.#groups.values()];
    const failures = groups.map((group): Failure => ({
      message: describeGroup(group, true),
      replays: group.runs.flatMap(({ replay }) => replay ?? []),
    }));
    const { cause } = groups[0]!;
    const message = this.describe() + (ending ? `\n\nIt stopped before its end: ${ending}` : "");
    return new ExplorationError(message, { runs, failures }, cause && { cause });
  }
}
