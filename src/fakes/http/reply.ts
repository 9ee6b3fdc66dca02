import { inspect } from "node:util";
import type { VirtualTime } from "../../engine/index.js";
import { ANYTHING, checkFields, each, FLAG } from "../../options/index.js";
import { tagOf } from "../../port-logic/realms.js";
import { lazy } from "../load.js";
import { bytesOf, isWhole, type Whole } from "./body.js";
import { type HeaderList, plainHeaders } from "./plain-headers.js";
import type { HttpReply, ServerSentEvent, Streamed } from "./types.js";

const loadHttp = lazy<Pick<typeof import("node:http"), "STATUS_CODES">>("node:http");

const BODY_FIELDS = ["json", "text", "body", "events"] as const;
const FIELDS = { ...each(["status", "statusText", "headers", ...BODY_FIELDS], ANYTHING), stalls: FLAG };
const EVENT_FIELDS = each(["data", "event", "id", "retry", "comment", "after"], ANYTHING);

/** Statuses whose responses have no body. */
export const BODILESS = [204, 205, 304];

type Chunks = Iterable<unknown> | AsyncIterable<unknown>;

/** Starts a streamed body for one request. `gone` aborts when the client does not want the rest. */
export type OpenBody = (gone: AbortSignal) => Chunks;

/** A reply as it goes on the wire. */
export interface Wire {
  readonly status: number;
  readonly statusText: string;
  /** Never changed, so one reply can answer many requests. */
  readonly headers: HeaderList;
  readonly body: Whole | OpenBody;
  /** Its `content-length` is 0 only because it names no body, which in answer to HEAD says nothing of a size. */
  readonly isLengthAssumed?: boolean;
}

interface Content {
  readonly body: Wire["body"];
  readonly type?: string | null;
  readonly length?: number;
}

const brief = (value: unknown): string =>
  inspect(value, { depth: 0, maxStringLength: 40, breakLength: Infinity });

function toJson(value: unknown): string {
  const text = JSON.stringify(value) as string | undefined;
  if (text === undefined) throw new TypeError(`${brief(value)} cannot be sent as JSON. Give plain data.`);
  return text;
}

function isChunks(value: unknown): value is Chunks {
  return (
    typeof value === "object" && value !== null && (Symbol.asyncIterator in value || Symbol.iterator in value)
  );
}

/** A list can be sent again and a function called again. Anything else streams once. */
function opener(field: string, given: Streamed<unknown>): () => Chunks {
  const checked = (chunks: unknown): Chunks => {
    if (isChunks(chunks)) return chunks;
    throw new TypeError(
      `A reply's \`${field}\` cannot be streamed from ${brief(chunks)}. Give a list, a stream or an async generator function; for data, use { json }.`,
    );
  };
  if (typeof given === "function") return () => checked(given());
  if (Array.isArray(given)) return Array.prototype.values.bind([...given]);
  let chunks: Chunks | undefined = checked(given);
  return () => {
    const unread = chunks;
    chunks = undefined;
    if (unread) return unread;
    throw new TypeError(
      `This reply's \`${field}\` is a stream that an earlier request has read. Give a function that makes a new one each time.`,
    );
  };
}

function formatEvent(given: ServerSentEvent | string): { after: number; text: string } {
  const fields = typeof given === "string" ? { data: given } : given;
  checkFields("An event", fields, EVENT_FIELDS, "To send a value, write { data: value }.");
  const { data, event, id, retry, comment, after = 0 }: ServerSentEvent = fields;
  if (!(typeof after === "number" && after >= 0))
    throw new TypeError(`An event's \`after\` is milliseconds from 0, and this is ${brief(after)}.`);
  if (/[\r\n]/.test(`${event}${id}${retry}`))
    throw new TypeError(
      "An event's `event`, `id` and `retry` cannot hold a line break. Put such text in `data`.",
    );
  const lines = (name: string, value: string | number | undefined): string =>
    value === undefined ? "" : `${name}: ${String(value).replace(/\r\n?|\n/g, `\n${name}: `)}\n`;
  const payload = data === undefined || typeof data === "string" ? data : toJson(data);
  const text = lines("", comment) + lines("event", event) + lines("id", id) + lines("retry", retry);
  return { after, text: `${text}${lines("data", payload)}\n` };
}

/** What a reply needs from the rest of the fake. */
export interface ReplyContext {
  readonly time: VirtualTime;
  /** Reports a mistake that is found only while a body streams. */
  misuse(error: unknown): Error;
}

function eventStream(events: NonNullable<HttpReply["events"]>, { time, misuse }: ReplyContext): OpenBody {
  const listed = Array.isArray(events) ? events.map(formatEvent) : undefined;
  const open = opener("events", listed ?? events);
  async function* send(source: Chunks, signal: AbortSignal): AsyncGenerator<string> {
    for await (const event of source) {
      let formatted: ReturnType<typeof formatEvent>;
      try {
        formatted = listed ? (event as typeof formatted) : formatEvent(event as ServerSentEvent);
      } catch (error) {
        throw misuse(error);
      }
      if (formatted.after > 0) await time.sleep("a server-sent event", formatted.after, { signal });
      yield formatted.text;
    }
  }
  return (gone) => send(open(), gone);
}

