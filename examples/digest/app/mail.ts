import { email, logger, random } from "stillport/context";
import { FatalError, getStepMetadata } from "workflow";
import { services } from "../config.js";
import { store } from "../store/store.js";
import type { Digest } from "./digest.js";
import { describe, tryLater } from "./failures.js";
import { render } from "./report.js";

/** The Workflow SDK's default: a step has four attempts. */
const MAX_RETRIES = 3;

/**
 * - `refused`: the server would not take this address. A later run tries it again.
 * - `no-answer`: the server went away during this send, so the mail may or may not have gone.
 * - `unconfirmed`: an earlier send ended so, or another run is sending now.
 */
export type Delivery = "sent" | "already-sent" | "refused" | "no-answer" | "unconfirmed";

/** The fields of nodemailer's errors that say how far a send got. */
interface SendError {
  readonly code?: string;
  readonly command?: string;
  readonly responseCode?: number;
  readonly syscall?: string;
  readonly timeoutType?: string;
}

/** True only if the server said no, or was never given the mail. */
function wasNotSent({ code = "", responseCode = 0, syscall, timeoutType = "" }: SendError): boolean {
  return (
    responseCode >= 400 ||
    ["EDNS", "ETLS", "EAUTH", "EENVELOPE"].includes(code) ||
    syscall === "connect" ||
    ["CONNECT_TIMEOUT", "GREETING_TIMEOUT", "UPGRADE_TIMEOUT"].includes(timeoutType)
  );
}

/**
 * Mails a digest to one subscriber, at most once.
 *
 * SMTP cannot be asked whether it took a mail, so a crash or a lost reply leaves a choice: risk a second mail,
 * or risk none. This claims the delivery before it sends, and gives the claim up only when no mail can have
 * gone. A doubtful one stays `unconfirmed` in the store, for a person to decide.
 */
export async function mail(digest: Digest, address: string): Promise<Delivery> {
  "use step";
  const from = services().DIGEST_FROM;
  const claim = { eventId: digest.eventId, address, token: random.uuid() };
  const state = await store.claim(claim).catch(async (error: unknown) => {
    // The claim may have been made, and only its reply lost.
    await store.release(claim);
    throw error;
  });
  if (state === "sent") return "already-sent";
  if (state === "unconfirmed") return state;

  try {
    await email.send({ from, to: { name: "", address }, subject: digest.headline, text: render(digest) });
  } catch (error) {
    const failure = error as SendError;
    if (!wasNotSent(failure)) {
      logger.error(
        "A mail for %s may not have gone, and will not be resent: %s",
        digest.eventId,
        describe(error),
      );
      return "no-answer";
    }
    await store.release(claim);
    const { code, command, responseCode } = failure;
    const isPermanent = responseCode === undefined ? code === "EENVELOPE" : responseCode >= 500;
    // One full mailbox must not keep the digest from everyone else.
    const isLastTry = isPermanent || getStepMetadata().attempt > MAX_RETRIES;
    if (isLastTry && (command === "RCPT TO" || command === "API")) {
      logger.warn("A mail for %s was refused: %s", digest.eventId, describe(error));
      return "refused";
    }
    throw isPermanent ? new FatalError(describe(error)) : tryLater(describe(error));
  }
  await store.confirm(claim);
  return "sent";
}
