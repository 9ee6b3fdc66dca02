/** Leads the platform's timers to the fake clock. `setImmediate`, `nextTick` and microtasks take no time, and stay real. */
import { CallbackTimer } from "../fakes/clock/callback-timer.js";
import { AbortError, timeoutError } from "../fakes/node-errors.js";
import type { Timer } from "../ports/clock.js";
import { currentScope } from "../scope/index.js";
import { timerPromises, timers } from "./builtins.js";
import { noteCleared, noteTimer } from "./leftovers.js";
import { type Arguments, type BridgeScope, type Host, intercept, type Original, route } from "./route.js";
import { Yield } from "./yield.js";

const LONGEST_DELAY = 2 ** 31 - 1;

interface WaitOptions {
  readonly signal?: AbortSignal | undefined;
}

/** Code whose test has stopped, or whose process an explorer has crashed, gets a timer that never fires. */
const neverFires = (host: Host, callback: unknown): Timer =>
  new CallbackTimer(host, "setTimeout", callback, 0).close();

function startTimer(
  host: Host,
  method: "setTimeout" | "setInterval",
  [callback, delay, ...args]: Arguments,
): Timer {
  if (host.refusesCaller()) return neverFires(host, callback);
  const repeats = method === "setInterval";
  const ms = Math.max(Number(delay) || 0, Number(repeats));
  const own = (currentScope() as BridgeScope).startTimer;
  if (own) return own(() => callback(...args), ms, repeats);
  if (ms >= 1) noteTimer(host, `clock.${method}`, ms);
  if (!(Number(delay) >= 1)) return new Yield(host, callback, args, repeats).refresh();
  return host.ports.clock[method](callback, ms, ...args);
}

const startTimeout = (host: Host, args: Arguments): Timer => startTimer(host, "setTimeout", args);
const startInterval = (host: Host, args: Arguments): Timer => startTimer(host, "setInterval", args);

/** The handle says whose timer it is. The caller may be another test, or none. */
function clear(original: Original, self: unknown, args: Arguments): void {
  const timer = CallbackTimer.find(args[0]);
  if (!timer) return void Reflect.apply(original, self, args);
  noteCleared(timer.close().engine as Host);
}

/** Whether Node would wait, given these. If not, the original is called, and fails in its own words. */
function canWait(delay: unknown, options: unknown = {}): boolean {
  if (typeof options !== "object" || options === null || Array.isArray(options)) return false;
  const { signal, ref = true } = options as WaitOptions & { ref?: unknown };
  const isLive = signal === undefined || Object(signal).aborted === false;
  return (delay === undefined || typeof delay === "number") && isLive && typeof ref === "boolean";
}

async function sleep(host: Host, delay: number | undefined, { signal }: WaitOptions = {}): Promise<void> {
  if (delay! >= 1 && !host.refusesCaller()) {
    const ms = delay! > LONGEST_DELAY ? 1 : delay!;
    noteTimer(host, "clock.sleep", ms);
    return signal ? host.ports.clock.sleep(ms, { signal }) : host.ports.clock.sleep(ms);
  }
  await new Promise((resolve) => startTimeout(host, [resolve, 0]));
  if (signal?.aborted) throw new AbortError(signal);
}

/** Ticks that come while the loop's body is busy are kept for it, as in Node. */
async function* ticks(host: Host, [delay, value, options]: Arguments): AsyncGenerator<unknown> {
  const { signal }: WaitOptions = options ?? {};
  let owed = 0;
  let wake: (() => void) | undefined;
  const timer = startInterval(host, [() => (owed++, wake?.()), delay]);
  const stop = (): void => (timer.close(), wake?.());
  signal?.addEventListener("abort", stop, { once: true });
  try {
    while (!signal?.aborted) {
      if (owed === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (; owed > 0; owed--) yield value;
    }
    throw new AbortError(signal);
  } finally {
    timer.close();
    signal?.removeEventListener("abort", stop);
  }
}

function timeoutSignal(host: Host, [ms]: Arguments, original: Original, self: unknown): unknown {
  if (!Number.isInteger(ms) || ms < 0 || ms >= 2 ** 32) return original.call(self, ms);
  if (ms > 0 && !host.refusesCaller()) return host.ports.clock.timeout(ms > LONGEST_DELAY ? 1 : ms);
  const controller = new AbortController();
  startTimeout(host, [() => controller.abort(timeoutError()), 0]);
  return controller.signal;
}

export function routeTimers(): void {
  // First, because its module takes `node:timers`' functions when it loads.
  route(AbortSignal, "timeout", timeoutSignal);
  for (const [key, start] of [
    ["Timeout", startTimeout],
    ["Interval", startInterval],
  ] as const) {
    route(timers, `set${key}`, start);
    intercept(timers, `clear${key}`, clear);
    for (const name of [`set${key}`, `clear${key}`] as const) Reflect.set(globalThis, name, timers[name]);
  }
  route(timerPromises, "setTimeout", (host, [delay, value, options], original) =>
    canWait(delay, options) ? sleep(host, delay, options).then(() => value) : original(delay, value, options),
  );
  route(timerPromises, "setInterval", (host, args, original) =>
    canWait(args[0], args[2]) ? ticks(host, args) : original(...args),
  );
  route(Object.getPrototypeOf(timerPromises.scheduler) as object, "wait", (_host, [delay, options]) =>
    timerPromises.setTimeout(delay, undefined, options),
  );
}
