import type { ReadStream, WriteStream } from "node:fs";
import type { Interface } from "node:readline";
import { COUNTED } from "../../port-logic/fs-callbacks.js";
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

type Counted = Record<string, unknown>;

/** What a read or a write gives. As in Node it has no prototype, and a literal is slow to drop its own. */
function counted(method: string, count: unknown, data: unknown): Counted {
  const names = COUNTED[method]!;
  const result = Object.create(null) as Counted;
  result[names[0]] = count;
  result[names[1]] = data;
  return result;
}

/** Node's `FileHandle`. Each method calls the port, so it is journaled, and can be scripted and made to fail. */
export class FileHandle extends Handle {
  readonly openedAs: number;
  readonly #fs: Methods;
  #fd: number;
  /** The calls that are under way, and the streams that are open. Closing waits for them. */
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
  readonly close = (): Promise<void> => this.#closeWith(this.#fs.close!);

  /** Keeps the file open for a stream, and gives what that calls when it is done. It closes the handle with `close`. */
  lend(close: AnyMethod): () => Promise<void> {
    this.#busy++;
    return () => {
      this.#release();
      return this.#closeWith(close);
    };
  }

  #closeWith(close: AnyMethod): Promise<void> {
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
  use<T>(syscall: string, call: () => unknown, present?: (value: unknown) => T): Promise<T> {
    let answer: Promise<unknown>;
    try {
      if (this.#fd === -1) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
      answer = Promise.resolve(call());
    } catch (error) {
      return Promise.reject(error);
    }
    this.#busy++;
    return answer.then((value) => {
      this.#release();
      return present ? present(value) : (value as T);
    }, this.#fail);
  }

  readonly #fail = (error: unknown): never => {
    this.#release();
    throw error;
  };

  #release(): void {
    if (--this.#busy === 0) this.#onIdle?.();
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

  read(...given: unknown[]): Promise<Counted> {
    const args = withReadBuffer(given);
    return this.#call("read", args, (count) => counted("read", count, args[0]));
  }

  readv(...args: unknown[]): Promise<Counted> {
    return this.#call("readv", args, (count) => counted("readv", count, args[0]));
  }

  write(...args: unknown[]): Promise<Counted> {
    const present = (count: unknown): Counted => counted("write", count, args[0]);
    return (args[0] as Partial<Buffer> | undefined)?.byteLength === 0
      ? this.use("write", () => 0, present)
      : this.#call("write", args, present);
  }

  writev(...args: unknown[]): Promise<Counted> {
    return this.#call("writev", args, (count) => counted("writev", count, args[0]));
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
