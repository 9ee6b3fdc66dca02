/** Rules of the Fetch Standard that need no state: what may be sent, redirects, data: URLs and integrity. */

import { MIMEType } from "node:util";
import { lazy } from "../load.js";
import type { Whole } from "./body.js";
import { clientError, fetchFailed } from "./errors.js";
import type { Hop } from "./request.js";
import type { Started } from "./server.js";

const loadCrypto = lazy<typeof import("node:crypto")>("node:crypto");

export const REDIRECTS = [301, 302, 303, 307, 308];
const FORBIDDEN = ["transfer-encoding", "keep-alive", "upgrade"];
const LONGEST_REFERRER = 4096;
const MOST_REDIRECTS = 20;
const BODY_HEADERS = [
  "content-encoding",
  "content-language",
  "content-location",
  "content-type",
  "content-length",
];
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie", "host"];

/** The ports of other protocols, to which fetch will not connect. */
const BLOCKED_PORTS =
  " 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135" +
  " 137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995" +
  " 1719 1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080 ";

/** A call that fetch itself gives up on. */
export const failure = (reason: string): TypeError => fetchFailed(new Error(reason));

export const isHttp = ({ protocol }: URL): boolean => protocol === "https:" || protocol === "http:";

export function checkPort({ port }: URL): void {
  if (port && BLOCKED_PORTS.includes(` ${port} `)) throw failure("bad port");
}

const invalid = (name: string): TypeError =>
  fetchFailed(clientError("InvalidArgumentError", "INVALID_ARG", `invalid ${name} header`));

/** Fails as fetch does for headers that it will not send. */
export function checkHeaders({ headers, body }: Hop): void {
  for (const name in headers) {
    if (FORBIDDEN.includes(name) || /[^\t\x20-\x7e\x80-\xff]/.test(headers[name]!)) throw invalid(name);
    if (name === "expect")
      throw fetchFailed(clientError("NotSupportedError", "NOT_SUPPORTED", "expect header not supported"));
  }
  if (headers["content-length"] === undefined) return;
  const declared = Number.parseInt(headers["content-length"], 10);
  if (Number.isNaN(declared)) throw invalid("content-length");
  if (body === null || declared === Buffer.byteLength(body)) return;
  const message = "Request body length does not match content-length header";
  throw fetchFailed(clientError("RequestContentLengthMismatchError", "REQ_CONTENT_LENGTH_MISMATCH", message));
}

function isTrusted({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || /^(?:127(?:\.\d+){3}|\[::1\]|(?:.*\.)?localhost\.?)$/.test(hostname);
}

/** How much of a referrer a policy lets `to` see. */
export function referrerFor(referrer: string, policy: string, to: URL): string {
  if (!referrer.startsWith("http") || policy === "no-referrer") return "";
  const from = new URL(referrer);
  const origin = `${from.origin}/`;
  const page = from.origin + from.pathname + from.search;
  const whole = page.length > LONGEST_REFERRER ? origin : page;
  const isSame = from.origin === to.origin;
  if (policy === "same-origin") return isSame ? whole : "";
  const isStrict = policy === "" || /^strict|downgrade/.test(policy);
  if (isStrict && isTrusted(from) && !isTrusted(to)) return "";
  return policy === "origin" || policy === "strict-origin" || !(isSame || /^(?:unsafe|no)/.test(policy))
    ? origin
    : whole;
}

/** The request that follows a redirect, which is the call's `nth`. */
export function redirected(hop: Hop, { status, headers: answered }: Started, nth: number): Hop {
  let url: URL;
  try {
    // A header holds bytes, and servers write a location in UTF-8.
    url = new URL(Buffer.from(answered.get("location")!, "latin1").toString(), hop.url);
  } catch (error) {
    throw fetchFailed(error);
  }
  if (!isHttp(url)) throw failure("URL scheme must be a HTTP(S) scheme");
  if (nth > MOST_REDIRECTS) throw failure("redirect count exceeded");
  if (hop.mode === "cors" && (url.username || url.password))
    throw failure('cross origin not allowed for request mode "cors"');
  if (hop.isStreamed && status !== 303) throw failure("");
  url.hash = url.username = url.password = "";
  const becomesGet =
    status === 303 ? hop.method !== "GET" && hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  const dropped = [
    ...(becomesGet ? BODY_HEADERS : []),
    ...(url.origin === hop.url.origin ? [] : CREDENTIALS),
  ];
  const headers = Object.fromEntries(Object.entries(hop.headers).filter(([name]) => !dropped.includes(name)));
  const referrerPolicy = answered.get("referrer-policy")?.split(",").at(-1)!.trim() || hop.referrerPolicy;
  const referrer = referrerFor(hop.referrer, referrerPolicy, url);
  return {
    ...hop,
    url,
    headers,
    referrer,
    referrerPolicy,
    ...(becomesGet && { method: "GET", body: null, isStreamed: false }),
  };
}

function mediaType(text: string): string {
  try {
    return String(new MIMEType(text.startsWith(";") ? `text/plain${text}` : text));
  } catch {
    return "text/plain;charset=US-ASCII";
  }
}

/** What a data: URL holds. */
export function dataReply(href: string): Started {
  try {
    const [, label, data] = /^data:([^,]*),(.*)$/.exec(href)!;
    const [type, base64] = label!.trim().split(/(; *base64)$/i);
    const bytes = data!.replace(/%([\da-f]{2})/gi, (_escape, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    const body = Buffer.from(base64 ? atob(bytes) : bytes, "latin1");
    return {
      status: 200,
      statusText: "OK",
      headers: new Headers({ "content-type": mediaType(type!) }),
      body,
    };
  } catch {
    throw failure("failed to fetch the data URL");
  }
}

/** Passes if the body has one of the digests of the strongest algorithm named, or if none is named. */
export function checkIntegrity(body: Whole, integrity: string): void {
  const digests = [...integrity.matchAll(/(?<=^|\s)(sha(?:256|384|512))-([\w+/-]*)/g)];
  const strongest = digests
    .map(([, algorithm]) => algorithm!)
    .toSorted()
    .at(-1);
  if (!strongest) return;
  const actual = loadCrypto().createHash(strongest).update(body).digest();
  if (!digests.some(([, , digest]) => actual.equals(Buffer.from(digest!, "base64"))))
    throw failure("integrity mismatch");
}
