import { setTimeout as sleep } from "node:timers/promises";
import type { Readiness } from "./server-options.js";

const PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 250;
const FIRST_PATIENCE_MS = 2000;

const isUp = (response: Response): boolean => response.status < 500;

function describe(error: unknown): string {
  const { message, cause } = Object(error) as { message?: string; cause?: NodeJS.ErrnoException };
  return cause?.code ?? cause?.message ?? message ?? String(error);
}

/** Asks a server over HTTP, again and again, whether it is ready. */
export class Probe {
  /** Such as `GET http://localhost:3000/health`. */
  readonly request: string;
  /** What the last request came to, in words. */
  last = "no answer";
  readonly #url: string;
  readonly #method: string;
  readonly #predicate: NonNullable<Readiness["predicate"]>;
  /** A request made during start-up may never be answered. This doubles, so a slow answer still gets through. */
  #patience = FIRST_PATIENCE_MS;

  constructor(origin: string, { path = "/", method = "GET", predicate = isUp }: Readiness = {}) {
    this.#url = origin + path;
    this.#method = method.toUpperCase();
    this.#predicate = predicate;
    this.request = `${this.#method} ${this.#url}`;
  }

  /** Resolves when the server is ready. It rejects only when `signal` aborts. */
  async untilReady(signal: AbortSignal): Promise<void> {
    for (let pause = PAUSE_MS; !(await this.#ask(signal)); pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS))
      await sleep(pause, undefined, { signal });
  }

  async #ask(signal: AbortSignal): Promise<boolean> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(() => {
      this.last = "no answer";
      abort();
    }, this.#patience).unref();
    signal.addEventListener("abort", abort);
    let response: Response | undefined;
    try {
      response = await fetch(this.#url, { method: this.#method, redirect: "manual", signal: request.signal });
      this.last = `status ${response.status}`;
      return await this.#predicate(response);
    } catch (error) {
      if (request.signal.aborted) this.#patience *= 2;
      else if (response) this.last += `, and the predicate threw: ${String(error)}`;
      else this.last = describe(error);
      return false;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      // Lets go of a body that was not read, which may be endless.
      abort();
    }
  }
}
