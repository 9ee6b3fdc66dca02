import { isUtf8 } from "node:buffer";
import type { FakeHttp, RecordedRequest } from "../fakes/index.js";
import { type Fields, wantsText } from "./match.js";
import { checkRecords, entry, hasFields, type RecordKind, stated } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** A request in full. State its body, if it has one, as one of `json`, `form`, `text` and `body`. */
export interface ExpectedRequestFields {
  /** May be left out for GET. */
  readonly method?: string;
  readonly url: string | URL;
  /** Those that the code set. Those that fetch adds, and a `content-type` that goes with the body, may be left out. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The body, parsed. To require a JSON `content-type` too, state it in `headers`. */
  readonly json?: unknown;
  /** The fields of a URL-encoded body. A name that is repeated has a list. */
  readonly form?: Readonly<Record<string, string | readonly string[]>>;
  readonly text?: string;
  /** The body as text or as bytes. */
  readonly body?: string | Uint8Array;
  /** When it reached the server, in epoch milliseconds. */
  readonly time?: number;
}

/** A request in full, or only its line: `"GET https://api.test/users"`. */
export type ExpectedRequest = ExpectedRequestFields | string;

const BODY_FIELDS = ["json", "form", "text", "body"] as const;
const FORM_TYPE = /^application\/x-www-form-urlencoded\b/i;
const JSON_TYPE = /^application\/json\s*(?:;|$)/i;
const JSON_BASED_TYPE = /^[\w.-]+\/[\w.-]+\+json\s*(?:;|$)/i;
const AUTOMATIC_TYPE = /^(?:text\/plain;charset=UTF-8$|multipart\/form-data; boundary=)/;

/** `url` as the test wrote it, if that is another spelling of it, such as one without the last slash of an origin. */
function spelt(url: string, written: unknown): string | URL {
  const isUrl = typeof written === "string" || written instanceof URL;
  return isUrl && URL.parse(String(written))?.href === url ? written : url;
}

function formOf(text: string): Fields {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(text)) {
    if (!fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return Object.fromEntries(Array.from(fields, ([name, all]) => [name, all.length === 1 ? all[0] : all]));
}

/** The headers, under the names as the test wrote them. Only those that must be stated are enumerable. */
function headersOf({ headers, callerHeaders, json }: RecordedRequest, wanted: Fields): Fields {
  const { "content-type": type = "", ...others } = callerHeaders;
  // What fetch fills in need not be repeated, and nor need a type that says what the body is.
  const isAsJson = wanted["json"] !== undefined && json !== undefined;
  const isImplied =
    AUTOMATIC_TYPE.test(type) ||
    (JSON_TYPE.test(type) && json !== undefined) ||
    (isAsJson ? JSON_BASED_TYPE : FORM_TYPE).test(type);
  const spellings = new Map(Object.keys(stated(wanted["headers"])).map((name) => [name.toLowerCase(), name]));
  const respell = (all: object): object =>
    Object.fromEntries(Object.entries(all).map(([name, value]) => [spellings.get(name) ?? name, value]));
  return entry(respell(isImplied ? others : callerHeaders), respell(headers));
}

function inFull(request: RecordedRequest, wanted: Fields): Fields {
  const { method, url, text, json, bytes, time } = request;
  const headers = headersOf(request, wanted);
  const isText = isUtf8(bytes);
  const bodies = {
    json,
    form: FORM_TYPE.test(request.headers["content-type"] ?? "") ? formOf(text) : undefined,
    text: isText ? text : undefined,
    body: isText && !(wanted["body"] instanceof Uint8Array) ? text : bytes,
  };
  const forms = BODY_FIELDS.filter((field) => bodies[field] !== undefined);
  const form = forms.find((field) => wanted[field] !== undefined) ?? forms[0]!;
  return entry(
    {
      ...((method !== "GET" || "method" in wanted) && { method }),
      url: spelt(url, wanted["url"]),
      ...(hasFields(headers) && { headers }),
      ...(bytes.length > 0 && { [form]: bodies[form] }),
    },
    { method, headers, ...bodies, time },
  );
}

const REQUESTS: RecordKind<RecordedRequest> = {
  matcher: "toHaveRequested",
  what: "The requests",
  example: '[{ method, url, json }] or ["GET https://api.test/users"]',
  fields: ["method", "url", "headers", ...BODY_FIELDS, "time"],
  isShort: (item) => typeof item === "string" && /^[A-Z-]+ \S/.test(item),
  view(request, expected) {
    if (!wantsText(expected)) return inFull(request, stated(expected));
    const written = typeof expected === "string" && expected.slice(expected.indexOf(" ") + 1);
    return `${request.method} ${spelt(request.url, written)}`;
  },
};

export function checkRequested(subject: unknown, expected: unknown): Verdict {
  const engine = engineBehind(subject, REQUESTS.matcher, "http");
  return checkRecords(REQUESTS, engine, (subject as FakeHttp).requests, expected);
}
