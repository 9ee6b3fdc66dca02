import { fileURLToPath } from "node:url";
import { inspect, types } from "node:util";
import { isRecord } from "../../options/index.js";
import { withCode } from "../node-errors.js";
import { O } from "./disk.js";
import { toRaw, toText } from "./errors.js";

export const INT32_MAX: number = 2 ** 31 - 1;
export const UINT32_MAX: number = 2 ** 32 - 1;

export type Encoding = BufferEncoding | "buffer" | null | undefined;

/** The options of any method, of which only the encoding and the signal have been checked. */
export interface Options {
  readonly encoding?: Encoding;
  readonly signal?: AbortSignal;
  readonly [name: string]: unknown;
}

const kind = (name: string): string => (name.includes(".") ? "property" : "argument");

function received(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    return value.constructor ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  if (typeof value !== "string") return `type ${typeof value} (${inspect(value)})`;
  const short = value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type string (${short.includes("'") ? JSON.stringify(short) : `'${short}'`})`;
}

export function wrongType(name: string, expected: string, value: unknown): TypeError {
  const message = `The "${name}" ${kind(name)} must be ${expected}. Received ${received(value)}`;
  return withCode(new TypeError(message), "ERR_INVALID_ARG_TYPE");
}

export function wrongValue(name: string, reason: string, value: unknown): TypeError {
  const shown = inspect(value).replace(/(?<=^.{128}).+/s, "...");
  const message = `The ${kind(name)} '${name}' ${reason}. Received ${shown}`;
  return withCode(new TypeError(message), "ERR_INVALID_ARG_VALUE");
}

export function readBoolean(value: unknown, name: string): boolean {
  if (typeof value !== "boolean") throw wrongType(name, "of type boolean", value);
  return value;
}

export function outOfRange(name: string, range: string, value: number | bigint): RangeError {
  const isLong = (typeof value === "bigint" || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const shown = inspect(value, { numericSeparator: isLong });
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return withCode(new RangeError(message), "ERR_OUT_OF_RANGE");
}

export function readInteger(
  value: unknown,
  name: string,
  min: number,
  max = Number.MAX_SAFE_INTEGER,
): number {
  if (typeof value !== "number") throw wrongType(name, "of type number", value);
  const isWhole = Number.isInteger(value);
  if (isWhole && value >= min && value <= max) return value;
  throw outOfRange(name, isWhole ? `>= ${min} && <= ${max}` : "an integer", value);
}

export function readObject(value: unknown, name = "options"): Options {
  if (!isRecord(value)) throw wrongType(name, "of type object", value);
  return value;
}

export const DATA = "of type string or an instance of Buffer, TypedArray, or DataView";

export const isData = (data: unknown): boolean => typeof data === "string" || ArrayBuffer.isView(data);

export function isChunks(data: unknown): data is AsyncIterable<unknown> {
  return !isData(data) && (Symbol.iterator in Object(data) || Symbol.asyncIterator in Object(data));
}

/** A private copy of a string or a view of bytes. */
export function toBytes(data: unknown, encoding: Encoding): Buffer {
  return ArrayBuffer.isView(data)
    ? Buffer.from(new Uint8Array(data.buffer, data.byteOffset, data.byteLength))
    : Buffer.from(data as string, (encoding || "utf8") as BufferEncoding);
}

/** Permission bits, as a number or in octal digits. */
export function readMode(value: unknown, name = "mode"): number {
  if (typeof value !== "string") return readInteger(value ?? undefined, name, 0, UINT32_MAX);
  if (/^[0-7]+$/.test(value)) return readMode(Number.parseInt(value, 8), name);
  throw wrongValue(name, "must be a 32-bit unsigned integer or an octal string", value);
}

/** The `mode` of `access` and `copyFile`: three flags. */
export function readThreeFlags(value: unknown): number {
  if (value === undefined || value === null) return 0;
  if (typeof value !== "number") {
    throw withCode(new TypeError("mode must be int32 or null/undefined"), "ERR_INVALID_ARG_TYPE");
  }
  if (value > -1 && value < 8) return Math.trunc(value);
  const range = Number.isFinite(value) ? ": >= 0 && <= 7" : "";
  throw withCode(new RangeError(`mode is out of range${range}`), "ERR_OUT_OF_RANGE");
}

/** A file URL as its path; anything else as it is. */
export function fromUrl(value: unknown): unknown {
  const url = value as (Partial<URL> & { auth?: unknown; path?: unknown }) | null | undefined;
  const isUrl = url?.href && url.protocol && url.auth === undefined && url.path === undefined;
  return isUrl ? fileURLToPath(url as URL) : value;
}

/** A string, bytes or file URL as a raw path. */
export function readPath(value: unknown, name = "path"): string {
  const path = typeof value === "string" ? value : fromUrl(value);
  let raw: string;
  if (typeof path === "string") raw = toRaw(path);
  else if (types.isUint8Array(path)) raw = Buffer.from(path).toString("latin1");
  else throw wrongType(name, "of type string or an instance of Buffer or URL", path);
  if (raw.includes("\0")) {
    throw wrongValue(name, "must be a string, Uint8Array, or URL without null bytes", path);
  }
  return raw;
}

/** A raw path or name in the encoding that the caller asked for. */
export function encodePath(raw: string, encoding: Encoding): string | Buffer {
  if (!encoding) return toText(raw);
  const bytes = Buffer.from(raw, "latin1");
  return encoding === "buffer" ? bytes : bytes.toString(encoding);
}

const NO_OPTIONS: Options = {};

/** An object of options, or an encoding alone. */
export function readOptions(value: unknown): Options {
  if (value === undefined || value === null || typeof value === "function") return NO_OPTIONS;
  if (typeof value !== "string" && typeof value !== "object") {
    throw wrongType("options", "one of type string or object", value);
  }
  const options = (typeof value === "string" ? { encoding: value } : value) as Options;
  const { encoding, signal } = options;
  if (encoding && encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw wrongValue("encoding", "is invalid encoding", encoding);
  }
  if (signal !== undefined && !(typeof signal === "object" && signal !== null && "aborted" in signal)) {
    throw wrongType("options.signal", "an instance of AbortSignal", signal);
  }
  return options;
}

/** A flag such as "wx+" as Linux's bits. Syncing makes no difference in memory, so it has none. */
export function readFlags(value: unknown, name = "flags"): number {
  if (typeof value === "number") return readInteger(value, name, -INT32_MAX - 1, INT32_MAX);
  if (typeof value !== "string" || !/^(?:[ra]s?|s[ra]|[wa]x?|x[wa])\+?$/.test(value)) {
    throw wrongValue("flags", "is invalid", value);
  }
  const access = value.includes("+") ? O.RDWR : value.includes("r") ? 0 : O.WRONLY;
  if (value.includes("r")) return access;
  return access | O.CREAT | (value.includes("w") ? O.TRUNC : O.APPEND) | (value.includes("x") ? O.EXCL : 0);
}
