/** The fields of a form that a request carries, as a test states them. */
import { isUtf8 } from "node:buffer";
import { entry, type Fields, FORM, isOpaque, stated, tellingForm, wantsList } from "../../engine/index.js";
import { isBytes } from "../../port-logic/realms.js";
import type { RecordedRequest } from "./types.js";

export const FORM_TYPE: RegExp = /^application\/x-www-form-urlencoded\b/i;
const BOUNDARY = /^multipart\/form-data\s*;.*?\bboundary="?([^";]+)/i;

/** Undoes the three escapes that a form's names get. */
const unescaped = (name: string): string => name.replace(/%(?:0A|0D|22)/g, decodeURIComponent);

function fileOf(name: string, type: string, bytes: Buffer): Fields {
  const inForm = (wanted: unknown): Fields => {
    const isText = isUtf8(bytes) && !isBytes(stated(wanted)["content"]);
    return entry({ name, content: isText ? bytes.toString() : bytes }, { type, size: bytes.length });
  };
  return entry(inForm(undefined), {
    type,
    size: bytes.length,
    // A pattern may ask for what the code appended, as `expect.any(File)` does.
    [FORM]: (wanted: unknown) =>
      isOpaque(wanted)
        ? tellingForm(wanted, [inForm(wanted), new File([new Uint8Array(bytes)], name, { type })])
        : inForm(wanted),
  });
}

/** The platform's own parser is asynchronous, and an assertion is not. Undefined for a body that is malformed. */
function partsOf(bytes: Uint8Array, boundary: string): [string, unknown][] | undefined {
  const [, ...parts] = `\r\n${Buffer.from(bytes).toString("latin1")}`.split(`\r\n--${boundary}`);
  if (!parts.pop()?.startsWith("--")) return undefined;
  const fields: [string, unknown][] = [];
  for (const part of parts) {
    const end = part.indexOf("\r\n\r\n");
    const head = Buffer.from(part.slice(0, Math.max(end, 0)), "latin1").toString();
    const name = /;\s*name="([^"]*)"/i.exec(head)?.[1];
    if (name === undefined) return undefined;
    const filename = /;\s*filename="([^"]*)"/i.exec(head)?.[1];
    const type = /^content-type:\s*(.*)/im.exec(head)?.[1] ?? "text/plain";
    const content = Buffer.from(part.slice(end + 4), "latin1");
    fields.push([
      unescaped(name),
      filename === undefined ? content.toString() : fileOf(unescaped(filename), type, content),
    ]);
  }
  return fields;
}

/** A multipart form sends each line break as CRLF, so text may be stated as it was appended too. */
function asWritten(value: unknown, wanted: unknown): unknown {
  return typeof wanted === "string" && wanted.replace(/\r?\n|\r/g, "\r\n") === value ? wanted : value;
}

/** A name has a list if it is repeated, or if `wanted` gives it one. Undefined unless the body is a form. */
export function formOf({ headers, text, bytes }: RecordedRequest, wanted: Fields): Fields | undefined {
  const type = headers["content-type"] ?? "";
  const boundary = BOUNDARY.exec(type)?.[1];
  const parts = boundary
    ? partsOf(bytes, boundary)
    : FORM_TYPE.test(type)
      ? new URLSearchParams(text)
      : undefined;
  if (!parts) return undefined;
  const fields = new Map<string, unknown[]>();
  for (const [name, value] of parts) {
    const all = fields.get(name) ?? fields.set(name, []).get(name)!;
    const written = Array.isArray(wanted[name]) ? wanted[name][all.length] : wanted[name];
    all.push(boundary ? asWritten(value, written) : value);
  }
  return Object.fromEntries(
    Array.from(fields, ([name, all]) => [name, all.length > 1 || wantsList(wanted[name]) ? all : all[0]]),
  );
}
