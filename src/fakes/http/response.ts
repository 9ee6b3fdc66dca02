import { lazy } from "../load.js";
import { bytesOf, type Flow, isWhole, type Whole } from "./body.js";

const loadThreads = lazy<{ markAsUncloneable?(this: void, value: object): void }>("node:worker_threads");

/** How far a server can get ahead of a client that is not reading, as a socket's buffer lets it. */
const READ_AHEAD = 65_536;

/** All of a response but its body. */
export interface Head {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Headers;
  readonly url: string;
  readonly redirected: boolean;
  readonly type: "basic" | "cors";
}

// Servers such as @hono/node-server replace the global Request and Response, so `instanceof` cannot tell them.
const tagOf = (value: unknown): unknown =>
  (value as { [Symbol.toStringTag]?: unknown } | null)?.[Symbol.toStringTag];
export const isRequest = (value: unknown): value is Request => tagOf(value) === "Request";
export const isResponse = (value: unknown): value is Response => tagOf(value) === "Response";

let firstResponse: typeof Response | undefined;

/** The global Response at the first use, whatever has replaced it since. */
const responseClass = (): typeof Response => (firstResponse ??= Response);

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

function immutable(): never {
  throw new TypeError("immutable");
}

const method = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });
const READ_ONLY = { append: method(immutable), delete: method(immutable), set: method(immutable) };

/**
 * Has the fields that only fetch can set, and leaves the body to a Response of the platform's. A stream
 * costs more than all the rest of a call, so for plain text none is made until it is needed.
 */
class FetchedResponse {
  static #isLinked = false;
  readonly #head: Head;
  readonly #signal: AbortSignal | undefined;
  #headers: Headers | undefined;
  #content: Response | string;
  /** The body was read before there was a stream. */
  #wasTaken = false;

  constructor(head: Head, content: Response | string, signal: AbortSignal | undefined) {
    if (!FetchedResponse.#isLinked) FetchedResponse.#link();
    this.#head = head;
    this.#signal = signal;
    this.#content = content;
    // Where Node has this, its own responses cannot be cloned.
    loadThreads().markAsUncloneable?.(this);
  }

  /** Makes this class a Response. Naming `Response` loads Node's fetch, so it waits for the first use. */
  static #link(): void {
    FetchedResponse.#isLinked = true;
    const { prototype } = FetchedResponse;
    const platform = responseClass();
    const members = Object.entries(Object.getOwnPropertyDescriptors(platform.prototype));
    for (const [name, { value, enumerable }] of members) {
      const get = function (this: FetchedResponse): unknown {
        return Reflect.get(this.#platform(), name);
      };
      const call = function (this: FetchedResponse): unknown {
        return Reflect.apply(value as () => unknown, this.#platform(), []);
      };
      const handedOn = value ? method(call) : { get, configurable: true };
      Object.defineProperty(prototype, name, {
        ...(!Object.hasOwn(prototype, name) && handedOn),
        enumerable,
      });
    }
    Object.defineProperty(prototype, "constructor", method(platform));
    Object.setPrototypeOf(prototype, platform.prototype);
  }

  /** The body of a response that is plain text and has not been read, which saves making a stream. */
  static textOf(this: void, response: object): string | undefined {
    return #content in response ? response.#untouched() : undefined;
  }

  get status(): number {
    return this.#head.status;
  }

  get ok(): boolean {
    return this.#head.status < 300;
  }

  get statusText(): string {
    return this.#head.statusText;
  }

  get url(): string {
    return this.#head.url;
  }

  get redirected(): boolean {
    return this.#head.redirected;
  }

  get type(): string {
    return this.#head.type;
  }

  get headers(): Headers {
    return (this.#headers ??= Object.defineProperties(new Headers(this.#head.headers), READ_ONLY));
  }

  clone(): FetchedResponse {
    return new FetchedResponse(this.#head, this.#untouched() ?? this.#platform().clone(), this.#signal);
  }

  text(): Promise<string> {
    return this.#text();
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.#text());
  }

  async #text(): Promise<string> {
    const text = this.#untouched();
    if (text === undefined) return this.#platform().text();
    this.#wasTaken = true;
    // A read takes time, so an abort straight after it began still fails it.
    await undefined;
    this.#signal?.throwIfAborted();
    // Decoding drops a byte order mark.
    return text.startsWith("\uFEFF") ? text.slice(1) : text;
  }

  #untouched(): string | undefined {
    return typeof this.#content === "string" && !this.#wasTaken ? this.#content : undefined;
  }

  #platform(): Response {
    if (typeof this.#content !== "string") return this.#content;
    const response = streaming(this.#head, this.#content, this.#wasTaken ? undefined : this.#signal);
    if (this.#wasTaken) void response.body!.getReader().cancel();
    return (this.#content = response);
  }
}

export const unreadText = FetchedResponse.textOf;

function streaming({ headers }: Head, body: Whole | Flow | null, signal: AbortSignal | undefined): Response {
  const strategy = { highWaterMark: READ_AHEAD };
  return new (responseClass())(body === null ? null : new ReadableStream(new Feed(body, signal), strategy), {
    headers,
  });
}

/** A Response as fetch gives it. */
export function createResponse(head: Head, body: Whole | Flow | null, signal?: AbortSignal): Response {
  const content = typeof body === "string" ? body : streaming(head, body, signal);
  return new FetchedResponse(head, content, signal) as unknown as Response;
}
