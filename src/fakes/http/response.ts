import { bytesOf, type Flow, isWhole, type Whole } from "./body.js";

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

/** Calls `listener` if the client aborts, and gives the function that stops listening. */
export type OnAbort = (listener: (reason: unknown) => void) => () => void;

/** Feeds a response's stream. It lets go of its body at the end, because the journal keeps every response. */
class Feed {
  readonly type = "bytes";
  /** Undefined once the stream has been given all of it, or has failed or been cancelled. */
  #body: Whole | Flow | undefined;
  readonly #onAbort: OnAbort | undefined;
  #stopListening: (() => void) | undefined;
  #failure: unknown;

  constructor(body: Whole | Flow, onAbort: OnAbort | undefined) {
    this.#body = body;
    this.#onAbort = onAbort;
  }

  start(controller: ReadableByteStreamController): void {
    this.#stopListening = this.#onAbort?.((reason) => {
      controller.error(reason);
      this.cancel(reason);
    });
  }

  async pull(controller: ReadableByteStreamController): Promise<void> {
    const body = this.#body;
    if (isWhole(body)) {
      if (body.length > 0) controller.enqueue(bytesOf(body) as Uint8Array<ArrayBuffer>);
      return this.#close(controller);
    }
    let chunk: Uint8Array | undefined;
    try {
      if (!this.#failure) chunk = await body!.read();
    } catch (error) {
      this.#failure = error;
    }
    if (!this.#body) return;
    if (chunk) return controller.enqueue(chunk as Uint8Array<ArrayBuffer>);
    // The end, good or bad, comes after what was sent before it. Each read pulls again.
    if (controller.desiredSize !== READ_AHEAD) return;
    if (!this.#failure) return this.#close(controller);
    controller.error(this.#failure);
    this.cancel(this.#failure);
  }

  cancel(reason?: unknown): void {
    if (!isWhole(this.#body)) this.#body?.cancel(reason);
    this.#end();
  }

  #close(controller: ReadableByteStreamController): void {
    this.#end();
    controller.close();
    controller.byobRequest?.respond(0);
  }

  #end(): void {
    this.#body = undefined;
    this.#stopListening?.();
    this.#stopListening = undefined;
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
  #headers: Headers | undefined;
  #content: Response | string;
  /** The body was read before there was a stream. */
  #wasTaken = false;

  constructor(head: Head, content: Response | string) {
    if (!FetchedResponse.#isLinked) FetchedResponse.#link();
    this.#head = head;
    this.#content = content;
  }

  /** Makes this class a Response. Naming `Response` loads Node's fetch, so it waits for the first use. */
  static #link(): void {
    FetchedResponse.#isLinked = true;
    const { prototype } = FetchedResponse;
    const members = Object.entries(Object.getOwnPropertyDescriptors(Response.prototype));
    for (const [name, { value }] of members.filter(([key]) => !Object.hasOwn(prototype, key))) {
      const get = function (this: FetchedResponse): unknown {
        return Reflect.get(this.#platform(), name);
      };
      const call = function (this: FetchedResponse): unknown {
        return Reflect.apply(value as () => unknown, this.#platform(), []);
      };
      Object.defineProperty(prototype, name, value ? method(call) : { get, configurable: true });
    }
    Object.defineProperty(prototype, "constructor", method(Response));
    Object.setPrototypeOf(prototype, Response.prototype);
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
    return new FetchedResponse(this.#head, this.#untouched() ?? this.#platform().clone());
  }

  async text(): Promise<string> {
    return this.#takeText() ?? this.#platform().text();
  }

  async json(): Promise<unknown> {
    const text = this.#takeText();
    return text === undefined ? this.#platform().json() : JSON.parse(text);
  }

  #untouched(): string | undefined {
    return typeof this.#content === "string" && !this.#wasTaken ? this.#content : undefined;
  }

  #takeText(): string | undefined {
    const text = this.#untouched();
    this.#wasTaken = true;
    // Decoding drops a byte order mark.
    return text?.startsWith("\uFEFF") ? text.slice(1) : text;
  }

  #platform(): Response {
    if (typeof this.#content !== "string") return this.#content;
    const response = streaming(this.#head, this.#content, undefined);
    if (this.#wasTaken) void response.body!.getReader().cancel();
    return (this.#content = response);
  }
}

function streaming({ headers }: Head, body: Whole | Flow | null, onAbort: OnAbort | undefined): Response {
  const strategy = { highWaterMark: isWhole(body) ? 0 : READ_AHEAD };
  return new Response(body === null ? null : new ReadableStream(new Feed(body, onAbort), strategy), {
    headers,
  });
}

/** A Response as fetch gives it. */
export function createResponse(head: Head, body: Whole | Flow | null, onAbort?: OnAbort): Response {
  const content = typeof body === "string" && !onAbort ? body : streaming(head, body, onAbort);
  return new FetchedResponse(head, content) as unknown as Response;
}
