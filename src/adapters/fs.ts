import { badArgument } from "../options/index.js";
import {
  type AnyMethod,
  callbackRefusal,
  hasCallback,
  iterableWatcher,
  ON_DESCRIPTORS,
  ON_PATHS,
} from "../port-logic/fs.js";
import type { FileSystem } from "../ports/fs.js";

function refusingCallbacks(name: string, method: AnyMethod): AnyMethod {
  return (...args) => {
    if (hasCallback(args)) throw badArgument(callbackRefusal(name));
    return method(...args);
  };
}

/** The real disk, through Node's own methods. */
export function createNodeFs(): FileSystem {
  const fs = process.getBuiltinModule("node:fs");
  const port: Record<string, unknown> = {
    createReadStream: fs.createReadStream,
    createWriteStream: fs.createWriteStream,
    watch: (...args: Parameters<typeof fs.watch>) => iterableWatcher(fs.watch(...args), args[1]),
  };
  const addTwins = (
    name: Exclude<keyof FileSystem, `${string}Sync` | `create${string}` | "watch">,
    method: unknown,
  ): void => {
    port[name] = refusingCallbacks(name, method as AnyMethod);
    port[`${name}Sync`] = fs[`${name}Sync`];
  };
  for (const name of ON_PATHS) addTwins(name, fs.promises[name]);
  for (const name of ON_DESCRIPTORS) {
    const method = fs[name] as AnyMethod;
    addTwins(
      name,
      (fd: unknown, ...rest: unknown[]) =>
        new Promise((resolve, reject) => {
          // Node finds the callback of `read` by counting arguments, so those that are left out become options.
          const [buffer, offset, length, position] = rest;
          const args =
            name === "read" && typeof offset !== "object" ? [buffer, { offset, length, position }] : rest;
          method(fd, ...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)));
        }),
    );
  }
  if ("glob" in fs) addTwins("glob", fs.promises.glob);
  addTwins("exists", (path: string) =>
    fs.promises.access(path).then(
      () => true,
      () => false,
    ),
  );
  return port as unknown as FileSystem;
}
