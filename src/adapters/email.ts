import type { Email, EmailResult } from "../ports/email.js";
import { checkMessage } from "../port-logic/email.js";

/** What nodemailer's `createTransport` gives, whatever its version and transport. */
export interface Transporter {
  sendMail(message: object): Promise<unknown>;
}

type Recipient = string | { readonly address: string };

/** Only SMTP reports recipients and a reply. Other transports take the whole envelope or fail. */
interface Info {
  readonly messageId: string;
  readonly envelope?: { readonly from?: string | false; readonly to?: string[] };
  readonly accepted?: Recipient[];
  readonly rejected?: Recipient[];
  readonly response?: string;
}

const bare = (recipient: Recipient): string =>
  typeof recipient === "string" ? recipient : recipient.address;

/** Sends mail through a nodemailer transporter. */
export function createNodemailerEmail(transporter: Transporter): Email {
  if (typeof transporter?.sendMail !== "function") {
    throw new TypeError(
      "createNodemailerEmail takes a transporter, as in createNodemailerEmail(createTransport(url)).",
    );
  }
  return {
    async send(message): Promise<EmailResult> {
      checkMessage(message);
      // Bytes are copied because nodemailer reads them later, when the caller may have reused them.
      const attachments = message.attachments?.map(({ content, ...rest }) => ({
        ...rest,
        content: typeof content === "string" ? content : Buffer.from(content),
      }));
      const info = (await transporter.sendMail({ ...message, ...(attachments && { attachments }) })) as Info;
      const to = info.envelope?.to ?? [];
      return {
        messageId: info.messageId,
        envelope: { from: info.envelope?.from || "", to },
        accepted: (info.accepted ?? to).map(bare),
        rejected: (info.rejected ?? []).map(bare),
        response: info.response ?? "",
      };
    },
  };
}
