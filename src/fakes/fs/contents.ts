import { AbortError, withCode } from "../node-errors.js";
import {
  type Encoding,
  INT32_MAX,
  type Options,
  readBoolean,
  readFlags,
  readInteger,
  readMode,
  readOptions,
  readPath,
  readThreeFlags,
  wrongType,
} from "./arguments.js";
import { type Disk, O } from "./disk.js";
import { type Code, must, systemError } from "./errors.js";
import { Directory, type File } from "./inodes.js";

/** O_NOCTTY, O_NONBLOCK, O_DSYNC, O_CLOEXEC and O_SYNC change nothing that can be seen in a file. */
const IDLE_FLAGS = 0o400 | 0o4000 | 0o10000 | 0o2000000 | 0o4010000;
const KNOWN_FLAGS = Object.values(O).reduce<number>((all, flag) => all | flag, IDLE_FLAGS);
const LARGEST_FILE = 2 ** 44 - 4096;
const COPYFILE_EXCL = 1;
const COPYFILE_FICLONE_FORCE = 4;

/** Options whose signal was already aborted when the call was made, so that no file is opened. */
export const abortedAtCall: WeakSet<object> = new WeakSet();

const isUtf8 = (encoding: Encoding): boolean => encoding === "utf8" || encoding === "utf-8";

function checkSignal({ signal }: Options): void {
  if (signal?.aborted) throw new AbortError(signal);
}

function open(
  disk: Disk,
  isSync: boolean,
  path: unknown,
  flag: unknown,
  mode: unknown,
): [node: File | Directory, flags: number] {
  if (
    isSync
      ? typeof path === "number" && path === (path | 0)
      : typeof (path as { fd?: unknown } | null)?.fd === "number"
  ) {
    throw disk.engine.problems.report(
      "unsupported",
      "The fs fake has no file descriptors or handles. Give it a path, or use the `tempDir` fixture and a real disk.",
    );
  }
  const raw = readPath(path);
  const flags = readFlags(flag);
  if (flags & ~KNOWN_FLAGS || (flags & O.WRONLY && flags & O.RDWR)) {
    throw disk.engine.problems.report(
      "unsupported",
      `The fs fake does not model the open flags 0o${flags.toString(8)}. Use a string such as "wx", or Linux's values.`,
    );
  }
  return [must(disk.open(raw, flags, readMode(mode ?? 0o666)), "open", raw), flags];
}

export function readFile(disk: Disk, isSync: boolean, path: unknown, given: unknown): string | Buffer {
  const options = readOptions(given);
  const { encoding, flag } = options;
  if (abortedAtCall.has(options)) checkSignal(options);
  const [file, flags] = open(disk, isSync, path, isSync ? (flag ?? "r") : flag || "r", undefined);
  if (!isSync) checkSignal(options);
  if (flags & O.WRONLY) throw systemError("EBADF", "read");
  if (file instanceof Directory) throw systemError("EISDIR", "read");
  if (file.size > INT32_MAX) {
    throw withCode(new RangeError(`File size (${file.size}) is greater than 2 GiB`), "ERR_FS_FILE_TOO_LARGE");
  }
  disk.noteRead(file);
  if (isUtf8(encoding) && file.text !== undefined) return file.text;
  disk.spend(file.size, encoding ? "heap" : "bytes");
  if (isUtf8(encoding)) return (file.text = file.view().toString());
  return encoding ? file.view().toString(encoding as BufferEncoding) : Buffer.from(file.view());
}

/** A private copy of a string or a view of bytes. */
export function toBytes(data: unknown, encoding: Encoding): Buffer {
  return ArrayBuffer.isView(data)
    ? Buffer.from(new Uint8Array(data.buffer, data.byteOffset, data.byteLength))
    : Buffer.from(data as string, (encoding || "utf8") as BufferEncoding);
}

export const isData = (data: unknown): boolean => typeof data === "string" || ArrayBuffer.isView(data);

export function isChunks(data: unknown): data is AsyncIterable<unknown> {
  return !isData(data) && (Symbol.iterator in Object(data) || Symbol.asyncIterator in Object(data));
}

