import { fileURLToPath } from "node:url";
import type * as Sdk from "ai";
import { lazy } from "../load.js";

/** A model of the installed SDK's own provider specification. */
export type Model = ReturnType<typeof Sdk.wrapLanguageModel>;
export type ModelOptions = Parameters<Model["doGenerate"]>[0];
export type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
export type Streamed = Awaited<ReturnType<Model["doStream"]>>;
export type StreamPart = Streamed["stream"] extends ReadableStream<infer Part> ? Part : never;

/**
 * Loads the file that `resolve` finds, as an `import` would. A plain `require("ai")` gives a second
 * copy of version 6, whose errors fail the user's `instanceof`.
 */
export function loadSdk(resolve: (name: string) => string): typeof Sdk {
  let url: string;
  try {
    url = resolve("ai");
  } catch {
    throw new Error('The ai port needs the "ai" package, version 6 or 7. Install it: npm install ai');
  }
  return lazy<typeof Sdk>(fileURLToPath(url))();
}

let loaded: typeof Sdk | undefined;

/** The user's own copy of the SDK, loaded on first use. */
export function sdk(): typeof Sdk {
  return (loaded ??= loadSdk((name) => import.meta.resolve(name)));
}

/** Loads the SDK when `sdk` cannot: Node refuses to `require` a module while it is being imported. */
export async function importSdk(failure: unknown): Promise<void> {
  loaded = await import("ai").catch(() => Promise.reject(failure));
}

/** Whether that copy is version 6, which lacks this export. */
export function isVersion6(): boolean {
  return sdk().isStepCount === undefined;
}
