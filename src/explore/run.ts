import {
  type Engine,
  engineOf,
  type Entry,
  type Gate,
  type Outcome,
  Problem,
  type Redactor,
  StalledError,
  StoppedError,
  timeline,
  type Timer,
} from "../engine/index.js";
import { createFakePorts, type FakePorts, type FakePortsOptions } from "../fakes/ports.js";
import { type Actor, currentActor, runAs } from "./actor.js";
import { watchForDrain, watchForHang, watchForTimers, type Watch } from "./idle.js";
import type { Plan, Step } from "./plan.js";
import { CrashError, Program } from "./program.js";
import { abandonRealCalls } from "./real-time.js";
import { checkedSteps, type RunFacts, type Scenario, type ScenarioSteps } from "./scenario.js";

const CALLS_READ_FOR_SECRETS = 2_000;

/** Something wrong with a run. */
export type Finding =
  | { readonly kind: "threw"; readonly step: keyof ScenarioSteps; readonly error: unknown }
  | { readonly kind: "rejected" | "asserted" | "unhandled" | "uncaught" | "stalled"; readonly error: unknown }
  | { readonly kind: "problems"; readonly problems: readonly Problem[] }
  | { readonly kind: "false"; readonly value: false | null }
  | { readonly kind: "hang" | "unawaited" };

async function outcomeOf(fn: () => unknown): Promise<Outcome> {
  try {
    return { ok: true, value: await fn() };
  } catch (error) {
    return { ok: false, error };
  }
}

/** Whether `error` is from a test's `expect` or a matcher. Production code may use `node:assert`, so that is not. */
function isFailedExpectation(error: unknown): boolean {
  return error instanceof Error && ("showDiff" in error || error.constructor.name === "JestExtendError");
}

/** One run of a scenario, on its own ports. */
export class Run {
  readonly engine: Engine;
  readonly program: Program;
  readonly findings: Finding[] = [];
  /** Lines for the timeline, by the index of the call that they go before. */
  readonly headings = new Map<number, string>();
  /** The calls that `check` and `snapshot` made, which are no part of the story. */
  readonly #inspections = new Set<Entry>();
  readonly ports: FakePorts;
  readonly #outsider: Actor = { run: this, isProgram: false };
  readonly #inspector: Actor = { run: this, isProgram: false };
  /** Data, because a function that is assigned to a field would keep the whole run until a full collection. */
  #wait: { readonly isOver: Watch; resolve(): void } | undefined;
  /** The problem that stopped the run, which is told as a finding of its own. */
  #limit: Problem | undefined;
  steps!: ScenarioSteps;
  /** How the latest act ended. */
  outcome: Outcome | undefined;
  /** The calls that outlived an act that succeeded with no fault. */
  leftInFlight: Entry[] = [];
  /** Whether the act itself has called any port. */
  hasCalled = false;
  /** The explorer itself has spoilt this run, so it is not checked. */
  isVoid = false;
  /** Called just before a timer fires. */
  onFiring: ((timer: Timer) => void) | undefined;

  constructor(options: FakePortsOptions) {
    this.ports = createFakePorts(options);
    this.engine = engineOf(this.ports.journal)!;
    const program = (this.program = new Program(this.engine, this));
    this.engine.attach({
      gate: (call) => this.#gate(call),
      isCallerDead: () => program.isCallerDead(),
      taken: (putBack, call) => program.noteTaken(putBack, call),
      idle: (next, hasRealTimer) => this.#onIdle(next, hasRealTimer),
    });
  }

  /** The journal, less what `check` and `snapshot` asked. */
  get calls(): Entry[] {
    return this.engine.calls.filter((call) => !this.#inspections.has(call));
  }

  /** The calls that `check` and `snapshot` made. */
  get inspections(): Entry[] {
    return [...this.#inspections];
  }

  /** The steps that it met, which is all that its replay needs. */
  get stepsMet(): Step[] {
    return this.program.calls.flatMap(({ step }) => step ?? []);
  }

  get facts(): RunFacts {
    const { struck, crash } = this.program;
    return {
      faults: struck.flatMap(({ label, step }) =>
        step && "name" in step ? [{ call: label, fault: step.name }] : [],
      ),
      crashed: crash !== undefined,
    };
  }

  /** Gives its secrets, with those that only the names in its calls reveal. For use before any report. */
  learnSecrets(): Redactor {
    timeline(this.engine.calls, { limit: CALLS_READ_FOR_SECRETS });
    return this.engine.redactor;
  }

  /** Arranges the scenario and calls `body`, all under the virtual clock. What goes wrong is in `findings`. */
  async play(scenario: Scenario, body: () => Promise<void>): Promise<void> {
    const { time } = this.engine;
    const whole = async (): Promise<void> => {
      this.steps = checkedSteps(await scenario(this.ports));
      await body();
      // Node reports unhandled rejections between turns.
      await time.turns.next();
    };
    try {
      await time.run(() => runAs({ run: this, isProgram: true }, whole));
    } catch (error) {
      const isLimit = error instanceof Problem && error.kind === "limit";
      if (!isLimit && !(error instanceof StalledError)) throw error;
      if (isLimit) this.#limit = error;
      this.findings.push(this.program.hung && !this.outcome ? { kind: "hang" } : { kind: "stalled", error });
    } finally {
      this.program.kill();
      time.stop();
      await abandonRealCalls(time);
    }
    this.#findProblems();
  }

  /**
   * Runs the act under `plan` until it ends, crashes or hangs, and lets the calls that it left in flight
   * land. `onSuccess` is called as soon as it succeeds with no fault.
   */
  async act(plan: Plan, onSuccess?: () => Promise<void>): Promise<void> {
    const { engine, program } = this;
    const first = engine.callsMade;
    let early: Promise<void> | undefined;
    let callsAtSuccess = Infinity;
    this.outcome = undefined;
    program.follow(plan);
    void outcomeOf(() => this.steps.act()).then((outcome) => {
      if (program.isDead) return;
      this.outcome = outcome;
      engine.time.turns.wake();
      if (!outcome.ok || program.struck.length > 0) return;
      this.leftInFlight = engine.openCalls().filter((call) => call.index >= first);
      callsAtSuccess = program.calls.length;
      early = onSuccess?.();
    });
    const isHung = watchForHang(engine, program);
    let isDrained: Watch | undefined;
    await this.#until((next, hasRealTimer) => {
      if (program.crash) return true;
      if (!this.outcome) return this.has("uncaught") || isHung(next, hasRealTimer);
      isDrained ??= watchForDrain(engine, program, first, !this.outcome.ok && program.struck.length > 0);
      return isDrained(next, hasRealTimer);
    });
    // An SDK that nobody awaits makes its request only after the act has ended.
    if (this.leftInFlight.length === 0 && program.struck.length === 0)
      this.leftInFlight = program.calls
        .slice(callsAtSuccess)
        .flatMap((call) => (call.isAsync ? call.entry : []));
    this.hasCalled ||= engine.callsMade > first;
    if (program.crash) await this.#recover(program.crash);
    else if (!this.outcome && !this.has("uncaught")) this.findings.push({ kind: "hang" });
    await early;
  }

