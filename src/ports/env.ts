import type { StandardSchemaV1 } from "@standard-schema/spec";

/** What `env.parse` throws when variables do not fit. No part of it holds a variable's value. */
export interface EnvError extends Error {
  readonly name: "EnvError";
  /** The names of the variables that are missing or bad. */
  readonly variables: readonly string[];
}

/** The process's surroundings. Each method reads them as they are at the call. */
export interface Env {
  /** A variable's value, or undefined if it is not set. An empty variable is `""`. */
  get(name: string): string | undefined;
  /** A copy of every variable that is set, by name. */
  all(): Record<string, string>;
  /**
   * Reads the variables through a zod object, or any synchronous Standard Schema.
   * Throws one `EnvError` that names every missing or bad variable, and shows no value.
   */
  parse<Schema extends StandardSchemaV1>(schema: Schema): StandardSchemaV1.InferOutput<Schema>;
  /** The working directory, as an absolute path. */
  cwd(): string;
  /** The user's home directory. It follows the variable `HOME`. */
  homedir(): string;
  /** The directory for temporary files. It follows the variables `TMPDIR`, `TMP` and `TEMP`. */
  tmpdir(): string;
  /** The machine's name. */
  hostname(): string;
  /** The operating system, as `process.platform` names it. */
  platform(): NodeJS.Platform;
}
