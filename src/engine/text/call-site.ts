import { fileURLToPath } from "node:url";

// The build links this file into one that is a single folder deep.
const LIBRARY_URL = new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url);
const LIBRARY_PREFIXES = [LIBRARY_URL.href, fileURLToPath(LIBRARY_URL)];

/** The pipeline's own frames would fill Node's default of ten. */
const FRAMES = 30;

/** Puts the current stack on `target`, deep enough to reach the user's code, and unformatted until it is read. */
export function captureStack<T extends object>(target: T): T & { stack?: string } {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = FRAMES;
  Error.captureStackTrace(target, captureStack);
  Error.stackTraceLimit = stackTraceLimit;
  return target;
}

function isUsers(place: string): boolean {
  if (place.startsWith("node:") || place.includes("node_modules")) return false;
  return place.includes(".test.") || !LIBRARY_PREFIXES.some((prefix) => place.startsWith(prefix));
}

/** The first `file:line:column` of a stack that is in the user's own code. */
export function callSite(stack = ""): string | undefined {
  const frames = stack.matchAll(/^\s+at (?:async )?(?:[^(\n]*\()?(.+:\d+:\d+)\)?$/gm);
  return Array.from(frames, (frame) => frame[1]!).find(isUsers);
}

/** The lines of a stack that are frames. */
export function framesOf(stack = ""): string[] {
  return stack.match(/^\s+at .*$/gm) ?? [];
}