  /** Lets the timers that are left do their work, up to the elapsed time `until` if that is given. Says whether there were any. */
  async fireTimers(until?: number): Promise<boolean> {
    const isOver = watchForTimers(until);
    let hasWaited = false;
    await this.#until((next, hasRealTimer) => {
      if (isOver(next, hasRealTimer)) return true;
      hasWaited = true;
      return false;
    });
    return hasWaited;
  }

  /** Acts once and checks, as all reruns do. */
  async actAndCheck(plan: Plan): Promise<void> {
    await this.act(plan, async () => (this.leftInFlight.length > 0 ? this.check() : undefined));
    await this.check();
  }

  /** Judges the act's outcome. Does nothing once a step has failed. */
  async check(): Promise<void> {
    const { steps, outcome, findings } = this;
    if (!outcome || this.isVoid || this.has("threw", "asserted", "false")) return;
    if (!outcome.ok && this.program.struck.length === 0 && !steps.mayFail)
      findings.push({ kind: "rejected", error: outcome.error });
    else if (!outcome.ok && isFailedExpectation(outcome.error))
      findings.push({ kind: "asserted", error: outcome.error });
    const value = await this.inspect("check", () => steps.check?.(outcome, this.facts));
    if (value === false || value === null) findings.push({ kind: "false", value });
  }

  /** Runs a step whose calls are neither faulted nor shown, and gives its value. If it throws, that is a finding. */
  async inspect(step: "check" | "snapshot", fn: () => unknown): Promise<unknown> {
    const outcome = await runAs(this.#inspector, () => outcomeOf(fn));
    if (outcome.ok) return outcome.value;
    this.findings.push({ kind: "threw", step, error: outcome.error });
    return undefined;
  }

  has(...kinds: Finding["kind"][]): boolean {
    return this.findings.some(({ kind }) => kinds.includes(kind));
  }

  /** Notes an error that would end the process. A dead program's are its crash's doing. */
  escaped(kind: "unhandled" | "uncaught", error: unknown, actor: Actor): void {
    if (actor.isProgram && this.program.isDead) return;
    if (!this.has(kind)) this.findings.push({ kind, error });
  }

  #gate(call: Entry): Gate | undefined {
    if (currentActor() !== this.#inspector) return this.program.gate(call);
    this.#inspections.add(call);
    return undefined;
  }

  /** Resolves, with time standing still, when all is idle and `isOver` says so. */
  #until(isOver: Watch): Promise<void> {
    return new Promise((resolve) => (this.#wait = { isOver, resolve }));
  }

  #onIdle(next: number, hasRealTimer: boolean): boolean {
    const wait = this.#wait;
    if (!wait) return false;
    if (wait.isOver(next, hasRealTimer)) {
      this.#wait = undefined;
      wait.resolve();
      return true;
    }
    const timer = this.engine.time.timers.first();
    if (timer?.due !== next) return false;
    this.onFiring?.(timer);
    this.program.latency.beforeFiring(timer);
    return false;
  }

  async #recover(crash: Error): Promise<void> {
    const { engine, program, steps } = this;
    this.outcome = { ok: false, error: crash };
    program.dropTimers();
    this.headings.set(engine.callsMade, "the process is gone, and recover starts");
    const outcome = await runAs(this.#outsider, () => outcomeOf(() => steps.recover?.()));
    if (!outcome.ok) this.findings.push({ kind: "threw", step: "recover", error: outcome.error });
  }

  #findProblems(): void {
    const { calls, struck, crash } = this.program;
    const isClean = !calls.some((call) => call.step);
    const isFailing = this.findings.length > 0;
    const problems = this.engine.problems.list().filter((problem) => {
      if (problem.kind === "in-flight" || problem === this.#limit) return false;
      if (problem.kind === "left-open") return !crash && this.outcome !== undefined;
      // A dead program's synchronous calls throw, perhaps out of a timer's callback.
      if (problem.kind === "threw" && crash)
        return !(problem.cause instanceof CrashError || problem.cause instanceof StoppedError);
      if (["unused", "held", "not-given"].includes(problem.kind)) return isClean && !isFailing;
      // A fault may rightly lead to more calls than a list has answers. That is told only where it may explain a failure.
      return problem.kind !== "exhausted" || struck.length === 0 || isFailing;
    });
    if (problems.length > 0) this.findings.unshift({ kind: "problems", problems });
  }
}
