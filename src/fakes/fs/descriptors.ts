import {
  DATA,
  INT32_MAX,
  outOfRange,
  readFlags,
  readInteger,
  readMode,
  readObject,
  readPath,
  toBytes,
  wrongType,
  wrongValue,
} from "./arguments.js";
import { type Disk, O } from "./disk.js";
import { must, systemError } from "./errors.js";
import type { OpenFile } from "./handles.js";
import { Directory, type File } from "./inodes.js";

/** O_NOCTTY, O_NONBLOCK, O_DSYNC, O_CLOEXEC and O_SYNC change nothing that can be seen in a file. */
const IDLE_FLAGS = 0o400 | 0o4000 | 0o10000 | 0o2000000 | 0o4010000;
const KNOWN_FLAGS = Object.values(O).reduce<number>((all, flag) => all | flag, IDLE_FLAGS);
const LARGEST_FILE = 2 ** 44 - 4096;
const STANDARD_ERROR = 2;

export const isWritable = ({ flags }: Pick<OpenFile, "flags">): boolean =>
  (flags & (O.WRONLY | O.RDWR)) !== 0;

/** Opens a file for the length of one call. */
export function openPath(disk: Disk, path: unknown, flag: unknown, mode?: unknown, name?: string): OpenFile {
  const raw = readPath(path);
  const flags = readFlags(flag, name);
  if (flags & ~KNOWN_FLAGS || (flags & O.WRONLY && flags & O.RDWR)) {
    throw disk.refuse(
      `the open flags 0o${flags.toString(8)}`,
      `Use a string such as "wx", or Linux's values.`,
    );
  }
  return { node: must(disk.open(raw, flags, readMode(mode ?? 0o666)), "open", raw), flags, position: 0 };
}

/** What a descriptor stands for. If it is not open, `syscall` fails. */
export function descriptor(disk: Disk, fd: unknown, syscall: string): OpenFile {
  const opened = disk.handles.file(fd);
  if (opened) return opened;
  if (readInteger(fd, "fd", 0, INT32_MAX) <= STANDARD_ERROR) {
    throw disk.refuse("standard input and output", "Put them behind a port of your own, with definePort.");
  }
  throw systemError("EBADF", syscall);
}

export function open(disk: Disk, _isSync: boolean, path: unknown, flag: unknown, mode: unknown): number {
  return disk.handles.addFile(openPath(disk, path, flag ?? "r", mode), readPath(path));
}

export function close(disk: Disk, _isSync: boolean, fd: unknown): void {
  descriptor(disk, fd, "close");
  disk.handles.remove(fd);
}

export function fsync(disk: Disk, _isSync: boolean, fd: unknown): void {
  descriptor(disk, fd, "fsync");
}

export function fdatasync(disk: Disk, _isSync: boolean, fd: unknown): void {
  descriptor(disk, fd, "fdatasync");
}

export function resize(disk: Disk, opened: OpenFile, length: unknown = 0): void {
  const size = readInteger(length, "len", Number.MIN_SAFE_INTEGER);
  if (!isWritable(opened)) throw systemError("EINVAL", "ftruncate");
  if (size > LARGEST_FILE) throw systemError("EFBIG", "ftruncate");
  disk.resize(opened.node as File, Math.max(size, 0));
}

export function ftruncate(disk: Disk, _isSync: boolean, fd: unknown, length: unknown): void {
  resize(disk, descriptor(disk, fd, "ftruncate"), length);
}

/** The file, which is about to be read. A failure names `path`, if that is given. */
export function readable(disk: Disk, { node, flags }: OpenFile, path?: string): File {
  const file = must(flags & O.WRONLY ? "EBADF" : node instanceof Directory ? "EISDIR" : node, "read", path);
  disk.noteRead(file);
  return file;
}

function readBytes(disk: Disk, opened: OpenFile, target: Uint8Array, at: number | undefined): number {
  const length = readable(disk, opened).bytes.read(target, at ?? opened.position);
  if (at === undefined) opened.position += length;
  return length;
}

/** Linux appends to a file that was opened for that, even when it is given a position. */
export function writeBytes(
  disk: Disk,
  opened: OpenFile,
  bytes: Uint8Array,
  at: number | undefined,
  isOwn = false,
): number {
  if (!isWritable(opened)) throw systemError("EBADF", "write");
  if (bytes.length === 0) return 0;
  const file = opened.node as File;
  const start = opened.flags & O.APPEND ? file.size : (at ?? opened.position);
  if (start >= LARGEST_FILE) throw systemError("EFBIG", "write");
  if (disk.room === "half") disk.write(file, bytes.subarray(0, bytes.length >> 1), start, false);
  if (disk.room) throw systemError("ENOSPC", "write");
  disk.write(file, bytes, start, isOwn);
  if (at === undefined) opened.position = start + bytes.length;
  return bytes.length;
}

