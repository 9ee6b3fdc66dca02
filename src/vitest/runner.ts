/**
 * Carries a scope into each test, and tells when its body ends.
 *
 * Vitest has no hook for either that works without configuration on every supported version, so two
 * documented methods of its runner are extended. This is the only file that does so.
 */
import * as vitest from "vitest";
import { type Engine, engineOf } from "../engine/index.js";
import { createFakePorts } from "../fakes/index.js";
import type { Scope, ScopeHost } from "../scope/index.js";
import { enterScope } from "../scope/storage.js";

/** One attempt of one test. It is made before any fixture runs, so Stillport's fixture fills it in. */
export class TestScope implements Scope {
  readonly parent = undefined;
  #host: (() => ScopeHost) | undefined;
  #isReal = false;
  #onBodyEnd: (() => void) | undefined;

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
  onBeforeTryTask?(task: object, ...rest: unknown[]): unknown;
  onAfterTryTask?(task: object, ...rest: unknown[]): unknown;
}

/** Copies of the package that share a runner share its scopes. */
const SCOPES = Symbol.for("stillport.testScopes");

async function runnerClass(): Promise<{ prototype: Runner & { [SCOPES]?: WeakMap<object, TestScope> } }> {
  // Before 4.1 it has an entry point of its own, which 5 lacks, so no bundler may look for it.
  const older = "vitest/runners";
  return Reflect.get(vitest, "TestRunner") ?? (await import(/* @vite-ignore */ older)).VitestTestRunner;
}

const { prototype } = await runnerClass();
const scopes = prototype[SCOPES] ?? extendRunner();

function extendRunner(): WeakMap<object, TestScope> {
  const { onBeforeTryTask, onAfterTryTask } = prototype;
  prototype.onBeforeTryTask = function (task, ...rest) {
    enterScope(scopeOf(task));
    return onBeforeTryTask?.call(this, task, ...rest);
  };
  prototype.onAfterTryTask = function (task, ...rest) {
    scopes.get(task)?.endBody();
    return onAfterTryTask?.call(this, task, ...rest);
  };
  // On Node 20, promises carry a context only once one has been entered. Entering the first inside a test would leak it.
  enterScope(undefined);
  return (prototype[SCOPES] = new WeakMap());
}

/** The scope of a task's current attempt. Under `aroundEach`, fixtures ask for it before the runner does. */
export function scopeOf(task: object): TestScope {
  return scopes.get(task) ?? scopes.set(task, new TestScope()).get(task)!;
}

/** Ends a task's attempt, so that a retry gets a scope of its own. */
export function forgetScope(task: object): void {
  scopes.delete(task);
}
