import { Dirent, Stats } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { FileSystem } from "../../../src/ports/fs.js";
import { digest, settled } from "./sandbox.js";
import { Opened, Path, Room, type Step } from "./steps.js";

/** These differ from one disk, or one user, to the next. Only their types are compared. */
const LOCAL = /^(?:dev|ino|uid|gid|blksize|blocks|[acb].*ime.*|mtime)$/;

/** The kernel gives a closed descriptor's number to the next file, so one that is never open stands for it. */
const CLOSED = 999_999;

export function textOf({ text, form }: Path, root: string): string {
  if (form === "url") return join(root, text, ".") + (text.endsWith("/") ? "/" : "");
  return form === "absolute" ? `${root}/${text}` : text;
}

export function argumentOf(arg: unknown, root: string): unknown {
  if (!(arg instanceof Path)) return arg;
  const text = textOf(arg, root);
  return arg.form === "url" ? pathToFileURL(text) : arg.form === "buffer" ? Buffer.from(text) : text;
}

function describe(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(describe);
  if (Buffer.isBuffer(value)) return { bytes: digest(value) };
  if (typeof value !== "object" || value === null) return value;
  if ("buffer" in value && "bytesRead" in value) return [Object.getPrototypeOf(value), value.bytesRead];
  if (!("isFile" in value)) return value;
  const entry = value as Stats | Dirent;
  const kinds = [entry.isFile(), entry.isDirectory(), entry.isSymbolicLink(), entry.isFIFO()];
  if (entry instanceof Dirent) return { ...entry, kinds };
  const fields = Object.entries(entry).map(([key, field]) => {
    if (key.startsWith("mtime") && typeof field !== "object") {
      return [key, settled(entry.mtimeMs) === "recent" ? typeof field : field];
    }
    const isLocal = LOCAL.test(key) || (entry.isDirectory() && (key === "size" || key === "nlink"));
    return [key, isLocal ? typeof field : field];
  });
  return [entry.constructor.name, entry instanceof Stats, kinds, fields, settled(entry.mtime.getTime())];
}

/** The names of a stream's events in order, with their data, and how it ended. */
function follow(stream: any): Promise<unknown[]> {
  const events: unknown[] = [];
  for (const name of ["open", "ready", "end", "finish"]) stream.on(name, () => events.push(name));
  stream.on("data", (chunk: unknown) => events.push(chunk));
  stream.on("error", (error: Error) => events.push({ ...error, message: error.message }));
  return new Promise((resolve) =>
    stream.on("close", () => resolve([...events, stream.bytesRead, stream.bytesWritten, stream.constructor])),
  );
}

/** One of the two disks, with what the steps have opened on it. */
export class Side {
  readonly opened = { descriptor: [] as number[], handle: [] as FileHandle[] };
  #made = 0;

  constructor(
    readonly fs: FileSystem,
    readonly root: string,
  ) {}

  async perform(step: Step) {
    const args = step.args.map((arg) => this.#argument(arg));
    try {
      const value = describe(await this.#call(step, args));
      return { value, filled: describe(args.filter((_, at) => step.args[at] instanceof Room)) };
    } catch (thrown) {
      const error = thrown as NodeJS.ErrnoException;
      const fields = { ...error, name: error.name, message: error.message, isError: error instanceof Error };
      // JavaScript's own complaints, as of options that are null, quote the source that made them.
      if (error.constructor === TypeError && !error.code) return { error: "TypeError" };
      if (step.method !== "mkdtemp" || step.isSync) return { error: fields };
      const message = fields.message.replace(/\w{6}'$/, "");
      return { error: { ...fields, path: fields.path?.slice(0, -6), message } };
    }
  }

  async closeAll() {
    for (const fd of this.opened.descriptor) if (fd !== CLOSED) this.fs.closeSync(fd);
    for (const handle of this.opened.handle) await handle.close();
  }

  #argument(arg: unknown): unknown {
    if (arg instanceof Opened) return this.opened[arg.kind][arg.choice % this.opened[arg.kind].length];
    if (!(arg instanceof Room)) return argumentOf(arg, this.root);
    return Array.isArray(arg.size)
      ? arg.size.map((size) => Buffer.alloc(size, 7))
      : Buffer.alloc(arg.size, 7);
  }

  async #call({ method, isSync, args: [first] }: Step, args: any[]): Promise<unknown> {
    if (method.startsWith("handle.")) return args[0][method.slice("handle.".length)](...args.slice(1));
    if (method.endsWith("Stream")) {
      const create = method === "readStream" ? "createReadStream" : "createWriteStream";
      const stream = first instanceof Opened ? args[0][create](args[1]) : this.fs[create](args[0], args[1]);
      const events = follow(stream);
      for (const chunk of args[2] ?? []) stream.write(chunk);
      if (method === "writeStream") stream.end();
      return events;
    }
    const result = (this.fs as any)[isSync ? `${method}Sync` : method](...args);
    if (result instanceof Promise === isSync) return "the wrong timing";
    const value = await result;
    switch (method) {
      case "open":
        return this.opened[isSync ? "descriptor" : "handle"].push(value as never);
      case "close":
        this.opened.descriptor[this.opened.descriptor.indexOf(args[0])] = CLOSED;
        return value;
      case "opendir": {
        // A real directory is read in the order of a hash.
        const entries: Dirent[] = [];
        for await (const entry of value) entries.push(entry);
        const key = (entry: Dirent) => `${entry.parentPath}\0${entry.name}`;
        return [value.path, entries.sort((a, b) => (key(a) < key(b) ? -1 : 1))];
      }
      case "mkdtemp": {
        // The two sides draw different names, so the directory is given one that they share.
        const [, prefix] = /^(.*)[a-zA-Z\d]{6}$/.exec(value)!;
        this.fs.renameSync(value, `${prefix}-${String(this.#made++).padStart(5, "0")}`);
        return prefix;
      }
      default:
        return value;
    }
  }
}
