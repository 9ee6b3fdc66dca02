// Runs inside Vitest's worker, and answers plugin.js by running test files again and again.
import { dirname, relative } from "node:path";
import timers from "node:timers/promises";
import { BroadcastChannel } from "node:worker_threads";
import { startTests } from "@vitest/runner";
import { inject, TestRunner } from "vitest";
import { confine } from "./confine.js";
import { currentPart, SLOW_TESTS } from "./parts.js";

// Taken now, before a test can lead it to a virtual clock.
const { setImmediate } = timers;

const TEST_LIMIT_MS = 2000;
const SLOW_TEST_LIMIT_MS = 10_000;
/** Each reload leaves the old modules' hooks and listeners behind. */
const RELOADS_PER_WORKER = 40;
const QUICK_TESTS = new RegExp(`^(?!.*(?:${SLOW_TESTS.source}))`);
const NO_TESTS = /(?!)/;

/** Instrumented code reads the active mutant here, and writes what it covers. */
const stryker = (globalThis.__stryker__ ??= {});

/** Milliseconds spent working or waiting. Time lost to other processes is in neither. */
function spent() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000 + performance.eventLoopUtilization().idle;
}

/** Lets what a mutant has left behind come to rest, and says whether it is a loop that never will. */
async function isSpinning() {
  for (let turn = 0; turn < 200; turn++) {
    await setImmediate();
    if (!process.getActiveResourcesInfo().includes("Immediate")) return false;
  }
  return true;
}

const isSlow = (test) => SLOW_TESTS.test(test.fullTestName);

/** Stryker's id for a test holds all that a new worker needs in order to run it. */
const keyOf = (test) => JSON.stringify({ file: test.file.filepath, id: test.id, isSlow: isSlow(test) });

/** One run of some tests, which ends at the first failure. */
class Run {
  finished = [];
  failure;

  fail(message, test) {
    this.failure ??= { message, key: test && keyOf(test) };
  }
}

export default class MutationRunner extends TestRunner {
  #run = new Run();
  #isLoaded = false;
  #reloads = 0;
  #endIfOverdue;
  /** The tests of this run that asked for something real. Their results count neither way. */
  #refused = new Set();