function contentOf(reply: HttpReply, context: ReplyContext): Content {
  const { json, text, body, events } = reply;
  const given = BODY_FIELDS.filter((field) => reply[field] !== undefined);
  if (given.length > 1)
    throw new TypeError(`A reply has one body, and this has ${given.join(" and ")}. Keep one.`);
  if (json !== undefined) return { body: toJson(json), type: "application/json" };
  if (events !== undefined) return { body: eventStream(events, context), type: "text/event-stream" };
  if (text !== undefined && typeof text !== "string")
    throw new TypeError(
      `A reply's \`text\` is a string, and this is ${brief(text)}. For data, use { json }.`,
    );
  const value: unknown = text ?? body;
  if (value === undefined || value === null) return { body: "" };
  // Lone surrogates do not survive UTF-8.
  if (typeof value === "string")
    return { body: Buffer.from(value).toString(), type: "text/plain;charset=UTF-8" };
  if (tagOf(value) === "ArrayBuffer") return { body: bytesOf(new Uint8Array(value as ArrayBuffer)) };
  if (ArrayBuffer.isView(value))
    return { body: bytesOf(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) };
  if (tagOf(value) === "URLSearchParams")
    return { body: String(value), type: "application/x-www-form-urlencoded;charset=UTF-8" };
  if (!["Blob", "File", "FormData"].includes(tagOf(value) as string))
    return { body: opener("body", value as Streamed<unknown>) };
  // Under jsdom, Vitest teaches Request to read that realm's forms and blobs, but not Response.
  const encoded = new Request("http://localhost", { method: "POST", body: value as Blob });
  const bytes = context.time.holdFor("a reply's body", encoded.arrayBuffer());
  return {
    async *body() {
      yield await bytes;
    },
    type: encoded.headers.get("content-type"),
    length: (value as Partial<Blob>).size,
  };
}

/** Sends the content, and never ends. Its length is not declared, or the client would take it for whole. */
function stalling({ body, type }: Content): Content {
  async function* thenNothing(chunks: Chunks): AsyncGenerator<unknown> {
    yield* chunks;
    await new Promise(() => {});
  }
  return { type, body: (gone) => thenNothing(isWhole(body) ? [body] : body(gone)) };
}

function headersOf(given: HttpReply["headers"] = {}): HeaderList {
  const headers = plainHeaders(given) ?? platformHeaders(given);
  const length = headers.get("content-length");
  if (length !== null && !/^\d+$/.test(length))
    throw new TypeError(`A reply's content-length is a whole number, and this is ${brief(length)}.`);
  return headers;
}

function platformHeaders(given: NonNullable<HttpReply["headers"]>): Headers {
  const headers = new Headers();
  const entries = (Symbol.iterator in given ? given : Object.entries(given)) as Iterable<[string, unknown]>;
  for (const [name, values] of entries)
    for (const value of [values ?? []].flat()) headers.append(name, value as string);
  return headers;
}

/** Checks a reply and fixes its content as it is now. Throws a TypeError for one that no server could send. */
export function toWire(reply: HttpReply, context: ReplyContext): Wire {
  checkFields("A reply", reply, FIELDS, "To send a value, write { json: value } or { text: value }.");
  const { status = 200 } = reply;
  if (!Number.isInteger(status) || status < 200 || status > 999)
    throw new TypeError(
      `A reply's \`status\` is a whole number from 200 to 999, and this is ${brief(status)}.`,
    );
  const statusText = reply.statusText ?? loadHttp().STATUS_CODES[status] ?? "unknown";
  if (typeof statusText !== "string" || /[^\t\x20-\x7e\x80-\xff]/.test(statusText))
    throw new TypeError(
      `A reply's \`statusText\` is one line of Latin-1 text, and this is ${brief(statusText)}.`,
    );
  const headers = headersOf(reply.headers);
  const content = contentOf(reply, context);
  const {
    body,
    type,
    length = isWhole(body) ? Buffer.byteLength(body) : undefined,
  } = reply.stalls ? stalling(content) : content;
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  const isFramed = headers.has("content-length") || headers.has("transfer-encoding");
  if (length !== undefined && !isFramed && status !== 204 && status !== 304)
    headers.set("content-length", String(length));
  return { status, statusText, headers, body, isLengthAssumed: !isFramed && body === "" && !type };
}

/** The reply that a Response stands for. It takes the Response's body. */
export function replyOf(response: Response): HttpReply {
  const { status, statusText, headers, body } = response;
  if (response.bodyUsed || body?.locked)
    throw new TypeError("This Response's body has been read. Make a new Response for each request.");
  return { status, statusText: statusText || undefined, headers, body };
}

/** The reply that a Response stands for, for any number of requests. The Response itself stays unread. */
export function repeatable(response: Response): HttpReply {
  const copy = response.clone();
  const reply = replyOf(copy);
  const reader = copy.body?.getReader();
  const reads: Promise<{ value?: Uint8Array }>[] = [];
  async function* body(): AsyncGenerator<Uint8Array> {
    for (let at = 0; ; at++) {
      const { value } = await (reads[at] ??= reader!.read());
      if (!value) return;
      yield value;
    }
  }
  return { ...reply, body: reader && body };
}
