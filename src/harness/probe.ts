import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Readiness } from "./server-options.js";

const PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 250;
const WAIT_PER_PROBE_MS = 2000;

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

  constructor(origin: string, { path = "/", method = "GET", predicate = isUp }: Readiness = {}) {
    this.#url = origin + path;
    this.#method = method.toUpperCase();
    this.#predicate = predicate;
    this.request = `${this.#method} ${this.#url}`;
  }

  /** Resolves when the server is ready. It rejects only when `signal` aborts, which also ends every open request. */
  async untilReady(signal: AbortSignal): Promise<void> {
    // Each request listens to the signal.
    setMaxListeners(0, signal);
    const open = new Set<Promise<boolean>>();
    for (let pause = PAUSE_MS; ; pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
      const answer: Promise<boolean> = this.#ask(signal).then((isReady) => {
        if (!isReady) open.delete(answer);
        return isReady;
      });
      open.add(answer);
      // A dev server holds a request until it has compiled, and logs an error if that is dropped. Another may
      // never answer one that came too early. So a request stays open, and is joined by others ever more rarely.
      const waited = sleep(WAIT_PER_PROBE_MS * open.size, false, { ref: false });
      if (await Promise.race([...open, waited])) return;
      if (open.has(answer)) this.last = "no answer";
      await sleep(pause, undefined, { signal });
    }
  }

  async #ask(signal: AbortSignal): Promise<boolean> {
    let response: Response | undefined;
    try {
      response = await fetch(this.#url, { method: this.#method, redirect: "manual", signal });
      this.last = `status ${response.status}`;
      const isReady = await this.#predicate(response);
      if (this.#predicate !== isUp)
        this.last = `status ${response.status}, which the predicate did not accept`;
      return isReady;
    } catch (error) {
      this.last = response
        ? `status ${response.status}, and the predicate threw: ${String(error)}`
        : describe(error);
      return false;
    } finally {
      // Lets go of a body that was not read, which may be endless.
      response?.body?.cancel().catch(() => {});
    }
  }
}
