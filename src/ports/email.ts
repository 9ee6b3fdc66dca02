/** `ada@example.com`, `Ada <ada@example.com>`, a comma-separated list of those, or a name and an address. */
export type Address = string | { readonly name: string; readonly address: string };

/** A file to attach. Its content is given, never read from a path or a URL. */
export interface Attachment {
  readonly filename?: string | undefined;
  readonly content: string | Uint8Array;
  /** By default, guessed from the file name. */
  readonly contentType?: string | undefined;
  /** How a string `content` is encoded, such as `base64`. */
  readonly encoding?: string | undefined;
  /** The id by which the HTML shows it, as in `<img src="cid:logo">`. */
  readonly cid?: string | undefined;
  readonly contentDisposition?: "attachment" | "inline" | undefined;
}

/** One value of a `List-` header: an address or a URL, with or without a comment. */
type ListLink = string | { readonly url: string; readonly comment: string };

/**
 * A mail, with nodemailer's fields. Any may be left out, as long as there is a recipient. A transport's own
 * fields are passed on: declare them by adding to this interface.
 */
export interface EmailMessage {
  readonly from?: Address | undefined;
  /** Who sends it on behalf of `from`. */
  readonly sender?: Address | undefined;
  readonly to?: Address | readonly Address[] | undefined;
  readonly cc?: Address | readonly Address[] | undefined;
  readonly bcc?: Address | readonly Address[] | undefined;
  readonly replyTo?: Address | readonly Address[] | undefined;
  readonly subject?: string | undefined;
  readonly text?: string | undefined;
  readonly html?: string | undefined;
  readonly headers?: Readonly<Record<string, string | readonly string[]>> | undefined;
  /** By default, a random one at the sender's domain. */
  readonly messageId?: string | undefined;
  /** The id of the mail that this one answers. */
  readonly inReplyTo?: string | undefined;
  /** The ids of the earlier mails in its thread. */
  readonly references?: string | readonly string[] | undefined;
  /** `List-` headers, as in `{ unsubscribe: "https://example.com/leave" }`. */
  readonly list?:
    | Readonly<Record<string, ListLink | readonly (ListLink | readonly ListLink[])[]>>
    | undefined;
  readonly priority?: "high" | "normal" | "low" | undefined;
  /** By default, the time of sending. */
  readonly date?: Date | string | undefined;
  readonly attachments?: readonly Attachment[] | undefined;
}

/** The bare addresses that the server is given. `from` is empty for a mail with no sender. */
export interface Envelope {
  readonly from: string;
  readonly to: string[];
}

/** A mail that the server took for at least one recipient. */
export interface EmailResult {
  readonly messageId: string;
  readonly envelope: Envelope;
  readonly accepted: string[];
  /** The recipients that were refused or malformed. The send resolves all the same, so check it. */
  readonly rejected: string[];
  /** The server's last reply. Empty for a transport that has none. */
  readonly response: string;
}

/** Outgoing mail. */
export interface Email {
  /** Rejects with nodemailer's errors, such as `EENVELOPE` when no recipient is accepted. */
  send(message: EmailMessage): Promise<EmailResult>;
  /** Connects and logs in, and sends nothing. Gives true, or rejects; false means that the transport cannot check. */
  verify(): Promise<boolean>;
}
