/**
 * Carries a scope into each test, tells when its body ends, and tells Vitest's own work from the test's.
 *
 * Vitest has no hook for these that works without configuration on every supported version, so two documented
 * methods of its runner are extended, and two private parts are wrapped. This is the only file that does so.
 */
import * as vitest from "vitest";
import { type Engine, engineOf, type Fn, housekeeping, waitForRealWork } from "../engine/index.js";
import { createFakePorts } from "../fakes/index.js";
import type { Scope, ScopeHost } from "../scope/index.js";
import { enterScope } from "../scope/storage.js";

type Task = Pick<vitest.RunnerTestCase, "id" | "name" | "result">;

/** One attempt of one test. It is made before any fixture runs, so Stillport's fixture fills it in. */
export class TestScope implements Scope {
  readonly parent = undefined;
  readonly test: { readonly id: string; readonly name: string };
  #host: (() => ScopeHost) | undefined;
  #isReal = false;
  #onBodyEnd: (() => void) | undefined;

  constructor({ id, name, result }: Task) {
    this.test = { id: `${id}:${result?.repeatCount ?? 0}:${result?.retryCount ?? 0}`, name };
  }

  get host(): ScopeHost | undefined {
    return this.#host?.();
  }

  get isReal(): boolean {
    return this.#isReal;
  }

  /** Leads it to `host`. `onBodyEnd` is called when the body has passed, before any `afterEach` or teardown. */
  open(host: ScopeHost, isReal: boolean, onBodyEnd: () => void): void {
    this.#host = (): ScopeHost => host;
    this.#isReal = isReal;
    this.#onBodyEnd = onBodyEnd;
  }

  endBody(): void {
    this.#onBodyEnd?.();
  }

  /** Vitest keeps promises that carry the scope, so it lets go of its fakes. Work that outlives them gets stopped ones. */
  close(): void {
    const host = new WeakRef(this.host!);
    this.#host = (): ScopeHost => host.deref() ?? stoppedFakes();
    this.#onBodyEnd = undefined;
  }
}

let stopped: Engine | undefined;

function stoppedFakes(): ScopeHost {
  stopped ??= engineOf(createFakePorts().journal)!;
  stopped.halt();
  return stopped;
}

interface Runner {
  onBeforeTryTask?(task: Task, ...rest: unknown[]): unknown;
  onAfterTryTask?(task: Task, ...rest: unknown[]): unknown;
}

/** Copies of the package that share a runner share its scopes. */
const SCOPES = Symbol.for("stillport.testScopes");

async function runnerClass(): Promise<{ prototype: Runner & { [SCOPES]?: WeakMap<object, TestScope> } }> {
  // Before 4.1 it has an entry point of its own, which 5 lacks, so no bundler may look for it.
  const older = "vitest/runners";
  const runner =
    Reflect.get(vitest, "TestRunner") ??
    (await import(/* @vite-ignore */ older).catch(() => ({}))).VitestTestRunner;
  if (!runner?.prototype.onBeforeTryTask) throw unsupported("its test runner");
  return runner;
}

const { prototype } = await runnerClass();
const scopes = prototype[SCOPES] ?? extendRunner();

function extendRunner(): WeakMap<object, TestScope> {
  const { onBeforeTryTask, onAfterTryTask } = prototype;
  prototype.onBeforeTryTask = function (task, ...rest) {
    enterScope(scopeOf(task));
    watchImports(this);
    return onBeforeTryTask?.call(this, task, ...rest);
  };
  prototype.onAfterTryTask = function (task, ...rest) {
    scopes.get(task)?.endBody();
    return onAfterTryTask?.call(this, task, ...rest);
  };
  markOwnTimers();
  // On Node 20, promises carry a context only once one has been entered. Entering the first inside a test would leak it.
  enterScope(undefined);
  return (prototype[SCOPES] = new WeakMap());
}

function unsupported(part: string): Error {
  return new Error(
    `Stillport cannot find ${part} in this version of Vitest. It supports Vitest 3.2, 4 and 5.`,
  );
}

function wrap(owner: object, name: string, around: (call: () => unknown) => unknown): void {
  const original = Reflect.get(owner, name) as Fn;
  Reflect.set(owner, name, function wrapped(this: unknown, ...args: unknown[]): unknown {
    return around(() => original.apply(this, args));
  });
}

/** Timeouts, `vi.waitFor` and `expect.poll` all use the timers that Vitest keeps aside. No clock waits for those. */
function markOwnTimers(): void {
  const key = Object.getOwnPropertySymbols(globalThis).find(
    ({ description }) => description === "vitest:SAFE_TIMERS",
  );
  if (!key) throw unsupported("its own timers");
  for (const name of ["setTimeout", "setInterval"])
    wrap(Reflect.get(globalThis, key) as object, name, housekeeping);
}

const watchedLoaders = new WeakSet<object>();

/** A first `import()` asks Vitest's main process for the module, which nothing else shows. */
function watchImports(runner: object): void {
  const loader = (Reflect.get(runner, "moduleRunner") ?? Reflect.get(runner, "__vitest_executor")) as
    | object
    | undefined;
  if (!loader) throw unsupported("its module loader");
  if (watchedLoaders.has(loader)) return;
  watchedLoaders.add(loader);
  // Vitest's native loader has none of these, and Node's own `import()` can be seen.
  for (const name of ["cachedModule", "cachedRequest", "resolveUrl"].filter((method) => method in loader)) {
    wrap(loader, name, (call) => {
      const loading = call();
      waitForRealWork("import()", Promise.resolve(loading));
      return loading;
    });
  }
}

/** The scope of a task's current attempt. Under `aroundEach`, fixtures ask for it before the runner does. */
export function scopeOf(task: Task): TestScope {
  return scopes.get(task) ?? scopes.set(task, new TestScope(task)).get(task)!;
}

/** Ends a task's attempt, so that a retry gets a scope of its own. */
export function forgetScope(task: Task): void {
  scopes.delete(task);
}

/**
 * Vitest's `test` with these fixtures. Before 4.1, a fixture never sees a later override of one that it
 * needs, such as `portOptions`, so there each `extend` starts afresh with all of them.
 */
export function testWith(fixtures: object): unknown {
  const test = vitest.test.extend(fixtures);
  if ("TestRunner" in vitest) return test;
  return Object.assign(test, { extend: (more: object) => testWith({ ...fixtures, ...more }) });
}
