/** One thing that every implementation of a port must do. */
export interface ContractCase<Subject> {
  readonly name: string;
  /** Rejects if the subject does not do it. Give each case a fresh subject. */
  run(this: void, subject: Subject): Promise<void>;
}

/** What a port must do, as a list that any test runner can loop over. */
export type Contract<Subject> = readonly ContractCase<Subject>[];

/**
 * Makes a contract from checks that throw, keyed by the sentence that each one proves.
 * Run it on the fake and on the real adapter, and the fake cannot drift.
 */
export function defineContract<Subject>(
  cases: Readonly<Record<string, (subject: Subject) => void | Promise<void>>>,
): Contract<Subject> {
  const entries = Object.entries(cases);
  if (entries.length === 0 || entries.some(([, check]) => typeof check !== "function")) {
    throw new TypeError(
      'defineContract takes at least one case, as in defineContract({ "finds what it saved": async (repo) => … }).',
    );
  }
  return entries.map(([name, check]) => ({ name, run: async (subject) => check(subject) }));
}

/**
 * Runs every case, and rejects with all that failed. `withSubject` is called for each case: it makes
 * a fresh subject, awaits `run` with it, and cleans up.
 */
export async function checkContract<Subject>(
  contract: Contract<Subject>,
  withSubject: (run: (subject: Subject) => Promise<void>) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  const lines: string[] = [];
  for (const { name, run } of contract) {
    let outcome: Promise<void> | undefined;
    try {
      await withSubject((subject) => (outcome = run(subject)));
      if (!outcome)
        throw new Error("The case was not run. Call run(subject) in the function given to checkContract.");
      await outcome;
    } catch (error) {
      errors.push(error);
      lines.push(
        `- ${name}: ${(error instanceof Error ? error.message : String(error)).trim().replaceAll("\n", "\n  ")}`,
      );
    }
  }
  if (errors.length === 0) return;
  throw new Error(`${errors.length} of ${contract.length} contract cases failed:\n${lines.join("\n")}`, {
    cause: errors,
  });
}
