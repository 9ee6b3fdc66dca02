import type * as fs from "node:fs";
import { badArgument } from "../options/index.js";
import { COUNTED, withCallback } from "../port-logic/fs-callbacks.js";
import { type AnyMethod, ON_DESCRIPTORS, ON_PATHS } from "../port-logic/fs.js";
import type { FileSystem } from "../ports/fs.js";

type Classes = "Dir" | "Dirent" | "ReadStream" | "Stats" | "WriteStream";

/** The part of `node:fs` that an fs port can serve. */
export type NodeFs = Pick<typeof fs, keyof FileSystem | Classes | "constants" | "promises">;

/** With a descriptor in place of a path these have no promise form, so their `…Sync` twins serve. */
const TAKE_DESCRIPTORS = ["appendFile", "readFile", "writeFile"];

/** Node's stream class, with its I/O led to `nodeFs`. Libraries call it with `new`, and on a subclass's `this`. */
function streamClass(Base: Function, nodeFs: object): Function {
  function Stream(this: unknown, path: unknown, given?: string | object): unknown {
    const options = typeof given === "string" ? { encoding: given } : given;
    return Base.call(this, path, { fs: nodeFs, ...options });
  }
  return Object.assign(Stream, { prototype: Base.prototype as object });
}

/** Any fs port in the shape of `node:fs`, for a library that takes an `fs`: callbacks, `…Sync` and `promises`. */
export function toNodeFs(port: FileSystem): NodeFs {
  if (typeof (port as Partial<FileSystem> | undefined)?.readFile !== "function") {
    throw badArgument("toNodeFs takes an fs port, such as ports.fs or createNodeFs().");
  }
  const real = process.getBuiltinModule("node:fs");
  const { promisify } = process.getBuiltinModule("node:util");
  const { constants, Dir, Dirent, Stats } = real;
  // Each method is looked up when it is called, so a context port still follows the test.
  const call =
    (name: keyof FileSystem): AnyMethod =>
    (...args) =>
      (port[name] as AnyMethod)(...args);
  const promises: Record<string, unknown> = { constants };
  const nodeFs: Record<string, unknown> = { constants, Dir, Dirent, Stats, promises };

  for (const name of [...ON_PATHS, ...ON_DESCRIPTORS]) {
    const [later, now] = [call(name), call(`${name}Sync`)];
    // The callback of `open` gets a descriptor, which a FileHandle would close when it was collected.
    const method: AnyMethod = TAKE_DESCRIPTORS.includes(name)
      ? (...args) => (typeof args[0] === "number" ? now : later)(...args)
      : name === "open"
        ? now
        : later;
    nodeFs[name] = withCallback(name, method);
    nodeFs[`${name}Sync`] = now;
  }
  for (const name of ON_PATHS) promises[name] = call(name);
  for (const name of ["createReadStream", "createWriteStream", "existsSync", "watch"] as const) {
    nodeFs[name] = call(name);
  }
  promises.watch = async function* (path: string, options?: object): AsyncGenerator<unknown> {
    yield* port.watch(path, options);
  };
  if ("glob" in real) {
    promises.glob = call("glob");
    nodeFs.globSync = call("globSync");
    nodeFs.glob = withCallback("glob", async (...args) => {
      const found: unknown[] = [];
      for await (const match of call("glob")(...args) as AsyncIterable<unknown>) found.push(match);
      return found;
    });
  }

  const exists = withCallback("exists", call("exists"));
  nodeFs.exists = Object.assign(
    (path: unknown, callback: (isThere: boolean) => void) =>
      exists(path, callback && ((_error: unknown, isThere = false) => callback(isThere))),
    { [promisify.custom]: call("exists") },
  );
  for (const [name, [count, data]] of Object.entries(COUNTED)) {
    const method = nodeFs[name] as AnyMethod;
    Object.assign(method, {
      [promisify.custom]: (...args: unknown[]) =>
        new Promise((resolve, reject) =>
          method(...args, (error: unknown, bytes: number, given: unknown) =>
            error ? reject(error) : resolve({ [count]: bytes, [data]: given }),
          ),
        ),
    });
  }
  Object.assign(nodeFs.realpath as object, { native: withCallback("realpath", call("realpath")) });
  Object.assign(nodeFs.realpathSync as object, {
    native: (path: string, options?: BufferEncoding) => port.realpathSync.native(path, options),
  });
  nodeFs.ReadStream = streamClass(real.ReadStream, nodeFs);
  nodeFs.WriteStream = streamClass(real.WriteStream, nodeFs);
  return nodeFs as unknown as NodeFs;
}
