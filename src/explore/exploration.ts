import { count, type Entry } from "../engine/index.js";
import type { FakePortsOptions } from "../fakes/index.js";
import { describeTimeline, ExplorationError } from "./failure.js";
import { answeredLate, CLEAN_PLAN, parseReplay, type Plan, planOf, printStep } from "./plan.js";
import { Progress } from "./progress.js";
import { letRealTimePass } from "./real-time.js";
import { routingRejections } from "./rejections.js";
import { Report } from "./report.js";
import { Run } from "./run.js";
import { requireRepeatable } from "./sameness.js";
import { type Scenario, SCENARIO_FORM } from "./scenario.js";

const DEFAULT_MAX_RUNS = 10_000;

/** The first run has loaded what the code imports, so later ones can be declared stuck sooner. */
const RERUN_STUCK_MS = 500;

/** What an explorer resolves with when it finds nothing wrong. */
export interface ExplorationResult {
  /** How many times the scenario was run, the clean runs included. */
  readonly runs: number;
  /** `maxRuns` was reached with more still to try. */
  readonly stoppedShort: boolean;
}

const hasOutrunList = ({ findings }: Run): boolean =>
  findings.some((one) => one.kind === "problems" && one.problems.some(({ kind }) => kind === "exhausted"));

/** Thrown through an explorer's plan when it asks for a run too many. */
class OutOfRuns extends Error {}

/** Thrown through an explorer's plan when a failure, which is in the report, ends it. */
class Failed extends Error {}

export interface Setting {
  readonly explorer: string;
  readonly scenario: Scenario;
  readonly ports: FakePortsOptions;
  readonly maxRuns?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  /** The explorer takes the `replay` option. */
  readonly canReplay?: boolean;
}

/** The rerun loop that all explorers share: it makes runs, counts them, and words their failures. */
export class Exploration {
  /** How many runs it expects to make in all, once it knows. */
  planned: number | undefined;
  #runs = 0;
  readonly #setting: Setting;
  readonly #rerunOptions: FakePortsOptions;
  readonly #report: Report;
  readonly #progress: Progress;

  private constructor(setting: Setting) {
    this.#setting = setting;
    this.#rerunOptions = { ...setting.ports, limits: { stuckMs: RERUN_STUCK_MS, ...setting.ports.limits } };
    this.#report = new Report(setting.explorer, setting.canReplay ?? false);
    const status = {
      progress: () => this.#status(),
      failures: () => this.#report.describe(),
      show: console.warn,
    };
    this.#progress = new Progress(status, setting.signal);
  }

