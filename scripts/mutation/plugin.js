// A Stryker test runner that keeps one Vitest worker for many mutants. Stryker's own Vitest runner starts
// a worker for each mutant, which costs far more than the tests do. The work is done in worker.js.
import { createHash } from "node:crypto";
import { BroadcastChannel } from "node:worker_threads";
import { createVitest } from "vitest/node";

class WarmVitest {
  #channel = new BroadcastChannel("mutation");
  #vitest;
  #specifications;
  /** Settles when the present worker has ended. */
  #worker;

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    this.#vitest = await createVitest("test", { config: "scripts/mutation/vitest.config.js", watch: false });
    this.#specifications = await this.#vitest.globTestSpecifications();
    this.#vitest.provide("files", this.#specifications.map(({ moduleId }) => moduleId).sort());
    await this.#startWorker();
  }

  dryRun() {
    return this.#ask({ method: "dryRun" });
  }

  mutantRun(options) {
    return this.#ask({ method: "mutantRun", options });
  }

  #startWorker() {
    this.#worker = this.#vitest.runTestSpecifications(this.#specifications.slice(0, 1));
    return this.#reply();
  }

  /** Stryker answers a rejection by starting this process anew and asking again. */
  #reply() {
    return new Promise((resolve, reject) => {
      this.#channel.onmessage = ({ data }) => (data.error ? reject(data.error) : resolve(data));
      this.#worker.then(({ unhandledErrors: [cause] }) => reject(new Error("The worker ended.", { cause })));
    });
  }

  async #ask(request) {
    this.#channel.postMessage(request);
    const { result, isLast } = await this.#reply();
    if (isLast) await this.#worker.then(() => this.#startWorker());
    return result;
  }
}

/** Stryker cannot sample, so this edits its plan: all mutants but those drawn are ignored. */
class Sample {
  onMutationTestingPlanReady({ mutantPlans }) {
    const { size, seed } = JSON.parse(process.env.MUTATION_SAMPLE);
    const lotOf = ({ mutant }) => createHash("sha256").update(`${seed} ${mutant.id}`).digest().readUInt32BE();
    const drawn = mutantPlans.map((plan) => ({ plan, lot: lotOf(plan) })).sort((a, b) => a.lot - b.lot);
    for (const { plan } of drawn.slice(size)) {
      plan.plan = "EarlyResult";
      plan.mutant = { ...plan.mutant, status: "Ignored", statusReason: "Not in the sample" };
    }
  }
}

export const strykerPlugins = [
  { kind: "TestRunner", name: "warm-vitest", injectableClass: WarmVitest },
  { kind: "Reporter", name: "sample", injectableClass: Sample },
];
