/** All that the runtime uses of the SDK beyond its documented entry points. Each is checked as it is loaded. */
import * as runtime from "workflow/runtime";
import { sdk } from "../sdk.js";

type Fields = Record<string, unknown>;
type ErrorClass = new (...args: unknown[]) => Error;
export type Step = ((...args: unknown[]) => unknown) & { maxRetries?: number; stepId?: string };
export type Handler = (request: Request) => Promise<Response>;

const { version, major, require } = sdk();

function need<T>(name: string, get: () => unknown): T {
  let cause: unknown;
  try {
    const found = get();
    if (found !== undefined) return found as T;
  } catch (error) {
    cause = error;
  }
  throw new Error(
    `Stillport cannot run workflows on workflow ${version}, which has no ${name}. Install the latest workflow@${major}.`,
    { cause },
  );
}

const exported = <T>(from: string, name: string): T => need(name, () => (require(from) as Fields)[name]);
const shared = <T>(key: string): T => need(key, () => Reflect.get(globalThis, Symbol.for(key)));

const ERRORS = [
  "EntityConflictError",
  "HookNotFoundError",
  "RunExpiredError",
  "TooEarlyError",
  "WorkflowRunNotFoundError",
  "WorkflowWorldError",
] as const;

/** The errors by which a World answers the runtime. */
export const errors = Object.fromEntries(
  ERRORS.map((name) => [name, exported<ErrorClass>("@workflow/errors", name)]),
) as Record<(typeof ERRORS)[number], ErrorClass>;

export const specVersion: number = exported("@workflow/world", "SPEC_VERSION_CURRENT");

/** The step functions of the process, by id. Compiled files add to it. */
export const registeredSteps: Map<string, Step> = shared("@workflow/core//registeredSteps");

/** On 4, steps have a queue and a handler of their own. */
export const stepEntrypoint: Handler | undefined =
  major === 4 ? need("stepEntrypoint", () => Reflect.get(runtime, "stepEntrypoint")) : undefined;

/** Checks changes to a run's attributes, and gives the result. Only 5 has attributes. */
export function changeAttributes(attributes: object, changes: unknown, allowReserved: unknown): object {
  const call = (name: string, ...args: unknown[]): unknown =>
    exported<Step>("@workflow/world", name)(...args);
  const context = { existingKeys: Object.keys(attributes), allowReservedAttributes: allowReserved === true };
  call("validateAttributeChanges", changes, context);
  return call("applyAttributeChanges", attributes, changes) as object;
}

/** On 5, the steps that are running are kept for the whole process. This leads the runtime to other maps. */
export function keepRunningStepsIn(current: () => Map<string, unknown>): void {
  if (major === 5)
    Object.defineProperty(shared("@workflow/core//stepSingleFlight/v1"), "inFlight", { get: current });
}

/** Does now the real work that the first run would do, and whose promises later tests would share. */
export async function warmUp(): Promise<void> {
  exported<Step>("./runtime/get-port-lazy.js", "setPortResolverForTesting")(async () => 3000);
  await exported<Step>("./telemetry.js", "getSpanKind")("CONSUMER");
}
