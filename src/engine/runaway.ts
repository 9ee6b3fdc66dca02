import { createRequire } from "node:module";
import type { Port } from "./port.js";
import { count } from "./render.js";

/** The heap is first looked at after so many calls to a port, and then after each so many more. */
const CALLS_BETWEEN_LOOKS = 256;

let v8: typeof import("node:v8") | undefined;

function heapShare(): number {
  v8 ??= createRequire(import.meta.url)("node:v8") as typeof import("node:v8");
  const { used_heap_size: used, heap_size_limit: limit } = v8.getHeapStatistics();
  return used / limit;
}

/** A limit that a port has passed: what happened, and the name of the option. */
export type Excess = readonly [words: string, option: string];

/** Counts a call to `port`, and gives the limit that the port has passed, if any. */
export function countCall(port: Port): Excess | undefined {
  const { limits } = port.engine;
  if (++port.calls > port.callLimit) return [`has had more than ${count(port.callLimit, "call")}`, "calls"];
  if (port.failedCalls > limits.failedCalls)
    return [`has had more than ${count(limits.failedCalls, "failed call")}`, "failedCalls"];
  // The journal keeps every argument and result, so large calls fill the heap long before they are many.
  if (port.calls % CALLS_BETWEEN_LOOKS === 0 && heapShare() > limits.heap)
    return [`has had ${count(port.calls, "call")}, and the heap is nearly full`, "heap"];
  return undefined;
}
