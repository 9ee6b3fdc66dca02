import type { VirtualTime } from "../../engine/index.js";
import type { Completion } from "./completion.js";
import type { Deadlines } from "./deadlines.js";

/** Marks the event of a stream that carries a chunk of what the model says. */
export class Chunk<Event> {
  readonly event: Event;

  constructor(event: Event) {
    this.event = event;
  }
}

export type Events<Event> = Iterable<Event | Chunk<Event>>;

/** How to stream a completion in one format. */
export interface Streaming<Event, Item> {
  /** All the events of a stream that goes well. */
  readonly events: Events<Event>;
  /** What follows the last chunk when the reply has an `error`. */
  failure(): Iterable<Event>;
  /** What the stream fails with when the connection drops. */
  dropped(): Error;
  encode(event: Event, index: number): Item;
}

/** A completion on its way to a client, on virtual time. */
export class Delivery {
  readonly completion: Completion;
  readonly #time: VirtualTime;
  readonly #signal: AbortSignal | undefined;
  readonly #deadlines: Deadlines | undefined;

  constructor(
    time: VirtualTime,
    completion: Completion,
    signal: AbortSignal | undefined,
    deadlines: Deadlines | undefined,
  ) {
    this.completion = completion;
    this.#time = time;
    this.#signal = signal;
    this.#deadlines = deadlines;
  }

  /** Whether the model says anything before any failure. */
  get hasContent(): boolean {
    return this.completion.pieces.length > 0;
  }

  /** Whether the answer is a stream. One that fails before it has said anything fails as a whole. */
  get isStream(): boolean {
    const { request, reply } = this.completion;
    return request.stream && (this.hasContent || !(reply.error ?? reply.disconnect));
  }

  /** Waits until the response begins. One that is not a stream waits for all its chunks too. */
  begun(): Promise<void> | undefined {
    const { delayMs = 0, chunkDelayMs } = this.completion.reply;
    const chunks = chunkDelayMs && !this.isStream ? this.completion.chunkCount : 0;
    const ms = chunks > 0 ? delayMs + chunks * chunkDelayMs! : delayMs;
    return ms > 0 ? this.#sleep(ms, this.#signal) : undefined;
  }

  stream<Event, Item>({ events, failure, dropped, encode }: Streaming<Event, Item>): ReadableStream<Item> {
    const { chunkDelayMs = 0, error, disconnect } = this.completion.reply;
    const time = this.#time;
    const deadlines = this.#deadlines;
    const all = [...events];
    if (error ?? disconnect) all.length = all.findLastIndex((event) => event instanceof Chunk) + 1;
    const endAt = (error ?? disconnect) ? all.length : all.length - 1;
    if (error) all.push(...failure());
    // Chunks fall due from the start of the response, however slowly they are read.
    let due = time.elapsed;
    let next = 0;
    const cancelled = new AbortController();
    const signal = AbortSignal.any([cancelled.signal, ...(this.#signal ? [this.#signal] : [])]);
    deadlines?.streamBegan();
    return new ReadableStream<Item>({
      pull: async (controller) => {
        const at = next++;
        const event = all[at];
        const isChunk = event instanceof Chunk;
        if (isChunk) due += chunkDelayMs;
        if (due > time.elapsed) await this.#sleep(due - time.elapsed, signal);
        // With a turn to each chunk, the reader has had all that came before an abort or a break.
        else if (isChunk || at === endAt) await time.turns.next();
        signal.throwIfAborted();
        if (event !== undefined) {
          deadlines?.streamGave(isChunk ? "chunk" : at === endAt ? "end" : "other");
          return controller.enqueue(encode(isChunk ? event.event : event, at));
        }
        if (!disconnect) return controller.close();
        deadlines?.clear();
        throw dropped();
      },
      cancel: () => cancelled.abort(),
    });
  }

  #sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
    return this.#time.sleep("ai's reply", ms, { signal });
  }
}
