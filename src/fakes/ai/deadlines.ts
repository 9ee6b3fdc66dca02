import type { Timer, VirtualTime } from "../../engine/index.js";
import { timeoutError } from "../node-errors.js";
import { isAtLeast } from "./sdk.js";

/** The long form of the SDK's `timeout` option. */
export interface Timeouts {
  readonly totalMs?: number;
  readonly stepMs?: number;
  readonly firstChunkMs?: number;
  readonly chunkMs?: number;
  readonly toolMs?: number;
  readonly tools?: Readonly<Record<string, number | undefined>>;
}

type Execute = (input: unknown, options: { abortSignal?: AbortSignal | undefined }) => unknown;
export type Tools = Record<string, { execute?: Execute }>;

/** Which timeout, in the words of the SDK's errors. */
type Label = "Total" | "Step" | "First chunk" | "Chunk";

/** The version of the SDK that brought each timeout. An earlier one ignores it. */
const SINCE: Record<keyof Timeouts, string> = {
  totalMs: "6.0.14",
  stepMs: "6.0.23",
  chunkMs: "6.0.24",
  toolMs: "7.0.0",
  tools: "7.0.0",
  firstChunkMs: "7.0.35",
};

function known(timeouts: Timeouts): Timeouts {
  const names = (Object.keys(SINCE) as (keyof Timeouts)[]).filter((name) => isAtLeast(SINCE[name]));
  return Object.fromEntries(names.map((name) => [name, timeouts[name]]));
}

const SOURCE = "ai's timeout";

/** A call's `timeout`, on virtual time. It aborts with the SDK's own reasons. */
export class Deadlines {
  /** The caller's signal and the timeouts together. */
  readonly signal: AbortSignal;
  readonly timeouts: Timeouts;
  readonly #time: VirtualTime;
  readonly #controller = new AbortController();
  readonly #timers = new Map<Label, Timer>();
  /** A total that Node would not take. */
  readonly #refused: number | undefined;
  #steps = 0;

  constructor(time: VirtualTime, timeout: number | Timeouts, callers: AbortSignal | undefined) {
    this.#time = time;
    this.timeouts = known(typeof timeout === "number" ? { totalMs: timeout } : timeout);
    const { totalMs, stepMs } = this.timeouts;
    this.#refused = totalMs != null && totalMs >>> 0 !== totalMs ? totalMs : undefined;
    this.signal = AbortSignal.any([this.#controller.signal, ...(callers ? [callers] : [])]);
    if (this.signal.aborted || this.#refused !== undefined) return;
    this.signal.addEventListener("abort", this.clear);
    this.#start("Total", totalMs);
    this.#start("Step", stepMs);
  }

  /** Throws for a bad number, as the SDK does once it runs. */
  check(): void {
    // oxlint-disable-next-line no-restricted-properties -- Only for Node's own error.
    if (this.#refused !== undefined) AbortSignal.timeout(this.#refused);
  }

  /** Stops every timer, because the call has ended. */
  readonly clear = (): void => {
    for (const label of this.#timers.keys()) this.#stop(label);
    this.signal.removeEventListener("abort", this.clear);
  };

  /** The first step's time runs from the call, so that it covers a delay or a hold. */
  stepBegan(): void {
    if (this.#steps++ > 0) this.#start("Step", this.timeouts.stepMs);
  }

  streamBegan(): void {
    this.#start("First chunk", this.timeouts.firstChunkMs);
  }

  /** Earlier versions time the gaps between all the parts of a step; later ones only those between the model's chunks. */
  streamGave(part: "chunk" | "other" | "end"): void {
    if (part === "chunk") this.#stop("First chunk");
    if (part === "chunk" || !isAtLeast(SINCE.firstChunkMs)) this.#start("Chunk", this.timeouts.chunkMs);
    else if (part === "end" && isAtLeast("7.0.136")) {
      this.#stop("First chunk");
      this.#stop("Chunk");
    }
  }

  /** Follows the parts that the SDK gives the caller. */
  sdkGave(type: string): void {
    if (type === "finish" || type === "error") this.clear();
    else if (type === "finish-step") this.#stop("Chunk");
    else if (type === "tool-result" && !isAtLeast(SINCE.firstChunkMs))
      this.#start("Chunk", this.timeouts.chunkMs);
  }

  /** The same tools, each with its own timeout added to the signal that it is given. */
  limitTools(tools: Tools): Tools {
    const limited = Object.entries(tools).map(([name, tool]) => {
      const ms = this.timeouts.tools?.[`${name}Ms`] ?? this.timeouts.toolMs;
      const execute = tool.execute?.bind(tool);
      return [name, ms != null && execute ? { ...tool, execute: this.#limit(execute, ms) } : tool];
    });
    return Object.fromEntries(limited) as Tools;
  }

  #limit(execute: Execute, ms: number): Execute {
    return (input, options) => {
      const controller = new AbortController();
      const timer = this.#time.schedule(SOURCE, ms, () => controller.abort(timeoutError()));
      const stop = (): void => void this.#time.timers.remove(timer);
      let result: unknown;
      try {
        result = execute(input, {
          ...options,
          abortSignal: AbortSignal.any([controller.signal, this.signal]),
        });
      } catch (error) {
        result = Promise.reject(error);
      }
      if (!(Symbol.asyncIterator in Object(result))) return Promise.resolve(result).finally(stop);
      return (async function* () {
        try {
          yield* result as AsyncIterable<unknown>;
        } finally {
          stop();
        }
      })();
    };
  }

  #start(label: Label, ms: number | undefined): void {
    this.#stop(label);
    if (ms == null || this.signal.aborted) return;
    const reason = (): DOMException | undefined => {
      if (label === "Total") return timeoutError();
      if (!isAtLeast("6.0.221")) return undefined;
      return new DOMException(`${label} timeout of ${ms}ms exceeded`, "TimeoutError");
    };
    const delay = ms >= 1 ? Math.trunc(ms) : 1;
    this.#timers.set(
      label,
      this.#time.schedule(SOURCE, delay, () => this.#controller.abort(reason())),
    );
  }

  #stop(label: Label): void {
    const timer = this.#timers.get(label);
    if (timer) this.#time.timers.remove(timer);
    this.#timers.delete(label);
  }
}
