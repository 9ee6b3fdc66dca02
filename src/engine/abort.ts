import type { Entry } from "./call.js";
import { isObject } from "./snapshot.js";
import type { SleepOptions } from "./time.js";

function signalIn(value: unknown): AbortSignal | undefined {
  const signal = isObject(value) && "signal" in value ? value.signal : value;
  return signal instanceof AbortSignal ? signal : undefined;
}

/** How a call's own signal ends a wait at a gate. */
export function abortOptions(call: Entry): SleepOptions {
  const { traits } = call.owner.port;
  return {
    signal: traits.signal ? traits.signal(call) : call.args.map(signalIn).findLast(Boolean),
    abortError: (signal) => (traits.abortError ? traits.abortError(signal, call) : signal.reason),
  };
}

/** Waits for `event`, or fails as the call would if its signal aborts first. */
export function unlessAborted<T>(call: Entry, event: Promise<T>): Promise<T> {
  const { signal, abortError } = abortOptions(call);
  if (!signal) return event;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(abortError!(signal));
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort, { once: true });
    void event.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
