import type { FakePorts, RecordOptions } from "../fakes/index.js";
import type { ExplorationError } from "./index.js";

/** The error that an exploration rejects with. */
export const errorOf = (exploring: Promise<unknown>): Promise<ExplorationError> =>
  exploring.then(
    () => Promise.reject(new Error("The exploration passed.")),
    (error: ExplorationError) => error,
  );

/** An error with no stack, so that a report shows no path. */
export const bare = (message: string): Error => Object.assign(new Error(message), { stack: "" });

/** A user's port with two async methods and a synchronous one. */
export const apiOf = (
  { journal }: FakePorts,
  options?: RecordOptions,
): Record<"get" | "put", (value?: unknown) => Promise<void>> & { note(value?: unknown): void } =>
  journal.record("api", { async get() {}, async put() {}, note() {} }, options);
