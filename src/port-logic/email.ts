import {
  ANYTHING,
  badArgument,
  checkFields,
  each,
  either,
  type FieldRule,
  isRecord,
  listOf,
  oneOf,
  RECORD,
  TEXT,
} from "../options/index.js";
import type { Attachment, EmailMessage } from "../ports/email.js";
import { isBytes } from "./realms.js";

// nodemailer would read `{ path }` or `{ href }` from the disk or the network, so all content is given inline.
const ADVICE = "Read a file or a URL first, through its own port, and give it as `content`.";
const CONTENT: FieldRule = [
  "a string or bytes",
  (content) => typeof content === "string" || isBytes(content),
];
const BODY: FieldRule = ["a string", (text) => text === null || typeof text === "string"];

const ATTACHMENT: Record<keyof Attachment, FieldRule> = {
  ...(each(["filename", "contentType", "cid", "contentDisposition"], ANYTHING) as Record<
    keyof Attachment,
    FieldRule
  >),
  content: CONTENT,
  encoding: ["one of Node's encodings, such as base64", (name) => !name || Buffer.isEncoding(name as string)],
};

const MESSAGE = {
  from: ANYTHING,
  sender: ANYTHING,
  to: ANYTHING,
  cc: ANYTHING,
  bcc: ANYTHING,
  replyTo: ANYTHING,
  subject: BODY,
  text: BODY,
  html: BODY,
  messageId: BODY,
  inReplyTo: BODY,
  references: either(BODY, listOf(TEXT)),
  list: RECORD,
  priority: oneOf("high", "normal", "low"),
  date: ANYTHING,
  headers: ANYTHING,
  attachments: ["a list", (list) => !list || Array.isArray(list)],
} satisfies { [Field in keyof EmailMessage]: FieldRule };

/** The fields that every transport knows. */
export const MESSAGE_FIELDS: readonly string[] = Object.keys(MESSAGE);

const loosely = (name: string): string => name.toLowerCase().replaceAll(/[_-]/g, "");

/**
 * The names that no transport can claim: the port's own in any spelling, the usual slip for `text`, and
 * those fields of nodemailer's that overrule the addresses or can read a file.
 */
const RESERVED = new Set(
  [...MESSAGE_FIELDS, "body", "raw", "envelope", "alternatives", "icalEvent", "amp", "watchHtml"].map(
    loosely,
  ),
);

/** `name` with one letter dropped, or two neighbours swapped. */
const slipsOf = (name: string): string[] =>
  Array.from(name, (letter, at) => [
    name.slice(0, at) + name.slice(at + 1),
    name.slice(0, at) + name.charAt(at + 1) + letter + name.slice(at + 2),
  ]).flat();

const LONG_FIELDS = MESSAGE_FIELDS.filter((name) => name.length > 3).map(loosely);

/** Whether an unknown field is no transport's own, but reserved or a slip of the pen. */
function isMistaken(given: string): boolean {
  const name = loosely(given);
  return (
    RESERVED.has(name) ||
    LONG_FIELDS.some((field) => slipsOf(field).includes(name) || slipsOf(name).includes(field))
  );
}

/** Refuses a message that the port does not carry, in the same words for the adapter and the fake. */
export function checkMessage(message: EmailMessage): void {
  if (!isRecord(message))
    throw badArgument("email.send takes a message, such as { from, to, subject, text }.");
  const known: Record<string, unknown> = {};
  for (const name in message) if (name in MESSAGE || isMistaken(name)) known[name] = message[name];
  checkFields("The message of email.send", known, MESSAGE);
  for (const attachment of (message as EmailMessage).attachments || []) {
    checkFields("An attachment", attachment, ATTACHMENT, ADVICE);
    if (attachment.content === undefined) throw badArgument(`An attachment has no content. ${ADVICE}`);
  }
}
