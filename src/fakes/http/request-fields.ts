import { isUtf8 } from "node:buffer";
import {
  entry,
  type Fields,
  hasFields,
  isPlainObject,
  isPattern,
  matches,
  stated,
} from "../../engine/index.js";
import { FORM_TYPE, formOf } from "./form-fields.js";
import { isBytes } from "../../port-logic/realms.js";
import type { RecordedRequest } from "./types.js";

const BODY_FIELDS = ["json", "form", "text", "body"] as const;
/** All that a test can state of a request. */
export const REQUEST_FIELDS: readonly string[] = ["method", "url", "headers", ...BODY_FIELDS, "time"];

const JSON_TYPE = /^application\/json\s*(?:;|$)/i;
const JSON_BASED_TYPE = /^[\w.-]+\/[\w.-]+\+json\s*(?:;|$)/i;
const AUTOMATIC_TYPE = /^(?:text\/plain;charset=UTF-8$|multipart\/form-data; boundary=)/;

/** `url` as the test wrote it, if that is another spelling of it, such as one without the last slash of an origin. */
export function spelt(url: string, written: unknown): string | URL {
  const isUrl = typeof written === "string" || written instanceof URL;
  return isUrl && URL.parse(String(written))?.href.split("#")[0] === url ? written : url;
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

/** A request as a test states it. `wanted` decides the form of its body, and the spelling of its headers. */
export function inFull(request: RecordedRequest, wanted: Fields): Fields {
  const { method, url, text, json, bytes, time } = request;
  const headers = headersOf(request, wanted);
  const isText = isUtf8(bytes);
  const bodies = {
    json,
    form: formOf(request, stated(wanted["form"])),
    text: isText ? text : undefined,
    body: isText && !isBytes(wanted["body"]) ? text : bytes,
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

/** Whether `request` has all that `when` states. Other fields and headers do not count. */
export function hasFieldsOf(when: Fields, request: RecordedRequest): boolean {
  let found: Fields | undefined;
  return Object.entries(when).every(([name, value]) => {
    // Many routes for one URL usually differ in their JSON, which needs none of the other forms.
    const actual = name === "json" ? request.json : (found ??= inFull(request, when))[name];
    return name === "headers" && isPlainObject(value) && !isPattern(value)
      ? Object.entries(value).every(([header, wanted]) => matches(wanted, (actual as Fields)[header]))
      : matches(value, actual);
  });
}
