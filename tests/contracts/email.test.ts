import { createServer } from "node:net";
import fc from "fast-check";
import { createTransport } from "nodemailer";
import { createNodemailerEmail } from "stillport/adapters/email";
import { emailContract, emailResultSchema } from "stillport/contracts";
import { createFakePorts, emailErrors } from "stillport/fakes";
import { describe, expect, onTestFinished, test } from "vitest";
import { smtpReply, startSmtp } from "../support/smtp.js";

const mail = { from: "app@example.com", to: "ada@example.com", subject: "Hi", text: "Hello" };
const connect = (port: number, options = {}) =>
  createNodemailerEmail(createTransport({ host: "127.0.0.1", port, ...options }));
const whole = (error: Error): unknown =>
  JSON.parse(
    JSON.stringify(error, (_key, value) =>
      value instanceof Error ? { ...value, message: value.message } : value,
    ),
  );

async function serve(...options: Parameters<typeof startSmtp>) {
  const smtp = await startSmtp(...options);
  onTestFinished(() => smtp.close());
  return smtp;
}

test.for(emailContract)("over SMTP, $name", async ({ run }) => {
  const { port, sent, refuse } = await serve();
  await run({ ...connect(port), sent, refuse });
});

test("every field arrives, and bcc is in the envelope alone", async () => {
  const { port, sent } = await serve();
  const content = new Uint8Array([0, 255]);
  const sending = connect(port).send({
    ...mail,
    bcc: "bob@example.com",
    replyTo: "help@example.com",
    html: "<p>Hello</p>",
    headers: { "X-Campaign": "spring\r\nX-Other: 1" },
    attachments: [{ filename: "a.bin", content }],
  });
  content.fill(1);
  await sending;
  expect(sent).toMatchObject([
    {
      accepted: [mail.to, "bob@example.com"],
      replyTo: { text: "help@example.com" },
      html: "<p>Hello</p>",
      text: "Hello",
      attachments: [{ filename: "a.bin", content: Buffer.from([0, 255]) }],
    },
  ]);
  expect(["bcc", "x-campaign", "x-other"].map((name) => sent[0]?.headers.get(name))).toEqual([
    undefined,
    "spring X-Other: 1",
    undefined,
  ]);
});

test.for([{ jsonTransport: true }, { streamTransport: true }] as const)(
  "the result is complete over %j",
  async (options) => {
    const result = await createNodemailerEmail(createTransport(options as { jsonTransport: true })).send(
      mail,
    );
    expect(emailResultSchema.parse(result)).toMatchObject({
      accepted: [mail.to],
      rejected: [],
      response: "",
    });
  },
);

test("generated messages end alike on the fake and over SMTP", async () => {
  const smtp = await serve();
  const transporter = createTransport({ host: "127.0.0.1", port: smtp.port, pool: true });
  const fake = createFakePorts().email;
  for (const side of [smtp, fake]) {
    side.refuse("gone@example.com", 550);
    side.refuse("busy@example.com", 451);
  }
  const bare = fc.oneof(
    fc
      .tuple(
        fc.constantFrom("ada", "Bob", "gone", "busy", "a+b", "ü"),
        fc.constantFrom("example.com", "EXAMPLE.com", "bücher.example"),
      )
      .map((parts) => parts.join("@")),
    fc.constantFrom("", "root", "ada@", "@example.com", "a@b..c", "a b@example.com"),
  );
  const name = fc.constantFrom("Ada", "L, A", "x\r\ny", "");
  const address = fc.oneof(
    bare,
    fc.record({ name, address: bare }),
    fc.tuple(name, bare).map(([n, a]) => `"${n}" <${a}>`),
  );
  const list = fc.oneof(
    address,
    fc.array(address, { maxLength: 3 }),
    fc.array(bare, { maxLength: 3 }).map(String),
  );
  const message = fc.record(
    { from: address, to: list, cc: list, bcc: list, replyTo: list },
    { requiredKeys: [] },
  );
  const end = (sending: Promise<object>) => sending.then((result) => ({ ...result, messageId: "" }), whole);
  await fc.assert(
    fc.asyncProperty(message, async (given) => {
      expect(await end(fake.send(given))).toEqual(await end(createNodemailerEmail(transporter).send(given)));
    }),
    { seed: 1, numRuns: 200 },
  );
  transporter.close();
});

describe("the failures by name are nodemailer's own", () => {
  const failure = (port: number, options = {}) => connect(port, options).send(mail).catch(whole);

  test("loginRefused", async () => {
    const { port } = await serve({
      onAuth: (_auth, _session, done) => done(smtpReply(535, "Authentication failed")),
    });
    expect(await failure(port, { auth: { user: "app", pass: "wrong" } })).toEqual(
      whole(emailErrors.loginRefused()),
    );
  });

  test("temporarilyRefused", async () => {
    const { port } = await serve({
      onMailFrom: (_from, _session, done) => done(smtpReply(451, "Try again later")),
    });
    expect(await failure(port)).toEqual(whole(emailErrors.temporarilyRefused()));
  });

  test("contentRefused", async () => {
    const { port } = await serve({
      onData: (stream, _session, done) =>
        void stream.resume().on("end", () => done(smtpReply(554, "Message refused"))),
    });
    expect(await failure(port)).toEqual(whole(emailErrors.contentRefused()));
  });

  test("timedOut", async () => {
    const { port } = await serve({ onData: (stream) => void stream.resume() });
    expect(await failure(port, { socketTimeout: 500 })).toEqual(whole(emailErrors.timedOut()));
  });

  test("connectionClosed, and then connectionRefused", async () => {
    const server = createServer(
      (socket) => void socket.once("data", () => socket.end()).write("220 ready\r\n"),
    );
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as { port: number };
    expect(await failure(port)).toEqual(whole(emailErrors.connectionClosed()));
    await new Promise((resolve) => server.close(resolve));
    const message = `connect ECONNREFUSED 127.0.0.1:${port}`;
    expect(await failure(port)).toEqual({ ...emailErrors.connectionRefused(), message, port });
  });
});
