import { inFull, REQUEST_FIELDS, spelt } from "../fakes/http/request-fields.js";
import type { FakeHttp, RecordedRequest } from "../fakes/index.js";
import { stated, wantsText } from "../engine/index.js";
import { checkRecords, type RecordKind } from "./records.js";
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

const REQUESTS: RecordKind<RecordedRequest> = {
  matcher: "toHaveRequested",
  what: "The requests",
  example: '[{ method, url, json }] or ["GET https://api.test/users"]',
  fields: REQUEST_FIELDS,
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