  /** Calls `explore`, which makes runs until it has no more to try, and rejects with every failure that it noted. */
  static async of(
    setting: Setting,
    explore: (exploration: Exploration) => Promise<void>,
  ): Promise<ExplorationResult> {
    if (typeof setting.scenario !== "function")
      throw new TypeError(`${setting.explorer} takes a scenario, which is a function: ${SCENARIO_FORM}.`);
    const exploration = new Exploration(setting);
    const report = exploration.#report;
    let ending: string | undefined;
    try {
      await routingRejections(() => explore(exploration));
    } catch (error) {
      if (report.size === 0 && !(error instanceof OutOfRuns)) throw error;
      if (!(error instanceof Failed)) ending = error instanceof Error ? error.message : String(error);
    } finally {
      exploration.#progress.stop();
    }
    if (report.size > 0) throw report.toError(exploration.#runs, ending);
    if (ending && setting.maxRuns === undefined) {
      throw exploration.error(
        `stopped short at its limit of ${count(DEFAULT_MAX_RUNS, "run")}, with no failure so far. ` +
          "Narrow it, or set `maxRuns`: higher to finish, or to any number to accept a part.",
      );
    }
    return { runs: exploration.#runs, stoppedShort: ending !== undefined };
  }

  get runs(): number {
    return this.#runs;
  }

  get maxRuns(): number {
    return this.#setting.maxRuns ?? DEFAULT_MAX_RUNS;
  }

  /** How many more runs may be made. */
  get room(): number {
    return this.maxRuns - this.#runs;
  }

  /** Runs the scenario on fresh ports. `body` says what to do once it is arranged, and `prepare` comes before that. */
  async run(body: (run: Run) => Promise<void>, prepare?: (run: Run) => void): Promise<Run> {
    this.#progress.throwIfStopped();
    if (this.room === 0) throw new OutOfRuns(`it reached its limit of ${count(this.maxRuns, "run")}.`);
    const run = new Run(this.#runs++ === 0 ? this.#setting.ports : this.#rerunOptions);
    prepare?.(run);
    await run.play(this.#setting.scenario, () => body(run));
    return run;
  }

  /** Acts under `plan` and checks. */
  async attempt(plan: Plan, prepare?: (run: Run) => void): Promise<Run> {
    const run = await this.run((fresh) => {
      prepare?.(fresh);
      return fresh.actAndCheck(plan);
    });
    const { program, findings } = run;
    if (program.struck.length > 0 && hasOutrunList(run) && !program.rewinds) {
      // Code that starts over after a fault asks again for answers that it has had, so it is given them again.
      const rewound = await this.attempt(plan, (fresh) => (fresh.program.rewinds = true));
      return hasOutrunList(rewound) ? run : rewound;
    }
    if (findings.length === 0 && run.leftInFlight.length > 0 && (await this.#isUnawaited(run)))
      findings.push({ kind: "unawaited" });
    return run;
  }

  /** Runs cleanly twice, and refuses a scenario whose reruns would mean nothing. Gives the first run. */
  async baseline(prepare?: (run: Run) => void): Promise<Run> {
    const first = this.passed(await this.attempt(CLEAN_PLAN, prepare));
    this.requireCalls(first);
    await letRealTimePass(1);
    const second = await this.run((run) => run.actAndCheck(CLEAN_PLAN));
    requireRepeatable(this, first, second);
    this.passed(second);
    return first;
  }

  /** Makes the one run that a failure printed. */
  async replay(replay: string): Promise<void> {
    const steps = parseReplay(replay);
    const run = this.passed(await this.attempt(planOf(steps)));
    const met = run.stepsMet;
    // A fix may rightly drop a call that was only delayed.
    const missed = steps.find((step) => !met.includes(step) && ("name" in step || met.length === 0));
    const lacksRecover = run.program.crash && !run.steps.recover;
    if (!missed && !lacksRecover) return this.requireCalls(run);
    const reason = missed ? `the act has no call that fits ${printStep(missed)}` : "it has no `recover` step";
    throw this.error(
      `cannot replay that run on this scenario: ${reason}. Remove \`replay\` to explore afresh.`,
      run,
    );
  }

  /** Notes the failure of `run`, if it has one, and says whether it has. `how` follows "found a failure". */
  note(run: Run, how?: string): boolean {
    if (run.findings.length > 0) this.#report.add(run, how);
    return run.findings.length > 0;
  }

  /** Gives `run` back, or ends the exploration with its failure. */
  passed(run: Run, how?: string): Run {
    if (this.note(run, how)) throw new Failed();
    return run;
  }

  /** An error that no one run is to blame for. `text` follows the explorer's name. */
  error(text: string, run?: Run, marks?: Map<Entry, string>): ExplorationError {
    const words = run?.learnSecrets().mask(text) ?? text;
    const timeline = run ? `\n\n${describeTimeline(run, marks)}` : "";
    return new ExplorationError(`${this.#setting.explorer} ${words}${timeline}`, { runs: this.#runs });
  }

  requireCalls(run: Run): void {
    if (run.hasCalled) return;
    throw this.error(
      "refused the scenario: its act made no port call, so there is nothing to explore. " +
        "Give the code the ports that the scenario is given, and wrap your own with ports.journal.record(name, object).",
    );
  }

  #status(): string {
    const planned = this.planned && Math.max(Math.min(this.planned, this.maxRuns), this.#runs);
    const run = `run ${this.#runs}${planned ? ` of about ${planned}` : ""}`;
    return `${this.#setting.explorer} is at ${run}, with ${count(this.#report.size, "failure")} so far.`;
  }

  /**
   * A call may outlive its act because it lost a `Promise.race`, or because an `await` is missing. Only in
   * the second case does its failure go unhandled, so the run is made again with such calls failing.
   */
  async #isUnawaited({ program, leftInFlight, stepsMet }: Run): Promise<boolean> {
    // A quick call would have its answer before the act ends, and so could not be failed.
    const left = new Set(leftInFlight);
    const steps = [...program.calls.filter(({ entry }) => left.has(entry)).map(answeredLate), ...stepsMet];
    const probe = await this.run((run) => run.act(planOf(steps), async () => run.program.failAnswers()));
    return probe.has("unhandled");
  }
}
