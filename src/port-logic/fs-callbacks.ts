import { type AnyMethod, hasCallback, withReadBuffer } from "./fs.js";

type Callback = (error: unknown, ...results: unknown[]) => void;

/** What these give to a callback besides a count of bytes, and what `util.promisify` calls the two. */
export const COUNTED: Readonly<Record<string, readonly [count: string, data: string]>> = {
  read: ["bytesRead", "buffer"],
  readv: ["bytesRead", "buffers"],
  write: ["bytesWritten", "buffer"],
  writev: ["bytesWritten", "buffers"],
};

function rethrow(error: unknown): void {
  if (error) throw error;
}

/** Node's callback form of the fs method `name`. `method` may return, throw or give a promise. */
export function withCallback(name: string, method: AnyMethod): AnyMethod {
  const isCounted = name in COUNTED;
  return (...given) => {
    // A wrapper such as `(path, options, done) => fs.stat(path, options, done)` may be given only two.
    while (given.length > 1 && given.at(-1) === undefined) given.pop();
    if (name === "close" && !hasCallback(given)) given = [given[0], rethrow];
    if (!hasCallback(given)) {
      const error = new TypeError(`fs.${name} needs a callback as its last argument. Or use fs.promises.`);
      throw Object.assign(error, { code: "ERR_INVALID_ARG_TYPE" });
    }
    const callback = given.pop() as Callback;
    const args = name === "read" ? [given[0], ...withReadBuffer(given.slice(1))] : given;
    const data = isCounted ? [args[1]] : [];
    // On a tick of its own, what the callback throws is an uncaught exception, as it is in Node.
    new Promise((resolve) => resolve(method(...args))).then(
      (value) => process.nextTick(callback, null, ...(value === undefined ? [] : [value]), ...data),
      (error: unknown) => process.nextTick(callback, error, ...(isCounted ? [0, ...data] : [])),
    );
  };
}
