/**
 * Puts the SDK's own wait between attempts on the clock. The SDK decides whether to retry and how long
 * to wait; only its timer is replaced.
 *
 * It has no option for that, but every version reads a failure's `isRetryable`, then its headers, and
 * then calls `setTimeout`. So from that read to that call, `setTimeout` and `Date.now` are the clock's.
 * If a version does otherwise, its timer stays real, and the clock's rule for real timers reports it.
 */
/* oxlint-disable stillport/no-ambient-access, no-restricted-properties -- This file borrows the platform's timer and date. */
import type { VirtualTime } from "../../engine/index.js";
import { currentScope } from "../../scope/index.js";
import type { Streamed, StreamPart } from "./sdk.js";

const waited = new WeakSet<VirtualTime>();
const watched = new WeakSet<object>();
let release: (() => void) | undefined;

/** Whether a retry has waited on this clock. No call in the journal shows it. */
export const hasWaitedToRetry = (time: VirtualTime): boolean => waited.has(time);

/** Takes the next timer that the caller's scope starts, unless `later` calls back first. */
function takeTimer(
  time: VirtualTime,
  signal: AbortSignal | undefined,
  later: (callback: () => void) => void,
): void {
  release?.();
  const scope = currentScope();
  const { setTimeout: usualTimer } = globalThis;
  const { now: usualNow } = Date;
  function restore(): void {
    if (release !== restore) return;
    release = undefined;
    globalThis.setTimeout = usualTimer;
    Date.now = usualNow;
  }
  release = restore;
  later(restore);
  Date.now = () => (currentScope() === scope ? time.now : usualNow());
  globalThis.setTimeout = ((fire: () => void, ms: number, ...rest: []) => {
    if (currentScope() !== scope) return usualTimer(fire, ms, ...rest);
    restore();
    if (ms >= 1) waited.add(time);
    const due = ms >= 1 ? time.sleep("ai's retry", Math.trunc(ms), { signal }) : time.turns.next();
    // The SDK hears of an abort itself.
    return void due.then(fire, () => {});
  }) as typeof setTimeout;
}

/** Calls `onRead` whenever a field is read, and gives the function that makes it plain data again. */
function watchField(target: object, name: string, onRead: () => void): () => void {
  let value: unknown = Reflect.get(target, name);
  const get = (): unknown => (onRead(), value);
  Reflect.defineProperty(target, name, {
    get,
    set(other) {
      value = other;
    },
  });
  return () => void Reflect.defineProperty(target, name, { value, writable: true });
}

/** Throws a model's failure on, so that any wait before its retry is on the clock. */
export function rethrowWatched(error: unknown, time: VirtualTime, signal: AbortSignal | undefined): never {
  const { isRetryable, cause } = Object(error) as { isRetryable?: boolean; cause?: unknown };
  // A gateway's error has its headers in its cause.
  const withHeaders = [error, cause].find((each) => Object.hasOwn(Object(each) as object, "responseHeaders"));
  if (!isRetryable || !withHeaders || watched.has(error as object)) throw error;
  let isJudged = false;
  const undo = [
    watchField(error as object, "isRetryable", () => void (isJudged = true)),
    watchField(withHeaders, "responseHeaders", () => {
      if (isJudged) takeTimer(time, signal, queueMicrotask);
      isJudged = false;
    }),
  ];
  watched.add(error as object);
  void time.turns.next().then(() => {
    for (const each of undo) each();
    watched.delete(error as object);
  });
  throw error;
}

/** The same for `streamRetries`, where the SDK reads the headers of the stream that failed, and closes it before it waits. */
export function watchStream(
  streamed: Streamed,
  time: VirtualTime,
  signal: AbortSignal | undefined,
): Streamed {
  const headers = { "content-type": "text/event-stream", ...streamed.response?.headers };
  const watch = new TransformStream<StreamPart, StreamPart>({
    transform(part, controller) {
      if (part.type === "error") {
        const undo = watchField(headers, "content-type", () => {
          undo();
          takeTimer(time, signal, (restore) => process.nextTick(restore));
        });
      }
      controller.enqueue(part);
    },
  });
  return {
    ...streamed,
    stream: streamed.stream.pipeThrough(watch),
    response: { ...streamed.response, headers },
  };
}
