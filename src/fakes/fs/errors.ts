/** Linux's number for each code, and libuv's words. */
const CODES = {
  EACCES: [13, "permission denied"],
  EBADF: [9, "bad file descriptor"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EFBIG: [27, "file too large"],
  EINVAL: [22, "invalid argument"],
  EIO: [5, "i/o error"],
  EISDIR: [21, "illegal operation on a directory"],
  ELOOP: [40, "too many symbolic links encountered"],
  EMFILE: [24, "too many open files"],
  ENAMETOOLONG: [36, "name too long"],
  ENOENT: [2, "no such file or directory"],
  ENOSPC: [28, "no space left on device"],
  ENOTDIR: [20, "not a directory"],
  ENOTEMPTY: [39, "directory not empty"],
  ENOTSUP: [95, "operation not supported on socket"],
  EPERM: [1, "operation not permitted"],
  EROFS: [30, "read-only file system"],
  EXDEV: [18, "cross-device link not permitted"],
} as const;

/** Why the kernel refused. The disk gives these back in place of a result, since Node acts on many of them. */
export type Code = keyof typeof CODES;

/** An error as Node's `fs` throws it. */
export interface FsError extends Error {
  errno: number;
  code: string;
  syscall: string;
  path?: string;
  dest?: string;
}

const NOT_ASCII = /[\u0080-\uffff]/;

/** Linux names are bytes. The disk holds a path as a string with one character for each byte. */
export function toRaw(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

export function toText(raw: string): string {
  return NOT_ASCII.test(raw) ? Buffer.from(raw, "latin1").toString() : raw;
}

export const errnoOf = (code: Code): number => CODES[code][0];

export function systemError(code: Code, syscall: string, path?: string, dest?: string): FsError {
  const paths = `${path === undefined ? "" : ` '${path}'`}${dest === undefined ? "" : ` -> '${dest}'`}`;
  return Object.assign(
    new Error(`${code}: ${CODES[code][1]}, ${syscall}${paths}`),
    { errno: -errnoOf(code), code, syscall },
    path === undefined ? {} : { path },
    dest === undefined ? {} : { dest },
  );
}

/** The C library's words, which the parts of Node that are written in C++ use. */
export const C_WORDS: Partial<Record<Code, string>> = {
  EACCES: "Permission denied",
  EBUSY: "Device or resource busy",
  EEXIST: "File exists",
  EINVAL: "Invalid argument",
  EIO: "Input/output error",
  EISDIR: "Is a directory",
  ELOOP: "Too many levels of symbolic links",
  ENAMETOOLONG: "File name too long",
  ENOENT: "No such file or directory",
  ENOSPC: "No space left on device",
  ENOTDIR: "Not a directory",
  ENOTEMPTY: "Directory not empty",
};

/** Node's `SystemError`: a refusal of Node's own, with the nearest system code in `info`. */
export function nodeSystemError(
  code: string,
  title: string,
  nearest: Code,
  syscall: string,
  message: string,
  given: unknown,
  errno = errnoOf(nearest),
): Error {
  const path = String(given);
  const error = new Error(`${title}: ${syscall} returned ${nearest} (${message}) ${path}`);
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  const info = { code: nearest, message, path: given, syscall, errno };
  return Object.assign(error, { code, info, errno, syscall, path });
}

/** Gives the disk's result, or throws its refusal as Node does. The paths are raw. */
export function must<T extends object | undefined>(
  result: T | Code,
  syscall: string,
  path?: string,
  dest?: string,
): T {
  if (typeof result !== "string") return result;
  throw systemError(result, syscall, path && toText(path), dest && toText(dest));
}

/** Makes an error. `syscall` has a fitting default; `dest` is the second path of a rename, copy or link. */
type MakeError = (path?: string, details?: { readonly syscall?: string; readonly dest?: string }) => FsError;

/** These calls are made on an open file, so Node names no path in their errors. */
const ON_DESCRIPTOR = ["read", "write", "close", "fsync", "ftruncate"];

function named(code: Code, usual: string): MakeError {
  return (path, { syscall = usual, dest } = {}) =>
    systemError(code, syscall, ON_DESCRIPTOR.includes(syscall) ? undefined : path, dest);
}

/** The disk's failures, complete, for `journal.on(fs.writeFile).rejects(fsErrors.diskFull())`. */
export const fsErrors = {
  /** ENOENT, from `open`. */
  notFound: named("ENOENT", "open"),
  /** EEXIST, from `open`. */
  alreadyExists: named("EEXIST", "open"),
  /** EACCES, from `open`. */
  permissionDenied: named("EACCES", "open"),
  /** EPERM, from `chmod`. */
  notPermitted: named("EPERM", "chmod"),
  /** EISDIR, from `open`. */
  isDirectory: named("EISDIR", "open"),
  /** ENOTDIR, from `open`. */
  notDirectory: named("ENOTDIR", "open"),
  /** ENOTEMPTY, from `rmdir`. */
  notEmpty: named("ENOTEMPTY", "rmdir"),
  /** ENOSPC, from `write`. */
  diskFull: named("ENOSPC", "write"),
  /** EMFILE, from `open`. */
  tooManyOpenFiles: named("EMFILE", "open"),
  /** EROFS, from `open`. */
  readOnly: named("EROFS", "open"),
  /** EBUSY, from `rmdir`. */
  busy: named("EBUSY", "rmdir"),
  /** EXDEV, from `rename`. */
  crossDevice: named("EXDEV", "rename"),
  /** EIO, from `read`. */
  ioError: named("EIO", "read"),
} as const;
