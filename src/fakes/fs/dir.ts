import type { Dirent } from "node:fs";
import { posix } from "node:path";
import { withCode } from "../node-errors.js";
import {
  encodePath,
  fromUrl,
  type Options,
  readInteger,
  readOptions,
  readPath,
  UINT32_MAX,
} from "./arguments.js";
import { type Disk, O } from "./disk.js";
import { must } from "./errors.js";
import { Directory, direntOf, loadNodeFs } from "./inodes.js";

type Callback<T> = (error: unknown, value?: T) => void;

function enter(disk: Disk, path: unknown, namesPath: boolean): Directory {
  const raw = readPath(path);
  return must(disk.open(raw, O.DIRECTORY, 0), "opendir", namesPath ? raw : undefined) as Directory;
}

/** Each directory is listed when its turn comes, breadth first. */
function* walk(disk: Disk, top: Directory, topPath: unknown, options: Options): Generator<Dirent, null> {
  const pending = [[top, topPath] as const];
  for (const [directory, path] of pending) {
    disk.noteRead(directory);
    for (const [name, node] of directory.names().map((raw) => [raw, directory.entries.get(raw)!] as const)) {
      const entry = direntOf(encodePath(name, options.encoding), node, path);
      if (options.recursive && node instanceof Directory) {
        const child = posix.join(path as string, entry.name);
        pending.push([enter(disk, child, true), child]);
      }
      yield entry;
    }
  }
  return null;
}

/** Node's `Dir`. */
class Dir {
  readonly #disk: Disk;
  readonly #path: unknown;
  readonly #entries: Generator<Dirent, null>;
  #isClosed = false;

  constructor(disk: Disk, path: unknown, entries: Generator<Dirent, null>) {
    this.#disk = disk;
    this.#path = path;
    this.#entries = entries;
    disk.handles.add(this, "directory", readPath(path));
  }

  get path(): unknown {
    return this.#path;
  }

  readSync(): Dirent | null {
    this.#checkOpen();
    return this.#entries.next().value ?? null;
  }

  closeSync(): void {
    this.#checkOpen();
    this.#isClosed = true;
    this.#disk.handles.remove(this);
  }

  read(callback?: Callback<Dirent | null>): Promise<Dirent | null> | undefined {
    return this.#later(() => this.readSync(), callback);
  }

  close(callback?: Callback<void>): Promise<void> | undefined {
    return this.#later(() => this.closeSync(), callback);
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = await this.read());) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isClosed) await this.close();
  }

  #checkOpen(): void {
    if (this.#isClosed) throw withCode(new Error("Directory handle was closed"), "ERR_DIR_CLOSED");
  }

  #later<T>(work: () => T, callback: Callback<T> | undefined): Promise<T> | undefined {
    const result = new Promise<T>((resolve) => resolve(work())).finally(() =>
      this.#disk.engine.time.turns.next(),
    );
    if (!callback) return result;
    result.then(
      (value) => process.nextTick(callback, null, value),
      (error: unknown) => process.nextTick(callback, error),
    );
    return undefined;
  }
}

export function opendir(disk: Disk, isSync: boolean, path: unknown, given: unknown): object {
  const options = readOptions(given);
  const directory = enter(disk, path, !isSync);
  readInteger({ bufferSize: 1, ...options }.bufferSize, "options.bufferSize", 1, UINT32_MAX);
  // So that `instanceof` holds. It waits until now because `node:fs` is loaded on first use.
  Object.setPrototypeOf(Dir.prototype, loadNodeFs().Dir.prototype);
  return new Dir(disk, fromUrl(path), walk(disk, directory, fromUrl(path), options));
}
