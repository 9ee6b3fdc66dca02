import { count } from "../text/words.js";
import type { Port } from "./port.js";

/** Memory is looked at after so many calls to a port, or so many bytes in their arguments and results. */
const CALLS_BETWEEN_LOOKS = 256;
const BYTES_BETWEEN_LOOKS = 16_000_000;

/** The share of the heap's limit that is used, counting `bytes` that are held outside the heap. */
function heapShare(bytes: number): number {
  const { used_heap_size: used, heap_size_limit: limit } = process
    .getBuiltinModule("node:v8")
    .getHeapStatistics();
  return (used + bytes) / limit;
}

/** How much one port has been used, and whether that has passed a limit. */
export class Usage {
  readonly #port: Port;
  readonly callLimit: number;
  #calls = 0;
  #failures = 0;
  #refusals = 0;
  #bytesAtLook = 0;
  #passedLimit: string | undefined;

  constructor(port: Port) {
    this.#port = port;
    this.callLimit = port.engine.callLimit(port.traits.callLimit);
  }

  /** How many calls have been turned away. */
  get refusals(): number {
    return this.#refusals;
  }

  /** Counts a call. Once a limit is passed, gives the words for that, for good. */
  countCall(): string | undefined {
    return (this.#passedLimit ??= this.#check());
  }

  /** Refuses every later call, for a port whose single calls can run away. */
  exhaust(): void {
    this.#calls = this.callLimit;
  }

  countFailure(): void {
    this.#failures++;
  }

  countRefusal(): number {
    return ++this.#refusals;
  }

  #check(): string | undefined {
    const { engine, history } = this.#port;
    const { failedCalls, heap } = engine.limits;
    if (++this.#calls > this.callLimit)
      return this.#words(`more than ${count(this.callLimit, "call")}`, "calls");
    if (this.#failures > failedCalls)
      return this.#words(`more than ${count(failedCalls, "failed call")}`, "failedCalls");
    // The journal keeps every argument and result, so large calls fill memory long before they are many.
    if (this.#calls % CALLS_BETWEEN_LOOKS > 0 && history.bytes - this.#bytesAtLook < BYTES_BETWEEN_LOOKS)
      return undefined;
    this.#bytesAtLook = history.bytes;
    return heapShare(engine.bytesKept) > heap
      ? this.#words(`${count(this.#calls, "call")}, and the heap is nearly full`, "heap")
      : undefined;
  }

  #words(amount: string, option: string): string {
    return (
      `the ${this.#port.name} port has had ${amount}. The code is probably in an endless loop; ` +
      `give its retries or polls an end. If the work really is that large, raise \`limits.${option}\`.`
    );
  }
}
