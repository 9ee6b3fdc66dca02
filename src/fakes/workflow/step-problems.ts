/**
 * A step that fails on a problem, such as a call with no script, would fail on it again. So it is not retried,
 * and whoever waits for its run hears at once, though nobody may be moving the clock to the retry.
 */
import type { Engine, Problem } from "../../engine/index.js";
import { sdk } from "./sdk.js";

export class StepProblems {
  readonly #engine: Engine;
  readonly #waiting = new Set<(problem: Problem) => void>();
  #last: Problem | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Runs one attempt. If it fails, and a problem was reported meanwhile, it fails for good with that problem's words. */
  async attempt(run: () => unknown): Promise<unknown> {
    const { problems, isExplored } = this.#engine;
    const before = problems.latest;
    try {
      return await run();
    } catch (error) {
      const problem = problems.latest;
      // An explorer moves the clock itself, and forgives a list that its own fault has used up.
      if (!problem || problem === before || isExplored) throw error;
      this.#last = problem;
      for (const reject of this.#waiting) reject(problem);
      throw Object.assign(new (sdk().FatalError)(problem.message), { stack: problem.stack });
    }
  }

  /** Waits for something that a run is to do, unless a step fails on a problem or has done so. */
  unlessFailed<T>(event: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      void event.then(resolve, reject).finally(() => this.#waiting.delete(reject));
      if (this.#last && this.#engine.problems.list().includes(this.#last)) reject(this.#last);
    });
  }
}

const all = new WeakMap<Engine, StepProblems>();

export function stepProblemsOf(engine: Engine): StepProblems {
  return all.get(engine) ?? all.set(engine, new StepProblems(engine)).get(engine)!;
}