  /** Answers requests in place of the run that Vitest asked for, until this worker is no longer fit to. */
  async onBeforeCollect() {
    // These would come back here, or report each run to Vitest.
    this.onBeforeCollect = this.onCollectStart = this.onCollected = this.onTaskUpdate = undefined;
    for (const event of ["unhandledRejection", "uncaughtException"])
      process.removeAllListeners(event).on(event, (error) => this.#run.fail(`Unhandled: ${error?.message}`));
    confine(() => this.#refused.add(stryker.currentTestId));
    // Started outside any test, so that no test's clock waits for it.
    setInterval(() => this.#endIfOverdue?.(), 100).unref();
    const channel = new BroadcastChannel("mutation");
    channel.postMessage({});
    for (let isLast = false; !isLast;) {
      const { data } = await new Promise((resolve) => (channel.onmessage = resolve));
      try {
        const result = await this[data.method](data.options);
        isLast = currentPart().needsNewWorker || this.#reloads >= RELOADS_PER_WORKER || (await isSpinning());
        channel.postMessage({ result, isLast });
      } catch (error) {
        channel.postMessage({ error });
      }
    }
    throw new Error("This worker has retired.");
  }

  async onBeforeRunTask(test) {
    if (this.#run.failure) test.mode = "skip";
    await super.onBeforeRunTask(test);
    if (test.mode === "run") stryker.currentTestId = keyOf(test);
  }

  async runTask(test) {
    const deadline = spent() + (isSlow(test) || !stryker.activeMutant ? SLOW_TEST_LIMIT_MS : TEST_LIMIT_MS);
    const overdue = new Promise((_, reject) => {
      this.#endIfOverdue = () => spent() > deadline && reject(new Error("Mutant timed out"));
    });
    await Promise.race([TestRunner.getTestFn(test)(), overdue]);
  }

  onAfterRunTask(test) {
    super.onAfterRunTask(test);
    stryker.currentTestId = undefined;
    if (this.#refused.has(keyOf(test))) {
      test.result.state = "skip";
      delete stryker.mutantCoverage?.perTest[keyOf(test)];
      return;
    }
    this.#run.finished.push(test);
    if (test.result.state === "fail") this.#run.fail(test.result.errors[0].message, test);
  }

  async dryRun() {
    const { failure, finished } = await this.#test(this.#everything());
    if (failure) return { status: "error", errorMessage: `${failure.key}: ${failure.message}` };
    const tests = finished.map((test) => ({
      id: keyOf(test),
      name: test.fullTestName,
      fileName: test.file.filepath,
      startPosition: test.location && { line: test.location.line - 1, column: test.location.column },
      timeSpentMs: test.result.duration,
      status: 0,
    }));
    return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
  }

  async mutantRun({ activeMutant, hitLimit, mutantActivation, sandboxFileName, testFilter }) {
    this.config.includeTaskLocation = false;
    const { needsNewWorker } = currentPart();
    if (!this.#isLoaded && !needsNewWorker) await this.#test(this.#everything(NO_TESTS));
    this.#isLoaded = true;
    const files = testFilter ? filesOf(testFilter) : this.#everything(QUICK_TESTS);
    const isNear = ({ filepath }) => dirname(filepath) === dirname(sandboxFileName);
    const isOwn = ({ filepath }) => filepath === sandboxFileName.replace(/ts$/, "test.ts");
    files.sort((a, b) => isOwn(b) - isOwn(a) || isNear(b) - isNear(a));
    const mutated = () => this.#test(files, activeMutant.id, hitLimit);

    let run = mutantActivation === "static" && !needsNewWorker ? undefined : await mutated();
    // Modules keep state, such as a cache. It may hide this mutant, or hold the damage of an earlier one.
    const isSound = needsNewWorker || (run && (run.failure ? await this.#passes(run.failure) : run.hits > 0));
    if (!isSound) {
      this.#reloads++;
      this.#unload(sandboxFileName);
      run = await mutated();
      this.#unload(sandboxFileName);
      if (run.failure?.key && !(await isSpinning()) && !(await this.#passes(run.failure)))
        throw new Error(
          `This test now fails without a mutant: ${this.#run.failure.message} ${run.failure.key}`,
        );
    }

    const { failure, finished, hits } = run;
    if (!failure) return { status: "survived", nrOfTests: finished.length };
    if (hits > hitLimit) return { status: "timeout", reason: "Hit limit reached" };
    if (failure.message === "Mutant timed out") return { status: "timeout", reason: failure.key };
    const killedBy = failure.key ? [failure.key] : [];
    return { status: "killed", killedBy, failureMessage: failure.message, nrOfTests: finished.length };
  }

  #everything(testNamePattern) {
    return inject("files").map((filepath) => ({ filepath, testNamePattern }));
  }

  /** Whether the test that failed passes without the mutant. */
  async #passes({ key }) {
    return key !== undefined && !(await this.#test(filesOf([key]))).failure;
  }

  async #test(files, activeMutant, hitLimit) {
    const run = (this.#run = new Run());
    this.#refused.clear();
    Object.assign(stryker, { activeMutant, hitLimit, hitCount: activeMutant && 0 });
    for (const file of files) {
      this.#unload(file.filepath);
      this.workerState.filepath = file.filepath;
      const [{ result }] = await startTests([file], this);
      await setImmediate();
      if (result?.state === "fail")
        run.fail(result.errors?.[0].message ?? `${relative(".", file.filepath)} failed`);
      if (run.failure) break;
    }
    run.hits = stryker.hitCount;
    Object.assign(stryker, { activeMutant: undefined, hitCount: undefined });
    return run;
  }

  /** Makes a module, and all that import it, run again when next imported. */
  #unload(path) {
    const modules = this.workerState.evaluatedModules;
    const ids = new Set([path]);
    for (const id of ids) {
      const module = modules.getModuleById(id);
      if (!module) continue;
      for (const importer of module.importers) ids.add(importer);
      Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
    }
  }
}

function filesOf(keys) {
  const all = keys.map((key) => JSON.parse(key));
  const quick = all.filter((test) => !test.isSlow);
  const files = new Map();
  for (const { file, id } of quick.length > 0 ? quick : all)
    files.set(file, [...(files.get(file) ?? []), id]);
  return [...files].map(([filepath, testIds]) => ({ filepath, testIds }));
}
