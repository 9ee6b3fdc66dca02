import { AsyncResource } from "node:async_hooks";
import { EventEmitter } from "node:events";
import type { FSWatcher } from "node:fs";
import { iterableWatcher } from "../../port-logic/fs.js";
import { encodePath, type Options, readBoolean, readOptions, readPath } from "./arguments.js";
import type { Disk } from "./disk.js";
import { systemError, toText } from "./errors.js";
import type { Kind } from "./events.js";
import type { Node } from "./inodes.js";
import { READ } from "./walk.js";

/** Node's `FSWatcher`. */
class Watcher extends EventEmitter {
  readonly #disk: Disk;
  readonly #path: string;
  readonly #options: Options;
  readonly #stop: (() => void) | undefined;
  /** Listeners run in the context of the code that watches, and not of the code that writes. */
  readonly #context = new AsyncResource("FakeFsWatcher");
  /** The newest event, until it is delivered. */
  #last: { readonly key: string } | undefined;
  #isClosed = false;

  constructor(disk: Disk, path: string, node: Node | undefined, options: Options) {
    super();
    this.#disk = disk;
    this.#path = path;
    this.#options = options;
    const isRecursive = options.recursive === true;
    this.#stop = node && disk.events.listen(node, { isRecursive, hear: (...event) => this.#hear(...event) });
    if (node && options.persistent !== false) this.ref();
    if (options.signal?.aborted) process.nextTick(this.close);
    else options.signal?.addEventListener("abort", this.close);
  }

  readonly close = (): void => {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#stop?.();
    this.unref();
    this.#options.signal?.removeEventListener("abort", this.close);
    process.nextTick(() => this.emit("close"));
  };

  ref(): this {
    if (!this.#isClosed) this.#disk.handles.add(this, "watcher of", this.#path);
    return this;
  }

  /** A watcher that keeps no process alive may be left open. */
  unref(): this {
    this.#disk.handles.remove(this);
    return this;
  }

  #hear(kind: Kind, name: string | undefined, isDirectory: boolean): void {
    const event = { key: `${kind}/${name ?? ""}` };
    if (event.key === this.#last?.key) return;
    this.#last = event;
    const type = (kind === "attributes" || kind === "contents") && !isDirectory ? "change" : "rename";
    const filename = name ?? this.#path.slice(this.#path.lastIndexOf("/") + 1);
    const { engine } = this.#disk;
    this.#context.runInAsyncScope(async () => {
      await engine.time.turns.next();
      if (this.#last === event) this.#last = undefined;
      if (this.#isClosed || engine.refusesCaller()) return;
      try {
        this.emit("change", type, encodePath(filename, this.#options.encoding));
      } catch (error) {
        engine.problems.reportThrown("The listener of fs.watch", error);
      }
    });
  }
}

export function watch(disk: Disk, path: unknown, given: unknown, listener: unknown): FSWatcher {
  const options = readOptions(given);
  const raw = readPath(path);
  readBoolean(options.recursive ?? false, "options.recursive");
  if (disk.node >= 24 && options.ignore !== undefined) {
    throw disk.refuse("the `ignore` option of watch", "Leave those names out in the listener.");
  }
  const found = disk.find(raw, true);
  const refusal = typeof found === "string" ? found : disk.allows(found.node, READ) ? undefined : "EACCES";
  const mayBeMissing = disk.node >= 24 && options.throwIfNoEntry === false;
  if (refusal && !(refusal === "ENOENT" && mayBeMissing)) {
    throw Object.assign(systemError(refusal, "watch", toText(raw)), { filename: toText(raw) });
  }
  const watcher = new Watcher(disk, raw, typeof found === "string" ? undefined : found.node, options);
  const onChange = typeof given === "function" ? given : listener;
  if (onChange) watcher.on("change", onChange as () => void);
  return iterableWatcher(watcher as unknown as FSWatcher, options);
}
