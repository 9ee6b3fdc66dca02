import type { Attachment, EmailMessage } from "../ports/email.js";

const TEXTS = ["subject", "text", "html", "messageId"] as const;
export const MESSAGE_FIELDS = [
  "from",
  "to",
  "cc",
  "bcc",
  "replyTo",
  ...TEXTS,
  "headers",
  "attachments",
] satisfies (keyof EmailMessage)[];
const ATTACHMENT_FIELDS = [
  "filename",
  "content",
  "contentType",
  "encoding",
  "cid",
  "contentDisposition",
] satisfies (keyof Attachment)[];

function strangeField(value: object, fields: readonly string[]): string | undefined {
  return Object.keys(value).find(
    (key) => !fields.includes(key) && (value as Record<string, unknown>)[key] !== undefined,
  );
}

function attachmentMistake(attachment: Attachment): string | undefined {
  if (typeof attachment?.content !== "string" && !(attachment?.content instanceof Uint8Array)) {
    return "needs each attachment's `content` as a string or bytes. Read a file or a URL first, through its own port.";
  }
  const { encoding } = attachment;
  if (encoding && !Buffer.isEncoding(encoding))
    return `knows no attachment encoding "${encoding}". Use one of Node's, such as base64.`;
  const field = strangeField(attachment, ATTACHMENT_FIELDS);
  return field && `has no attachment field "${field}". It takes ${ATTACHMENT_FIELDS.join(", ")}.`;
}

function mistake(message: EmailMessage): string | undefined {
  if (typeof message !== "object" || message === null)
    return "takes a message, such as { from, to, subject, text }.";
  const field = strangeField(message, MESSAGE_FIELDS);
  if (field) return `has no field "${field}". It takes ${MESSAGE_FIELDS.join(", ")}.`;
  // nodemailer would read `{ path }` or `{ href }` here from the disk or the network.
  const notText = TEXTS.find((key) => typeof (message[key] ?? "") !== "string");
  if (notText) return `needs \`${notText}\` as a string.`;
  if (!message.attachments) return undefined;
  return Array.isArray(message.attachments)
    ? message.attachments.map(attachmentMistake).find(Boolean)
    : "needs `attachments` as a list.";
}

/** Refuses a message that the port does not carry, in the same words for the adapter and the fake. */
export function checkMessage(message: EmailMessage): void {
  const words = mistake(message);
  if (words) throw new TypeError(`email.send ${words}`);
}
