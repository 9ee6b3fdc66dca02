import { captureStack } from "../text/call-site.js";
import { count } from "../text/words.js";

/**
 * - `unscripted`: a call that nothing was set up to answer.
 * - `exhausted`: a call after its list, or its `times`, was used up.
 * - `threw`: a handler or a timer's callback threw.
 * - `unsupported`: something that a fake does not model.
 * - `limit`: runaway use.
 * - `not-given`: the code read data that a stub was not given.
 * - `real`: the code reached something real that the test cannot allow or wait for.
 * - `left-open`: a handle that was opened and never closed.
 * - `unused`, `held`, `in-flight`: a script, a hold or a call that was left over at the end.
 */
export type ProblemKind =
  | "unscripted"
  | "exhausted"
  | "threw"
  | "unsupported"
  | "limit"
  | "not-given"
  | "real"
  | "left-open"
  | "unused"
  | "held"
  | "in-flight";

/** Misuse of a fake. It fails the test even if the code under test catches it. */
export class Problem extends Error {
  override readonly name = "Problem";
  readonly kind: ProblemKind;

  constructor(kind: ProblemKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

/** Something that is a problem only if it is still there at the end. */
export interface Leftover {
  /** The problems that it would leave now. */
  problems(): Problem[];
  /** Forgets them, because a test has taken them. */
  dismiss(): void;
}

const KEPT = 1000;
const SHOWN = 10;

/** The problems of one set of ports. */
export class Problems {
  readonly #leftovers = new Set<Leftover>();
  readonly #mask: (text: string) => string;
  #reported: Problem[] = [];

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  /** The last that was reported and has not been taken. */
  get latest(): Problem | undefined {
    return this.#reported.at(-1);
  }

  /** Makes a problem, with secrets masked, and does not report it. */
  create(kind: ProblemKind, message: string, options?: ErrorOptions): Problem {
    return captureStack(new Problem(kind, this.#mask(message), options));
  }

  /** Reports a problem, and gives it back for the fake to throw. */
  report(kind: ProblemKind, message: string, options?: ErrorOptions): Problem {
    return this.add(this.create(kind, message, options));
  }

  add(problem: Problem): Problem {
    if (this.#reported.length < KEPT || problem.kind === "limit") this.#reported.push(problem);
    return problem;
  }

  /** Reports that `what`, a function of the user's, threw, with the top of the error's stack. */
  reportThrown(what: string, error: unknown): Problem {
    const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
    return this.report("threw", `${what} threw: ${text.split("\n", 6).join("\n")}`, { cause: error });
  }

  watch(leftover: Leftover): void {
    this.#leftovers.add(leftover);
  }

  list(): Problem[] {
    return [...this.#reported, ...[...this.#leftovers].flatMap((leftover) => leftover.problems())];
  }

  take(): Problem[] {
    const problems = this.list();
    this.#reported = [];
    for (const leftover of this.#leftovers) leftover.dismiss();
    return problems;
  }
}

/** A short list of problems, with repeats counted. */
export function describeProblems(problems: readonly Problem[]): string {
  const repeats = new Map<string, number>();
  const limitsFirst = problems.toSorted((a, b) => Number(b.kind === "limit") - Number(a.kind === "limit"));
  for (const { message } of limitsFirst) repeats.set(message, (repeats.get(message) ?? 0) + 1);
  const lines = [...repeats]
    .slice(0, SHOWN)
    .map(
      ([message, times]) => `- ${message.replaceAll("\n", "\n  ")}${times > 1 ? ` (${times} times)` : ""}`,
    );
  if (repeats.size > SHOWN) lines.push(`- and ${repeats.size - SHOWN} more`);
  return [`The fakes saw ${count(problems.length, "problem")}:`, ...lines].join("\n");
}
