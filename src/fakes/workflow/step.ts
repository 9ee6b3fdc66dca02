import { AsyncLocalStorage } from "node:async_hooks";
import { types } from "node:util";
import {
  count,
  type Engine,
  failsAfter,
  type Fault,
  METHOD,
  Method,
  MOCK_PROTOCOL,
  Port,
  type PortTraits,
} from "../../engine/index.js";
import type { StepMetadata } from "../../ports/workflow.js";
import { byValue, UnmodelledError } from "./by-value.js";
import { retryWait } from "./delays.js";
import { Metadata } from "./metadata.js";
import { sdk } from "./sdk.js";
import { stepProblemsOf } from "./step-problems.js";

type Body = (this: unknown, ...args: unknown[]) => unknown;

interface Input {
  readonly args: unknown[];
  readonly thisVal: unknown;
}

interface Attempt {
  readonly run: Run;
  readonly metadata: StepMetadata;
  readonly thisVal: unknown;
}

/** One for all fakes, since each storage slows every promise on Node 20. An attempt names its own run. */
const attempts = new AsyncLocalStorage<Attempt>();

/** The runtime crashes on an error that it cannot save, even a fatal one. Its queue tries again after this long. */
const REDELIVERY = 5000;

export const INTERRUPTED: Fault = failsAfter(
  "interrupted",
  "the step did its work, and was interrupted before its result was saved",
  () => new Error("The step was interrupted before its result was saved"),
);

export const STEP_TRAITS: PortTraits = {
  // A run may end while a step that lost a race goes on.
  isBackground: true,
  keepsArguments: true,
  faults: () => [INTERRUPTED],
};

function messageOf(thrown: unknown): string {
  if (types.isNativeError(thrown)) return thrown.message;
  if (typeof thrown === "string") return thrown;
  try {
    return JSON.stringify(thrown);
  } catch {
    return String(thrown);
  }
}

/** A FatalError that points where `thrown` does. */
function fatalFrom(thrown: unknown, message: string): Error {
  const error = new (sdk().FatalError)(message);
  if (types.isNativeError(thrown) || thrown instanceof DOMException) error.stack = thrown.stack;
  return error;
}

/** What a step fails with if the runtime will not retry `thrown`, whatever retries are left. */
function asFatal(thrown: unknown): unknown {
  if (sdk().FatalError.is(thrown)) return thrown;
  if (sdk().major === 4) return undefined;
  const { name, message } = Object(thrown) as Partial<Error>;
  const isAbort = name === "AbortError" && typeof message === "string";
  return isAbort ? fatalFrom(thrown, `Aborted: ${message}`) : undefined;
}

/** `error` as the workflow function gets it. Undefined if it cannot cross. */
function saved(error: unknown): { readonly error: unknown } | undefined {
  // Version 4 keeps only the words.
  if (sdk().major === 4) return { error: fatalFrom(error, messageOf(error)) };
  try {
    return { error: byValue(error, "step error") };
  } catch {
    return undefined;
  }
}

function exhausted(name: string, maxRetries: number, cause: unknown): Error {
  const message = `Step "${name}" failed after ${count(maxRetries, "retry")}: ${messageOf(cause)}`;
  return Object.assign(fatalFrom(cause, message), { cause });
}

/** One workflow run: its metadata, and its steps, run as the runtime runs them. */
export class Run {
  readonly metadata: Metadata;
  readonly #engine: Engine;
  /** Each attempt is a call to this port. */
  readonly #port: Port;

  constructor(engine: Engine) {
    this.metadata = new Metadata(engine);
    this.#engine = engine;
    this.#port = new Port(engine, "step", STEP_TRAITS);
  }

  /** The metadata of the step of this run that the caller is in, if any. */
  get current(): StepMetadata | undefined {
    const attempt = attempts.getStore();
    return attempt?.run === this ? attempt.metadata : undefined;
  }

  /** Gives `body` back as a step. */
  step(name: string, body: Body, maxRetries: number): Body {
    const effect = (args: unknown[]): unknown => body.apply(attempts.getStore()!.thisVal, args);
    const method = new Method(this.#port, name, effect, "deferred");
    // Inside a step, another step is an ordinary function.
    const call = async (input: Input): Promise<unknown> =>
      this.current ? body.apply(input.thisVal, input.args) : this.#execute(method, input, step.maxRetries);
    const step = Object.assign(
      function (this: unknown, ...args: unknown[]): Promise<unknown> {
        return call({ args, thisVal: this === globalThis ? undefined : this });
      },
      { maxRetries, stepId: name, [METHOD]: method },
    );
    return Object.setPrototypeOf(step, MOCK_PROTOCOL) as Body;
  }

  /** What the light step cannot know is a problem, which no `catch` in the workflow function can hide. */
  #refuseUnmodelled(error: unknown): void {
    if (error == null && sdk().major === 4) error = new UnmodelledError(`a step that throws ${error}`);
    if (error instanceof UnmodelledError) throw this.#engine.problems.report("unsupported", error.message);
  }

  async #execute(method: Method, given: Input, maxRetries: number): Promise<unknown> {
    const { time } = this.#engine;
    const { name, label } = method;
    const first = this.metadata.newStep(name);
    // The runtime reads the arguments when the workflow function next waits, not at the call.
    await time.turns.next();
    let input: Input;
    try {
      input = byValue(given, "step arguments");
    } catch (error) {
      this.#refuseUnmodelled(error);
      throw byValue(error, "step error");
    }
    for (let attempt = 1; attempt <= maxRetries + 1; attempt++) {
      const { args, thisVal = null } = byValue(input, "step arguments");
      const metadata = { ...structuredClone(first), attempt };
      try {
        const result = await stepProblemsOf(this.#engine).attempt(() =>
          attempts.run({ run: this, metadata, thisVal }, () => method.invoke(args)),
        );
        return byValue(result, "step return value");
      } catch (thrown) {
        this.#refuseUnmodelled(thrown);
        const last =
          asFatal(thrown) ?? (attempt > maxRetries ? exhausted(name, maxRetries, thrown) : undefined);
        const failure = saved(last ?? thrown);
        if (failure && last) throw failure.error;
        await time.sleep(`retry of ${label}`, failure ? retryWait(thrown, time) : REDELIVERY);
      }
    }
    throw new (sdk().FatalError)(`Step "${name}" exceeded max retries (${count(maxRetries, "retry")})`);
  }
}
