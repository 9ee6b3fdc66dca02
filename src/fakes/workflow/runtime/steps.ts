/** Makes each attempt of a compiled step a call in the journal of the test that runs it. */
import { type Engine, type Fault, METHOD, Method, MOCK_PROTOCOL, Port } from "../../../engine/index.js";
import { realStep, type StepContext } from "../sdk.js";
import { INTERRUPTED, STEP_TRAITS } from "../step.js";
import { stepProblemsOf } from "../step-problems.js";
import { registeredSteps, type Step } from "./internals.js";
import { pollSoon } from "./timers.js";
import { nameIn } from "./records.js";
import { asUser, currentEngine, runtimeScope } from "./scope.js";

/** The steps by which the SDK reads a response, starts a child or asks about a run. They are not the user's. */
const SDKS_OWN = /(?:^|\/\/)__builtin_|^step\/\/(?:workflow|@workflow\/core)[@/].*\/\/(?:start$|Run[#.])/;

/** Each attempt that has begun: its step's `this`, and how to deliver its message again. */
const attempts = new WeakMap<
  StepContext,
  { readonly self: unknown; readonly repeat: (() => Promise<void>) | undefined }
>();

const DELIVERED_TWICE: Fault = {
  name: "delivered-twice",
  description: "the queue delivered its message again while the step was running",
  async strike(proceed) {
    const [result] = await Promise.all([proceed(), attempts.get(realStep()!)!.repeat?.()]);
    return result;
  },
};

const journaled = new WeakMap<Engine, { readonly port: Port; readonly methods: Map<string, Method> }>();
const lookUp = (id: string): Step | undefined =>
  Map.prototype.get.call(registeredSteps, id) as Step | undefined;

function methodOf(engine: Engine, id: string): Method {
  if (!journaled.has(engine)) {
    const port = new Port(engine, "step", {
      ...STEP_TRAITS,
      faults: () => [INTERRUPTED, DELIVERED_TWICE],
      // An explorer's delay stands for a slow queue, which no signal fails. The step's own code sees the abort.
      ...(engine.isExplored && { signal: () => undefined }),
    });
    journaled.set(engine, { port, methods: new Map() });
  }
  const { port, methods } = journaled.get(engine)!;
  const effect = (args: unknown[]): unknown => lookUp(id)!.apply(attempts.get(realStep()!)!.self, args);
  if (!methods.has(id)) methods.set(id, new Method(port, nameIn(id), effect, "deferred"));
  return methods.get(id)!;
}

/** What the runtime is given in place of a step. */
function standIn(id: string, step: Step): Step {
  function attempt(this: unknown, ...args: unknown[]): unknown {
    const context = realStep();
    // A step that was passed to another is an ordinary function there.
    if (!context || attempts.has(context)) return step.apply(this, args);
    attempts.set(context, { self: this, repeat: runtimeScope()?.repeat });
    const engine = currentEngine()!;
    const result = SDKS_OWN.test(id)
      ? step.apply(this, args)
      : stepProblemsOf(engine).attempt(() => asUser(() => methodOf(engine, id).invoke(args)));
    return Promise.resolve(result).finally(() => pollSoon(engine));
  }
  return Object.assign(attempt, { maxRetries: step.maxRetries, stepId: id });
}

/** Lets `journal.on` and the call matchers take the function that the user's file exports. */
function brand(id: string, step: Step): void {
  const get = (): Method | undefined => {
    const engine = currentEngine();
    return engine && methodOf(engine, id);
  };
  Object.defineProperty(Object.setPrototypeOf(step, MOCK_PROTOCOL), METHOD, { get, configurable: true });
}

export function journalSteps(): void {
  registeredSteps.set = (id, step) => {
    brand(id, step);
    return Map.prototype.set.call(registeredSteps, id, step) as typeof registeredSteps;
  };
  registeredSteps.get = (id) => {
    const step = lookUp(id);
    return step && currentEngine() ? standIn(id, step) : step;
  };
}
