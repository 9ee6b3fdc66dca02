import { fileURLToPath } from "node:url";

// The build links this file into one that is a single folder deep.
const LIBRARY_URL = new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url);
const LIBRARY_PREFIXES = [LIBRARY_URL.href, fileURLToPath(LIBRARY_URL)];

/** The pipeline's own frames would fill Node's default of ten. */
const FRAMES = 30;

/** Puts the current stack on `target`, deep enough to reach the user's code, and unformatted until it is read. */
export function captureStack<T extends object>(target: T, frames = FRAMES): T & { stack?: string } {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = frames;
  Error.captureStackTrace(target, captureStack);
  Error.stackTraceLimit = stackTraceLimit;
  return target;
}

const isOwn = (place: string): boolean =>
  !place.includes(".test.") && LIBRARY_PREFIXES.some((prefix) => place.startsWith(prefix));

/** Each `file:line:column` of a stack that is neither Node's nor Stillport's. */
function placesIn(stack = ""): string[] {
  const frames = stack.matchAll(/^\s+at (?:async )?(?:[^(\n]*\()?(.+:\d+:\d+)\)?$/gm);
  return Array.from(frames, (frame) => frame[1]!).filter(
    (place) => !place.startsWith("node:") && !isOwn(place),
  );
}

/** The first `file:line:column` of a stack that is in the user's own code. */
export function callSite(stack?: string): string | undefined {
  return placesIn(stack).find((place) => !place.includes("node_modules"));
}

/** Who made a call: a library and the user's line that led to it, or only one of them. Empty if the stack has neither. */
export function showCaller(stack?: string): string {
  return [...new Set([placesIn(stack)[0], callSite(stack)])].filter(Boolean).join(", called from ");
}

/** The lines of a stack that are frames. */
export function framesOf(stack = ""): string[] {
  return stack.match(/^\s+at .*$/gm) ?? [];
}

/** Whether the caller at the top of a stack is an installed package. */
export function isFromLibrary(stack?: string): boolean {
  return placesIn(stack)[0]?.includes("node_modules") === true;
}
