import { page, type Pagination } from "./records.js";

interface Stream {
  runId?: string;
  readonly chunks: Uint8Array[];
  isClosed: boolean;
  /** Readers that have read all there is. */
  readonly waiting: (() => void)[];
}

/** The streams of one World. Every chunk is kept, so each reader can start where it likes. */
export class Streams {
  readonly #byName = new Map<string, Stream>();

  /** As in the SDK's own World, no reader gets a chunk that comes after the end. */
  write(runId: string, name: string, chunk: string | Uint8Array): void {
    if (this.#get(name).isClosed) return;
    const bytes = typeof chunk === "string" ? new TextEncoder().encode(chunk) : new Uint8Array(chunk);
    this.#change(runId, name).chunks.push(bytes);
  }

  close(runId: string, name: string): void {
    this.#change(runId, name).isClosed = true;
  }

  /** A negative `start` counts from the end. */
  read(name: string, start = 0): ReadableStream<Uint8Array> {
    const stream = this.#get(name);
    let at = start < 0 ? Math.max(0, stream.chunks.length + start) : start;
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      for (;;) {
        const chunk = stream.chunks[at];
        if (chunk) at++;
        else if (stream.isClosed) return controller.close();
        else await new Promise<void>((resolve) => stream.waiting.push(resolve));
        if (chunk?.length) return controller.enqueue(chunk.slice());
      }
    };
    return new ReadableStream({ pull });
  }

  namesOf(runId: string): string[] {
    return [...this.#byName].filter(([, stream]) => stream.runId === runId).map(([name]) => name);
  }

  chunks(name: string, options?: Pagination): object {
    const { chunks, isClosed } = this.#get(name);
    const all = chunks.map((data, index) => ({ index, data }));
    const { data, cursor, hasMore } = page(all, { limit: 100, ...options }, "asc");
    return { data, cursor: hasMore ? cursor : null, hasMore, done: isClosed && !hasMore };
  }

  info(name: string): object {
    const { chunks, isClosed } = this.#get(name);
    return { tailIndex: chunks.length - 1, done: isClosed };
  }

  /** Lines for the streams that were written to, are being read, and were never closed. */
  describe(): string[] {
    return [...this.#byName]
      .filter(([, { runId, isClosed, waiting }]) => runId && !isClosed && waiting.length > 0)
      .map(([name]) => `a reader of the stream ${name}, which no step has closed`);
  }

  #get(name: string): Stream {
    if (!this.#byName.has(name)) this.#byName.set(name, { chunks: [], isClosed: false, waiting: [] });
    return this.#byName.get(name)!;
  }

  #change(runId: string, name: string): Stream {
    const stream = Object.assign(this.#get(name), { runId });
    for (const wake of stream.waiting.splice(0)) wake();
    return stream;
  }
}
