import type { ReadStream, WriteStream } from "node:fs";
import type { Interface } from "node:readline";
import { type AnyMethod, withReadBuffer } from "../../port-logic/fs.js";
import { lazy } from "../load.js";
import { withCode } from "../node-errors.js";
import { Handle } from "./handles.js";

const loadReadline = lazy<typeof import("node:readline")>("node:readline");
const WEB_CHUNK = 16_384;

/** The fake's own methods, by name. */
export type Methods = Readonly<Record<string, AnyMethod>>;

const invalidState = (words: string): Error =>
  withCode(new Error(`Invalid state: The FileHandle is ${words}`), "ERR_INVALID_STATE");

/** Node's `FileHandle`. Each method calls the port, so it is journaled, and can be scripted and made to fail. */
export class FileHandle extends Handle {
  readonly openedAs: number;
  readonly #fs: Methods;
  #fd: number;
  /** The calls that are under way. Closing waits for them. */
  #busy = 0;
  #onIdle: (() => void) | undefined;
  #closing: Promise<void> | undefined;
  #isLocked = false;

  constructor(fs: Methods, fd: number) {
    super();
    this.#fs = fs;
    this.#fd = this.openedAs = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  /** As in Node, it is bound to its handle. */
  readonly close = (): Promise<void> => this.closeWith(this.#fs.close!);

  /** For a stream, which closes its handle in a call of its own. */
  closeWith(close: AnyMethod): Promise<void> {
    if (this.#fd === -1) return Promise.resolve();
    if (this.#closing) return this.#closing;
    this.#closing = new Promise((resolve) =>
      this.#whenIdle(() => {
        resolve(close(this.#fd) as Promise<void>);
        this.#fd = -1;
      }),
    );
    this.emit("close");
    return this.#closing;
  }

  /** Makes a call on the open file. `present` makes the handle's result from the port's. */
  async use<T>(syscall: string, call: () => unknown, present?: (value: unknown) => T): Promise<T> {
    if (this.#fd === -1) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    this.#busy++;
    try {
      const value = await call();
      return present ? present(value) : (value as T);
    } finally {
      if (--this.#busy === 0) this.#onIdle?.();
    }
  }

  #whenIdle(act: () => void): void {
    if (this.#busy === 0) act();
    else this.#onIdle = act;
  }

  #call<T = void>(
    method: string,
    args: readonly unknown[] = [],
    present?: (value: unknown) => T,
  ): Promise<T> {
    return this.use(method, () => this.#fs[method]!(this.#fd, ...args), present);
  }

  read(...given: unknown[]): Promise<{ bytesRead: unknown }> {
    const args = withReadBuffer(given);
    return this.#call("read", args, (bytesRead) => ({ __proto__: null, bytesRead, buffer: args[0] }));
  }

  readv(...args: unknown[]): Promise<object> {
    return this.#call("readv", args, (bytesRead) => ({ __proto__: null, bytesRead, buffers: args[0] }));
  }

  write(...args: unknown[]): Promise<object> {
    const buffer = args[0] as Partial<Buffer> | undefined;
    const present = (bytesWritten: unknown): object => ({ __proto__: null, bytesWritten, buffer });
    return buffer?.byteLength === 0
      ? this.use("write", () => 0, present)
      : this.#call("write", args, present);
  }

  writev(...args: unknown[]): Promise<object> {
    return this.#call("writev", args, (bytesWritten) => ({
      __proto__: null,
      bytesWritten,
      buffers: args[0],
    }));
  }

  readFile(...args: unknown[]): Promise<unknown> {
    return this.use("readFile", () => this.#fs.readFile!(this, ...args));
  }

  writeFile(...args: unknown[]): Promise<void> {
    return this.use("writeFile", () => this.#fs.writeFile!(this, ...args));
  }

  appendFile(...args: unknown[]): Promise<void> {
    return this.use("writeFile", () => this.#fs.appendFile!(this, ...args));
  }

  stat(...args: unknown[]): Promise<unknown> {
    return this.#call("fstat", args);
  }

  truncate(length: unknown = 0): Promise<void> {
    return this.#call("ftruncate", [length]);
  }

  chmod(mode: unknown): Promise<void> {
    return this.#call("fchmod", [mode]);
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return this.#call("fchown", [uid, gid]);
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return this.#call("futimes", [atime, mtime]);
  }

  sync(): Promise<void> {
    return this.#call("fsync");
  }

  datasync(): Promise<void> {
    return this.#call("fdatasync");
  }

  createReadStream(options?: object): ReadStream {
    return this.#fs.createReadStream!(undefined, { ...options, fd: this }) as ReadStream;
  }

  createWriteStream(options?: object): WriteStream {
    return this.#fs.createWriteStream!(undefined, { ...options, fd: this }) as WriteStream;
  }

  readLines(options?: object): Interface {
    return loadReadline().createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream({ autoClose = false } = {}): ReadableStream {
    if (this.#fd === -1) throw invalidState("closed");
    if (this.#closing) throw invalidState("closing");
    if (this.#isLocked) throw invalidState("locked");
    this.#isLocked = true;
    const finish = async (): Promise<void> => (autoClose ? this.close() : undefined);
    return new ReadableStream({
      type: "bytes",
      autoAllocateChunkSize: WEB_CHUNK,
      cancel: finish,
      pull: async (controller) => {
        const request = controller.byobRequest!;
        const { bytesRead } = this.#closing ? { bytesRead: 0 } : await this.read(request.view);
        if (bytesRead === 0) {
          await finish();
          controller.close();
        }
        request.respond(bytesRead as number);
      },
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
