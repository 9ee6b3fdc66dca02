import { inFull, spelt } from "../fakes/http/request-fields.js";
import type { FakeHttp, RecordedRequest } from "../fakes/index.js";
import { type Fields, stated } from "../engine/index.js";
import { isBytes } from "../port-logic/realms.js";
import { ANYTHING, either, type FieldRule } from "../options/index.js";
import { A_NUMBER, aList, AN_OBJECT, anObjectOf, aText, STATE_PART } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** A field of a form: text, or a file. A file's `type` may be left out. */
type FormValue =
  | string
  | { readonly name: string; readonly type?: string; readonly content: string | Uint8Array };

/** A request in full. State its body, if it has one, as one of `json`, `form`, `text` and `body`. */
export interface ExpectedRequestFields {
  /** May be left out for GET. */
  readonly method?: string;
  readonly url: string | URL;
  /** Those that the code set. Those that fetch adds, and a `content-type` that goes with the body, may be left out. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The body, parsed. To require a JSON `content-type` too, state it in `headers`. */
  readonly json?: unknown;
  /** The fields of a URL-encoded or multipart body. A name that is repeated has a list. */
  readonly form?: Readonly<Record<string, FormValue | readonly FormValue[]>>;
  readonly text?: string;
  /** The body as text or as bytes. */
  readonly body?: string | Uint8Array;
  /** When it reached the server, in epoch milliseconds. */
  readonly time?: number;
}

/** A request in full, or only its line: `"GET https://api.test/users"`. */
export type ExpectedRequest = ExpectedRequestFields | string;

/** A segment such as `:id` or `*`. */
const ROUTE_SYNTAX = /\/(?::\w+|\*+)(?:\/|$)/;

/** Fetch puts these methods into capitals, and leaves any other as it is. */
const isMethod = (text: string): boolean =>
  /^[\w-]+$/.test(text) &&
  (text === text.toUpperCase() || !/^(?:delete|get|head|options|post|put)$/i.test(text));

const isUrl = (text: string): boolean => /^https?:$/.test(URL.parse(text)?.protocol ?? "");

function partsOf(line: string): { method: string; url: string } {
  const [method = "", ...url] = line.split(" ");
  return { method, url: url.join(" ") };
}

function objection({ method, url, json, form, text, body }: Fields): string | undefined {
  if (url === undefined) return `it has no \`url\`. ${STATE_PART}`;
  if (method === undefined && (json !== undefined || form || text || body))
    return "it has a body, and no `method`.";
  if (typeof url !== "string" || !ROUTE_SYNTAX.test(new URL(url).pathname)) return undefined;
  return "its URL is a route's pattern. Give the URL itself, or use expect.stringMatching().";
}

const BYTES: FieldRule = ["bytes", isBytes];
const FORM_VALUE = either(aText(), ["a file as { name, type, content }", AN_OBJECT[1]]);

const FIELDS: Record<keyof ExpectedRequestFields, FieldRule> = {
  method: aText("a method in capitals", isMethod),
  url: either(aText("a whole http or https URL", isUrl), ["a URL object", (value) => value instanceof URL]),
  headers: anObjectOf(aText()),
  json: ANYTHING,
  form: anObjectOf(either(FORM_VALUE, ["a list of those", aList(FORM_VALUE)[1]])),
  text: aText(),
  body: either(aText(), BYTES),
  time: A_NUMBER,
};

const REQUESTS: RecordKind<RecordedRequest> = {
  matcher: "toHaveRequested",
  what: "The requests",
  example: '[{ method, url, json }] or ["GET https://api.test/users"]',
  fields: FIELDS,
  short: aText('a method and a whole URL, such as "GET https://api.test/users"', (line) => {
    const { method, url } = partsOf(line);
    return isMethod(method) && isUrl(url);
  }),
  objection,
  objectionInShort: (line: string) => objection(partsOf(line)),
  inShort: ({ method, url }, expected) =>
    `${method} ${spelt(url, typeof expected === "string" && partsOf(expected).url)}`,
  inFull: (request, expected) => inFull(request, stated(expected)),
};

export function checkRequested(subject: unknown, expected: unknown, isNot = false): Verdict {
  const engine = engineBehind(subject, REQUESTS.matcher, "http");
  return checkRecords(REQUESTS, engine, (subject as FakeHttp).requests, expected, isNot);
}