function writer(usualFlag: string) {
  return (
    disk: Disk,
    isSync: boolean,
    path: unknown,
    data: unknown,
    given: unknown,
  ): void | Promise<void> => {
    const options = readOptions(given);
    readBoolean(options.flush ?? false, "options.flush");
    if (!isData(data) && (isSync || !isChunks(data))) {
      throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    }
    const whole = isData(data) ? toBytes(data, options.encoding) : undefined;
    if (typeof data === "string" && data !== disk.lastText) disk.spend((disk.lastText = data).length, "heap");
    if (abortedAtCall.has(options)) checkSignal(options);
    const [file, flags] = open(disk, isSync, path, options.flag || usualFlag, options.mode);
    if (!isSync) checkSignal(options);
    let position = 0;
    const write = (bytes: Buffer): void => {
      if (bytes.length === 0) return;
      if (file instanceof Directory || !(flags & (O.WRONLY | O.RDWR))) throw systemError("EBADF", "write");
      disk.write(file, bytes, flags & O.APPEND ? file.size : position);
      position += bytes.length;
    };
    if (!whole) return writeChunks(disk, data as AsyncIterable<unknown>, options, write);
    write(whole);
    // With a byte for each character, the text is ASCII, and reading it back needs no decoding.
    const isAscii =
      typeof data === "string" && data.length === whole.length && isUtf8(options.encoding || "utf8");
    if (isAscii && flags & O.TRUNC) (file as File).text = data;
  };
}

/** Each chunk takes a turn, as on a disk, so others can see the file grow and can abort the write. */
async function writeChunks(
  { engine }: Disk,
  chunks: AsyncIterable<unknown>,
  options: Options,
  write: (bytes: Buffer) => void,
): Promise<void> {
  let written = 0;
  for await (const chunk of chunks) {
    checkSignal(options);
    if (++written > engine.callLimit(undefined)) {
      throw engine.problems.report(
        "limit",
        "The fs fake was given a stream that does not seem to end. End it, or raise `limits.calls`.",
      );
    }
    write(toBytes(chunk, options.encoding));
    await engine.time.turns.next();
    if (engine.isHalted) await new Promise(() => {});
    checkSignal(options);
  }
}

export const writeFile: ReturnType<typeof writer> = writer("w");
export const appendFile: ReturnType<typeof writer> = writer("a");

export function truncate(disk: Disk, isSync: boolean, path: unknown, length: unknown = 0): void {
  const [file] = open(disk, isSync && disk.node < 23, path, "r+", undefined);
  const size = readInteger(length, "len", Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  if (size > LARGEST_FILE) throw systemError("EFBIG", "ftruncate");
  disk.resize(file as File, Math.max(size, 0));
}

/** Copies as libuv does: once the destination is open, a failure removes it. */
export function copy(disk: Disk, from: string, to: string, mode: number, failure?: Code): Code | undefined {
  const source = disk.open(from, 0, 0);
  if (typeof source === "string") return source;
  const { atime, mtime } = source;
  const target = disk.open(to, O.WRONLY | O.CREAT | (mode & COPYFILE_EXCL ? O.EXCL : 0), source.mode);
  if (typeof target === "string") return target;
  if (target === source) return undefined;
  const file = target as File;
  disk.resize(file, 0);
  file.mode = source.mode;
  if (disk.libuv >= 49) Object.assign(file, { atime, mtime });
  if (mode & COPYFILE_FICLONE_FORCE) failure = "ENOTSUP";
  if (source instanceof Directory || failure) {
    disk.unlink(to);
    return source instanceof Directory ? "EISDIR" : failure;
  }
  if (source.size === 0) return undefined;
  disk.spend(source.hole);
  disk.noteRead(source);
  disk.write(file, Buffer.from(source.view()), 0);
  return undefined;
}

export function copyFile(disk: Disk, _isSync: boolean, src: unknown, dest: unknown, mode: unknown): void {
  const from = readPath(src, "src");
  const to = readPath(dest, "dest");
  must(copy(disk, from, to, readThreeFlags(mode)), "copyfile", from, to);
}
