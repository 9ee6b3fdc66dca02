import { createRequire } from "node:module";
import { createServer } from "node:net";
import fc from "fast-check";
import { createTransport } from "nodemailer";
import { createNodemailerEmail } from "stillport/adapters/email";
import { emailContract, emailResultSchema, smtpContract } from "stillport/contracts";
import { createFakePorts, emailErrors } from "stillport/fakes";
import { describe, expect, onTestFinished, test } from "vitest";
import { readAddresses } from "../../src/port-logic/addresses.js";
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

test.for([...emailContract, ...smtpContract])("over SMTP, $name", async ({ run }) => {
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
    { from: address, sender: address, to: list, cc: list, bcc: list, replyTo: list },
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

test("the fields of a thread and of a list arrive", async () => {
  const { port, sent } = await serve();
  const references = ["<1@example.com>", "<2@example.com>"];
  const date = new Date(Date.UTC(2030, 0, 1));
  const sending = connect(port).send({
    ...mail,
    references,
    date,
    priority: "high",
    list: { unsubscribe: "https://example.com/leave" },
  });
  references.pop();
  date.setTime(0);
  await sending;
  expect(Object.fromEntries(sent[0]!.headers)).toMatchObject({
    references: ["<1@example.com>", "<2@example.com>"],
    date: new Date(Date.UTC(2030, 0, 1)),
    priority: "high",
    list: { unsubscribe: { url: "https://example.com/leave" } },
  });
});

describe("a provider's transport", () => {
  const giving = (info: unknown, seen: unknown[] = []) =>
    createNodemailerEmail(
      createTransport({
        name: "provider",
        version: "1",
        send: ({ data }, done) => done(null, (seen.push(data), info) as never),
      }),
    );
  const to = ["Ada <ada@example.com>", "bob@example.com"];
  const both = ["ada@example.com", "bob@example.com"];

  test.for([
    [
      "its own objects",
      { messageId: "id", accepted: [{ To: String(to), ErrorCode: 0 }], rejected: [] },
      both,
      [],
    ],
    ["an HTTP response", [{ statusCode: 202, headers: { "x-message-id": "id" } }, ""], both, []],
    ["counts", { messageId: "id", accepted: 2, rejected: 0, response: { ok: true } }, both, []],
    [
      "a refusal",
      { messageId: "id", rejected: [{ email: both[1], status: "rejected" }] },
      [both[0]],
      [both[1]],
    ],
  ] as const)("that gives %s has a complete result", async ([, info, accepted, rejected]) => {
    expect(await giving(info).send({ ...mail, to })).toStrictEqual({
      messageId: "id",
      envelope: { from: mail.from, to: both },
      accepted,
      rejected,
      response: "",
    });
  });

  test("gets its own fields as they were at the call, which the fake keeps too", async () => {
    const seen: unknown[] = [];
    const fake = createFakePorts().email;
    const message = { ...mail, templateModel: { name: "Ada" } };
    const sends = [giving({}, seen).send(message), fake.send(message)];
    message.templateModel.name = "Bob";
    await Promise.all(sends);
    expect([...seen, ...fake.sent]).toMatchObject([
      { templateModel: { name: "Ada" } },
      { templateModel: { name: "Ada" } },
    ]);
  });

  test("that cannot verify says so", async () => {
    expect(await giving({}).verify()).toBe(false);
  });
});

describe("with nodemailer 7", () => {
  const require = createRequire(import.meta.url);
  const old = {
    MimeNode: require("nodemailer7/lib/mime-node"),
    addressparser: require("nodemailer7/lib/addressparser"),
  };

  test("a recipient that it drops without a word is reported", async () => {
    const { port } = await serve();
    const message = { ...mail, to: ["ada@example.com, bob", { name: "Cy", address: "" }] };
    const email = createNodemailerEmail(require("nodemailer7").createTransport({ host: "127.0.0.1", port }));
    expect(await email.send(message)).toMatchObject({ accepted: [mail.to], rejected: ["bob", "Cy"] });
    expect(readAddresses(message, () => old)).toMatchObject({ to: [mail.to], malformed: ["bob", "Cy"] });
  });

  test.for([
    old,
    { MimeNode: require("nodemailer/lib/mime-node"), addressparser: require("nodemailer/lib/addressparser") },
  ])("and the latest, addresses that are read without nodemailer are read as it reads them", (nodemailer) => {
    const part = fc.string({
      unit: fc.constantFrom(..."aaaabbbbxxnn000019.-_+A "),
      minLength: 1,
      maxLength: 3,
    });
    const address = fc
      .tuple(fc.constantFrom("", "", "Ada L ", "a,b "), part, part, fc.constantFrom("com", "com", "1", "Com"))
      .map(([name, local, host, top]) =>
        name ? `${name}<${local}@${host}.${top}>` : `${local}@${host}.${top}`,
      );
    let skipped = 0;
    fc.assert(
      fc.property(address, address, fc.boolean(), (from, to, isTwice) => {
        const message = { from, to, cc: isTwice ? [to] : [] };
        skipped++;
        const read = readAddresses(message, () => (skipped--, nodemailer));
        expect(readAddresses({ ...message, headers: {} }, () => nodemailer)).toMatchObject(read);
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect(skipped).toBeGreaterThan(20);
  });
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

  test("loginRefused, from verify", async () => {
    const { port } = await serve({
      onAuth: (_auth, _session, done) => done(smtpReply(535, "Authentication failed")),
    });
    const verifying = connect(port, { auth: { user: "app", pass: "wrong" } }).verify();
    expect(await verifying.catch(whole)).toEqual(whole(emailErrors.loginRefused()));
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
