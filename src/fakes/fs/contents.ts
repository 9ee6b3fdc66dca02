import { AbortError, withCode } from "../node-errors.js";
import {
  DATA,
  type Encoding,
  INT32_MAX,
  isChunks,
  isData,
  type Options,
  readBoolean,
  readOptions,
  readPath,
  readThreeFlags,
  toBytes,
  wrongType,
} from "./arguments.js";
import { descriptor, isWritable, openPath, readable, resize, writeBytes } from "./descriptors.js";
import { type Disk, O } from "./disk.js";
import { type Code, must } from "./errors.js";
import { Handle, type OpenFile } from "./handles.js";
import { Directory, type File } from "./inodes.js";

/** From Node 26 an async write of up to this size is one job, which no signal stops half way. */
const ONE_JOB = 512 * 1024;
const COPYFILE_EXCL = 1;
const COPYFILE_FICLONE_FORCE = 4;

/** Options whose signal was already aborted when the call was made, so that no file is opened. */
export const abortedAtCall: WeakSet<object> = new WeakSet();

const isUtf8 = (encoding: Encoding): boolean => encoding === "utf8" || encoding === "utf-8";

function checkSignal({ signal }: Options): void {
  if (signal?.aborted) throw new AbortError(signal);
}

/** In place of a path, the sync methods take a descriptor and the async ones a handle. */
export function isOpenFile(isSync: boolean, path: unknown): boolean {
  return isSync ? typeof path === "number" && path === (path | 0) : path instanceof Handle;
}

function open(
  disk: Disk,
  isSync: boolean,
  path: unknown,
  syscall: string,
  flag: unknown,
  mode?: unknown,
): OpenFile {
  if (isOpenFile(isSync, path)) return descriptor(disk, isSync ? path : (path as Handle).fd, syscall);
  return openPath(
    disk,
    path,
    flag,
    mode,
    !isSync && disk.node >= 26 && syscall === "write" ? "options.flag" : "flags",
  );
}

export function readFile(disk: Disk, isSync: boolean, path: unknown, given: unknown): string | Buffer {
  const options = readOptions(given);
  const { encoding, flag } = options;
  if (disk.node >= 26 && options.buffer !== undefined) {
    if (ArrayBuffer.isView(options.buffer) || typeof options.buffer === "function")
      throw disk.refuse("the `buffer` option of readFile");
    throw wrongType(
      "options.buffer",
      "of type function or an instance of Buffer, TypedArray, or DataView",
      options.buffer,
    );
  }
  if (abortedAtCall.has(options)) checkSignal(options);
  const opened = open(
    disk,
    isSync,
    path,
    isSync && isUtf8(encoding) ? "read" : "fstat",
    isSync ? (flag ?? "r") : flag || "r",
  );
  if (!isSync) checkSignal(options);
  const file = readable(
    disk,
    opened,
    !isSync && disk.node >= 26 && !isOpenFile(isSync, path) ? readPath(path) : undefined,
  );
  if (file.size > INT32_MAX) {
    throw withCode(new RangeError(`File size (${file.size}) is greater than 2 GiB`), "ERR_FS_FILE_TOO_LARGE");
  }
  const { position } = opened;
  opened.position = Math.max(position, file.size);
  const isWholeText = isUtf8(encoding) && position === 0;
  if (isWholeText && file.text !== undefined) return file.text;
  disk.budget.spend(file.size, encoding ? "heap" : "bytes");
  if (isWholeText) return (file.text = file.bytes.view().toString());
  const bytes = file.bytes.copy(position);
  return encoding ? bytes.toString(encoding as BufferEncoding) : bytes;
}

/** ASCII that is all of a file stays a string, which needs no encoding now and no decoding later. */
function writeWhole(disk: Disk, opened: OpenFile, data: string | Buffer): void {
  const file = opened.node as File;
  if (typeof data === "string" && isWritable(opened) && file.size === 0 && opened.position === 0) {
    disk.replace(file, data);
    opened.position = data.length;
  } else writeBytes(disk, opened, typeof data === "string" ? Buffer.from(data) : data, undefined, true);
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
    if (!isData(data) && (isSync || !isChunks(data))) throw wrongType("data", DATA, data);
    const isAscii =
      typeof data === "string" &&
      isUtf8(options.encoding || "utf8") &&
      Buffer.byteLength(data) === data.length;
    const whole = isAscii ? data : isData(data) ? toBytes(data, options.encoding) : undefined;
    if (typeof data === "string") disk.budget.spendText(data);
    if (abortedAtCall.has(options)) checkSignal(options);
    if (whole?.length === 0 && isOpenFile(isSync, path)) return;
    const opened = open(disk, isSync, path, "write", options.flag || usualFlag, options.mode);
    if (whole === undefined) return writeChunks(disk, data as AsyncIterable<unknown>, options, opened);
    if (!isSync && (disk.node < 26 || options.flush || whole.length > ONE_JOB)) checkSignal(options);
    if (whole.length > 0) writeWhole(disk, opened, whole);
    if (!isSync) checkSignal(options);
  };
}

/** Each chunk takes a turn, as on a disk, so others can see the file grow and can abort the write. */
async function writeChunks(
  disk: Disk,
  chunks: AsyncIterable<unknown>,
  options: Options,
  opened: OpenFile,
): Promise<void> {
  const { engine } = disk;
  checkSignal(options);
  let written = 0;
  for await (const chunk of chunks) {
    checkSignal(options);
    if (++written > engine.callLimit(undefined)) {
      throw engine.problems.report(
        "limit",
        "The fs fake was given a stream that does not seem to end. End it, or raise `limits.calls`.",
      );
    }
    const bytes = toBytes(chunk, options.encoding);
    if (bytes.length > 0) writeBytes(disk, opened, bytes, undefined, true);
    await engine.time.turns.next();
    if (engine.isHalted) await new Promise(() => {});
    checkSignal(options);
  }
}

export const writeFile: ReturnType<typeof writer> = writer("w");
export const appendFile: ReturnType<typeof writer> = writer("a");

export function truncate(disk: Disk, isSync: boolean, path: unknown, length: unknown): void {
  const takesDescriptor = isSync && disk.node < 23 && typeof path === "number";
  resize(disk, takesDescriptor ? descriptor(disk, path, "ftruncate") : openPath(disk, path, "r+"), length);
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
  disk.budget.checkRoom(source.size);
  disk.noteRead(source);
  disk.write(file, source.bytes.copy(), 0);
  return undefined;
}

export function copyFile(disk: Disk, _isSync: boolean, src: unknown, dest: unknown, mode: unknown): void {
  const from = readPath(src, "src");
  const to = readPath(dest, "dest");
  must(copy(disk, from, to, readThreeFlags(mode)), "copyfile", from, to);
}
