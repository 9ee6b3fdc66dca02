import { bytesOf, type Flow, isWhole, type Whole } from "./body.js";

/** How far a server can get ahead of a client that is not reading, as a socket's buffer lets it. */
const READ_AHEAD = 65_536;

const listenersOf = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/**
 * Calls `listener` when the signal aborts, or at once if it has. Gives the function that stops listening.
 * A signal gets one listener however many calls share it, because Node warns about more than ten.
 */
export function onAbort(
  signal: AbortSignal | undefined,
  listener: (reason: unknown) => void,
): (() => void) | undefined {
  if (!signal) return undefined;
  if (signal.aborted) return void listener(signal.reason);
  const listeners = listenersOf.get(signal) ?? listen(signal);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function listen(signal: AbortSignal): Set<(reason: unknown) => void> {
  const listeners = new Set<(reason: unknown) => void>();
  listenersOf.set(signal, listeners);
  signal.addEventListener("abort", () => listeners.forEach((listener) => listener(signal.reason)));
  return listeners;
}

/** Feeds a response's stream. It lets go of its source at the source's end, because the journal keeps every response. */
class Feed {
  readonly type = "bytes";
  readonly #signal: AbortSignal | undefined;
  #source: Whole | Flow | undefined;
  #stopListening: (() => void) | undefined;
  #failure: unknown;
  #isCancelled = false;

  constructor(source: Whole | Flow, signal: AbortSignal | undefined) {
    this.#source = source;
    this.#signal = signal;
  }

  start(controller: ReadableByteStreamController): void {
    this.#stopListening = onAbort(this.#signal, (reason) => this.#fail(controller, reason));
  }

  async pull(controller: ReadableByteStreamController): Promise<void> {
    const source = this.#source;
    let chunk: Uint8Array | undefined;
    try {
      chunk = isWhole(source) ? bytesOf(source) : await source?.read();
    } catch (error) {
      this.#failure = error;
      (source as Flow).cancel(error);
    }
    if (this.#isCancelled) return;
    if (!chunk || isWhole(source)) this.#source = undefined;
    if (chunk?.length) return controller.enqueue(chunk as Uint8Array<ArrayBuffer>);
    // The end, good or bad, comes after what was sent before it. Each read pulls again.
    if (controller.desiredSize !== READ_AHEAD) return;
    if (this.#failure) return this.#fail(controller, this.#failure);
    this.#stopListening?.();
    controller.close();
    controller.byobRequest?.respond(0);
  }

  cancel(reason: unknown): void {
    if (!isWhole(this.#source)) this.#source?.cancel(reason);
    this.#isCancelled = true;
    this.#stopListening?.();
  }

  #fail(controller: ReadableByteStreamController, error: unknown): void {
    controller.error(error);
    this.cancel(error);
  }
}

/** A body as a response's stream, which `signal` can abort. */
export function streamOf(body: Whole | Flow, signal: AbortSignal | undefined): ReadableStream<Uint8Array> {
  return new ReadableStream(new Feed(body, signal), { highWaterMark: READ_AHEAD });
}
