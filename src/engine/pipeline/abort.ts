import { currentScope } from "../../scope/index.js";
import type { Entry } from "./call.js";
import { isObject } from "../values/objects.js";

function signalIn(value: unknown): AbortSignal | undefined {
  const signal = isObject(value) && "signal" in value ? value.signal : value;
  return signal instanceof AbortSignal ? signal : undefined;
}

/** The signal that would abort a call. */
export function signalOf(call: Entry): AbortSignal | undefined {
  const { traits } = call.owner.port;
  return traits.signal ? traits.signal(call) : call.args.map(signalIn).findLast(Boolean);
}

/**
 * Waits for `event`, or fails as the call would if its signal aborts or its own time limit passes first.
 * If the call was made from inside real work, that work lets time move meanwhile.
 */
export function unlessAborted<T>(call: Entry, event: Promise<T>): Promise<T> {
  const scope = currentScope();
  return call.owner.port.engine.time.holds.leaveReal(() =>
    (currentScope() === scope ? raceWithLimits : unlessAborted)(call, event),
  );
}

async function raceWithLimits<T>(call: Entry, event: Promise<T>): Promise<T> {
  const { traits, engine } = call.owner.port;
  const signal = signalOf(call);
  const deadline = traits.deadline?.(call);
  if (!signal && !deadline) return event;

  let fail!: (error: unknown) => void;
  const failure = new Promise<never>((_resolve, reject) => (fail = reject));
  const onAbort = (): void => fail(traits.abortError ? traits.abortError(signal!, call) : signal!.reason);
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  const { time } = engine;
  const timer =
    deadline &&
    time.schedule(`${call.owner.label}'s timeout`, Math.max(call.start + deadline.ms - time.elapsed, 0), () =>
      fail(deadline.error()),
    );
  try {
    return await Promise.race([failure, event]);
  } finally {
    signal?.removeEventListener("abort", onAbort);
    if (timer) time.timers.remove(timer);
  }
}
