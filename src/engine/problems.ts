import { captureStack } from "./call-site.js";
import type { Call } from "./call.js";
import { count } from "./render.js";

/**
 * - `unscripted`: a call that nothing was set up to answer.
 * - `exhausted`: a call after its list, or its `times`, was used up.
 * - `threw`: a handler or a timer's callback threw.
 * - `unsupported`: something that a fake does not model.
 * - `limit`: runaway use.
 * - `unused`, `held`, `in-flight`: a script, a hold or a call that was left over at the end.
 */
export type ProblemKind =
  | "unscripted"
  | "exhausted"
  | "threw"
  | "unsupported"
  | "limit"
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
  /** Hears of each listed value that a script gives out, so that an explorer can return it for a retry. */
  onTake: ((putBack: () => void, call: Call | undefined) => void) | undefined;
  readonly #leftovers = new Set<Leftover>();
  readonly #mask: (text: string) => string;
  #reported: Problem[] = [];

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  /** Makes a problem, with secrets masked, and does not report it. */
  create(kind: ProblemKind, message: string, options?: ErrorOptions): Problem {
    return captureStack(new Problem(kind, this.#mask(message), options));
  }

  /** Reports a problem, and gives it back for the fake to throw. */
  report(kind: ProblemKind, message: string, options?: ErrorOptions): Problem {
    const problem = this.create(kind, message, options);
    if (this.#reported.length < KEPT || kind === "limit") this.#reported.push(problem);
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
