import type { AddressInfo } from "node:net";
import { SMTPServer } from "smtp-server";

export interface LocalSmtp {
  readonly url: string;
  /** The recipients of each mail that it took. */
  readonly delivered: readonly string[][];
  close(): Promise<void>;
}

/** A real SMTP server on loopback. `refusal` may give the code with which to refuse a recipient. */
export async function startLocalSmtp(
  refusal: (address: string) => number | undefined = () => undefined,
): Promise<LocalSmtp> {
  const delivered: string[][] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _session, done) {
      const responseCode = refusal(address);
      done(responseCode ? Object.assign(new Error("Recipient refused"), { responseCode }) : undefined);
    },
    onData(stream, { envelope }, done) {
      stream.resume().on("end", () => {
        delivered.push(envelope.rcptTo.map(({ address }) => address));
        done();
      });
    },
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`,
    delivered,
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