/** Anything but a place in the file means the current position. */
const toPlace = (position: unknown): number | undefined =>
  Number.isSafeInteger(position) && (position as number) >= 0 ? (position as number) : undefined;

function bytesOf(view: ArrayBufferView, offset = 0, length = view.byteLength): Uint8Array {
  return view instanceof Uint8Array && length === view.length
    ? view
    : new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

/** The `offset`, `length` and `position` that follow a buffer, one by one or as options. */
function readRange(
  view: ArrayBufferView,
  rest: unknown[],
): [offset: number, length: unknown, position: unknown] {
  let [offset, length, position] = rest;
  if (typeof offset === "object") ({ offset, length, position } = (offset ?? {}) as Record<string, unknown>);
  const start = readInteger(offset ?? 0, "offset", 0);
  return [start, length ?? view.byteLength - start, position];
}

function slice(view: ArrayBufferView, offset: number, length: number): Uint8Array {
  const room = view.byteLength - offset;
  if (length < 0) throw outOfRange("length", ">= 0", length);
  if (length > room) throw outOfRange("length", `<= ${room}`, length);
  return bytesOf(view, offset, readInteger(length, "length", 0, INT32_MAX));
}

export function read(disk: Disk, isSync: boolean, fd: unknown, buffer: unknown, ...rest: unknown[]): number {
  if (!ArrayBuffer.isView(buffer))
    throw wrongType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  // Only the sync method takes a null offset for empty options.
  if (!isSync) rest[0] ??= 0;
  // With nothing after it, the sync method takes its third argument for options.
  const hasOptions = rest.length <= 1 || typeof rest[0] === "object";
  if (isSync && hasOptions) readObject(rest[0] ?? {});
  const [offset, given, position] = readRange(buffer, rest);
  const length = ((isSync && !hasOptions ? rest[1] : given) as number) | 0;
  const at = typeof position === "bigint" ? Number(position) : (position ?? -1);
  if (typeof at !== "number") throw wrongType("position", "of type bigint or integer", at);
  readInteger(at, "position", -1);
  if (length === 0) return 0;
  if (buffer.byteLength === 0) throw wrongValue("buffer", "is empty and cannot be written", buffer);
  const target = slice(buffer, offset, length);
  return readBytes(disk, descriptor(disk, fd, "read"), target, toPlace(at));
}

function readBuffers(buffers: unknown): Uint8Array[] {
  if (!Array.isArray(buffers) || !buffers.every((item) => ArrayBuffer.isView(item))) {
    throw wrongType("buffers", "an ArrayBufferView[]", buffers);
  }
  return buffers.map((view) => bytesOf(view));
}

export function readv(
  disk: Disk,
  _isSync: boolean,
  fd: unknown,
  buffers: unknown,
  position: unknown,
): number {
  const targets = readBuffers(buffers);
  if (targets.length === 0) throw systemError("EINVAL", "read");
  const opened = descriptor(disk, fd, "read");
  const at = toPlace(position);
  let length = 0;
  for (const target of targets)
    length += readBytes(disk, opened, target, at === undefined ? at : at + length);
  return length;
}

export function write(disk: Disk, _isSync: boolean, fd: unknown, data: unknown, ...rest: unknown[]): number {
  if (ArrayBuffer.isView(data)) {
    const [offset, length, position] = readRange(data, rest);
    if (offset > data.byteLength) throw outOfRange("offset", `<= ${data.byteLength}`, offset);
    const bytes = slice(data, offset, typeof length === "number" ? length : data.byteLength - offset);
    return writeBytes(disk, descriptor(disk, fd, "write"), bytes, toPlace(position));
  }
  if (typeof data !== "string") throw wrongType("buffer", DATA, data);
  const [position, encoding] = rest as [unknown, string];
  if (encoding === "hex" && data.length % 2 === 1) {
    throw wrongValue("encoding", `is invalid for data of length ${data.length}`, encoding);
  }
  const bytes = toBytes(data, Buffer.isEncoding(encoding) ? encoding : "utf8");
  return writeBytes(disk, descriptor(disk, fd, "write"), bytes, toPlace(position), true);
}

export function writev(
  disk: Disk,
  _isSync: boolean,
  fd: unknown,
  buffers: unknown,
  position: unknown,
): number {
  const pieces = readBuffers(buffers);
  if (pieces.length === 0) return 0;
  return writeBytes(disk, descriptor(disk, fd, "write"), Buffer.concat(pieces), toPlace(position), true);
}
