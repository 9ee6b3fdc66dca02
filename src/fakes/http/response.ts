import { tagOf } from "../../port-logic/realms.js";
import { lazy } from "../load.js";
import type { Flow, Whole } from "./body.js";
import { streamOf } from "./feed.js";
import { type HeaderList, toHeaders } from "./plain-headers.js";

const loadThreads = lazy<{ markAsUncloneable?(this: void, value: object): void }>("node:worker_threads");

/** All of a response but its body. */
export interface Head {
  readonly status: number;
  readonly statusText: string;
  readonly headers: HeaderList;
  readonly url: string;
  readonly redirected: boolean;
  readonly type: "basic" | "cors";
}

// Servers such as @hono/node-server replace the global Request and Response, so `instanceof` cannot tell them.
export const isRequest = (value: unknown): value is Request => tagOf(value) === "Request";
export const isResponse = (value: unknown): value is Response => tagOf(value) === "Response";

let firstResponse: typeof Response | undefined;

function canMake(type: typeof Response): boolean {
  try {
    return isResponse(new type());
  } catch {
    return false;
  }
}

/** A server's own Response, such as Hono's, extends the platform's. That of happy-dom extends one that cannot be made. */
function baseOf(type: typeof Response): typeof Response {
  const parent = Object.getPrototypeOf(type) as typeof Response;
  return isResponse(parent.prototype) && canMake(parent) ? baseOf(parent) : type;
}

/** The members of a prototype, with those that it inherits from another Response's. */
function membersOf(prototype: object): PropertyDescriptorMap {
  if (!isResponse(prototype)) return {};
  return { ...membersOf(Object.getPrototypeOf(prototype)), ...Object.getOwnPropertyDescriptors(prototype) };
}

/** The platform's Response as it was at the first use, whatever has replaced it since. */
const responseClass = (): typeof Response => (firstResponse ??= baseOf(Response));

/** Nothing documented tells this. If the list goes, the first use only comes later. */
const hasFetchLoaded = (): boolean | undefined =>
  (process as { moduleLoadList?: string[] }).moduleLoadList?.includes(
    "NativeModule internal/deps/undici/undici",
  );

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
  readonly #head: Head;
  readonly #signal: AbortSignal | undefined;
  #headers: Headers | undefined;
  #content: Response | string;
  /** The body was read before there was a stream. */
  #wasTaken = false;

  constructor(head: Head, content: Response | string, signal: AbortSignal | undefined) {
    if (!firstResponse && hasFetchLoaded()) FetchedResponse.#link();
    this.#head = head;
    this.#signal = signal;
    this.#content = content;
    // Where Node has this, its own responses cannot be cloned.
    loadThreads().markAsUncloneable?.(this);
  }

  // Naming `Response` loads Node's fetch. So a proxy stands in for its prototype until something needs that.
  static {
    const { prototype } = this;
    const mayBeMember = (key: PropertyKey): boolean =>
      typeof key === "string" ? key !== "then" : key === Symbol.for("nodejs.util.inspect.custom");
    const standIn = new Proxy(
      { [Symbol.toStringTag]: "Response" },
      {
        getPrototypeOf: () => Object.getPrototypeOf(FetchedResponse.#link()),
        ownKeys: () => Object.keys(FetchedResponse.#link()),
        getOwnPropertyDescriptor: (_own, key) =>
          Reflect.getOwnPropertyDescriptor(FetchedResponse.#link(), key),
        has: (own, key) => key in (mayBeMember(key) ? FetchedResponse.#link() : own),
        get: (own, key, receiver) =>
          Reflect.get(mayBeMember(key) ? FetchedResponse.#link() : own, key, receiver),
      },
    );
    Reflect.deleteProperty(prototype, "constructor");
    for (const name of Object.getOwnPropertyNames(prototype))
      Object.defineProperty(prototype, name, { enumerable: true });
    Object.setPrototypeOf(prototype, standIn);
  }

  /** Makes this class a Response, and gives its prototype. */
  static #link(): object {
    const { prototype } = FetchedResponse;
    const platform = responseClass();
    const members = Object.entries(membersOf(platform.prototype));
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
    return Object.setPrototypeOf(prototype, platform.prototype);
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
    return (this.#headers ??= Object.defineProperties(toHeaders(this.#head.headers), READ_ONLY));
  }

  get bodyUsed(): boolean {
    return typeof this.#content === "string" ? this.#wasTaken : this.#content.bodyUsed;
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
  return new (responseClass())(body === null ? null : streamOf(body, signal), {
    headers: [...headers],
  });
}

/** A Response as fetch gives it. */
export function createResponse(head: Head, body: Whole | Flow | null, signal?: AbortSignal): Response {
  const content = typeof body === "string" ? body : streaming(head, body, signal);
  return new FetchedResponse(head, content, signal) as unknown as Response;
}
