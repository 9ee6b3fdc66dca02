import { fileURLToPath } from "node:url";
import type * as Sdk from "ai";
import { lazy } from "../load.js";

/** A model of the installed SDK's own provider specification. */
export type Model = ReturnType<typeof Sdk.wrapLanguageModel>;
export type ModelOptions = Parameters<Model["doGenerate"]>[0];
export type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
export type Streamed = Awaited<ReturnType<Model["doStream"]>>;
export type StreamPart = Streamed["stream"] extends ReadableStream<infer Part> ? Part : never;
export type EmbeddingModel = ReturnType<typeof Sdk.wrapEmbeddingModel>;
export type EmbedOptions = Parameters<EmbeddingModel["doEmbed"]>[0];
export type Embedded = Awaited<ReturnType<EmbeddingModel["doEmbed"]>>;

const NEEDS = 'The ai port needs the "ai" package, version 6 or 7';
const resolveHere = (name: string): string => import.meta.resolve(name);
const load = <T>(url: string): T => lazy<T>(fileURLToPath(url))();

/** A version as one number, for comparing. */
const rank = (version: string): number =>
  version.split(/[.-]/, 3).reduce((sum, part) => sum * 10_000 + Number(part), 0);

/** The rank of the version that `resolve` finds. It throws if there is none, or one that the fake does not know. */
export function checkVersion(resolve: (name: string) => string): number {
  let url: string;
  try {
    url = resolve("ai/package.json");
  } catch {
    throw new Error(`${NEEDS}. Install it: npm install ai`);
  }
  const { version } = load<{ version: string }>(url);
  if (!/^[67]\./.test(version)) throw new Error(`${NEEDS}, and found ${version}. Run: npm install ai@7`);
  return rank(version);
}

let installed: number | undefined;
let loaded: typeof Sdk | undefined;

const installedRank = (): number => (installed ??= checkVersion(resolveHere));

/** Whether the user's SDK is this version or a later one. */
export const isAtLeast = (version: string): boolean => installedRank() >= rank(version);

export const isVersion6 = (): boolean => !isAtLeast("7.0.0");

/** The provider specification that the installed SDK speaks without an adapter. */
export const specificationVersion = (): Model["specificationVersion"] =>
  (isVersion6() ? "v3" : "v4") as never;

/**
 * The user's own copy of the SDK, loaded on first use. It is the file that an `import` would find:
 * a plain `require("ai")` gives a second copy of version 6, whose errors fail the user's `instanceof`.
 */
export function sdk(): typeof Sdk {
  installedRank();
  return (loaded ??= load<typeof Sdk>(resolveHere("ai")));
}

/** Loads the SDK when `sdk` cannot: Node refuses to `require` a module while it is being imported. */
export async function importSdk(failure: unknown): Promise<void> {
  installedRank();
  loaded = await import("ai").catch(() => Promise.reject(failure));
}
