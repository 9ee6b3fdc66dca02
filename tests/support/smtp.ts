import type { AddressInfo } from "node:net";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";

export interface Smtp {
  readonly port: number;
  readonly sent: (ParsedMail & { accepted: string[] })[];
  refuse(this: void, address: string, code: number): void;
  close(): Promise<void>;
}

export const smtpReply = (responseCode: number, text: string): Error =>
  Object.assign(new Error(text), { responseCode });

/** A real SMTP server on loopback that keeps what it takes. */
export async function startSmtp(overrides: SMTPServerOptions = {}): Promise<Smtp> {
  const sent: Smtp["sent"] = [];
  const refusals = new Map<string, number>();
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _session, done) {
      const code = refusals.get(address.toLowerCase());
      done(code ? smtpReply(code, "Recipient refused") : undefined);
    },
    async onData(stream, { envelope }, done) {
      sent.push({ ...(await simpleParser(stream)), accepted: envelope.rcptTo.map(({ address }) => address) });
      done();
    },
    ...overrides,
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    port: (server.server.address() as AddressInfo).port,
    sent,
    refuse: (address, code) => void refusals.set(address, code),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
