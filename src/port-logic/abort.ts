/** The error that Node's own APIs give when their signal aborts with `reason`. */
export function abortError(reason: unknown): Error & { code: string } {
  const error = new Error("The operation was aborted", { cause: reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}
