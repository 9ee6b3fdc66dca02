import type { ReadStream, WriteStream } from "node:fs";
import type { Engine } from "../../engine/index.js";
import { withCallback } from "../../port-logic/fs-callbacks.js";
import type { AnyMethod } from "../../port-logic/fs.js";
import { readOptions } from "./arguments.js";
import { FileHandle, type Methods } from "./file-handle.js";
import { loadNodeFs } from "./inodes.js";

const ON_FILE = ["fsync", "read", "write", "writev"];
const CLOSE_WAITS =
  "handle.close(), which as in Node waits for the handle's write stream. With autoClose: false, call stream.destroy() first.";

function callbacks(methods: Methods, handle: FileHandle | undefined): Record<string, AnyMethod> {
  const fs: Record<string, AnyMethod> = {
    open: withCallback("open", async (...args) => ((await methods.open!(...args)) as FileHandle).fd),
    close: withCallback("close", handle?.lend(methods.close!) ?? methods.close!),
  };
  for (const name of ON_FILE) {
    const method = methods[name]!;
    // A handle makes no call for an empty write, so that cannot fail.
    const onHandle: AnyMethod = (...args) =>
      handle!.use(name, () => (name === "write" && args[3] === 0 ? 0 : method(...args)));
    fs[name] = withCallback(name, handle ? onHandle : method);
  }
  return fs;
}

/** Node's own stream, with `methods` in place of the real disk. */
export function createStream(
  engine: Engine,
  kind: "ReadStream" | "WriteStream",
  methods: Methods,
  path: unknown,
  given: unknown,
): ReadStream | WriteStream {
  const options = readOptions(given);
  const handle = options.fd instanceof FileHandle ? options.fd : undefined;
  const own = { fd: handle?.fd ?? options.fd, fs: options.fs ?? callbacks(methods, handle) };
  const stream = loadNodeFs()[`create${kind}`](path as string, { ...options, ...own } as object);
  handle?.on("close", () => {
    stream.close();
    if (!stream.destroyed) engine.addWaits(() => (stream.destroyed ? [] : [CLOSE_WAITS]));
  });
  return stream;
}
