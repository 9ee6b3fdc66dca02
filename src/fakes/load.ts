import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/**
 * Gives a function that loads a dependency when it is first called, synchronously, so that
 * importing the fakes never pays for a port that a test does not use.
 */
export function lazy<T>(specifier: string): () => T {
  let module: T | undefined;
  return () => (module ??= require(specifier) as T);
}
