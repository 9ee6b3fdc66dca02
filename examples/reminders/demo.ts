import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTransport } from "nodemailer";
import { createNodePorts } from "stillport/adapters";
import { createNodemailerEmail } from "stillport/adapters/email";
import { createFakePorts, emailErrors } from "stillport/fakes";
import { startLocalSmtp } from "../smtp-server.js";
import { remindDaily } from "./reminders.js";
import { InMemorySubscribers } from "./subscribers.fake.js";
import { createFileSubscribers } from "./subscribers.js";

const PEOPLE = ["ada@example.com", "gone@example.com"].map((address) => ({ address, dueAt: 0 }));

async function inProduction(): Promise<void> {
  const { clock, fs } = createNodePorts();
  let attempts = 0;
  const smtp = await startLocalSmtp((address) => {
    const code = ++attempts === 1 ? 451 : address.startsWith("gone") ? 550 : undefined;
    console.log(`  SMTP server: ${code ?? 250} for ${address}`);
    return code;
  });
  const directory = await fs.mkdtemp(join(tmpdir(), "reminders-"));
  try {
    const subscribers = createFileSubscribers(fs, join(directory, "subscribers.json"));
    for (const person of PEOPLE) await subscribers.save(person);
    await remindDaily({ clock, email: createNodemailerEmail(createTransport(smtp.url)), subscribers }, 1);
    console.log(`  Delivered to: ${smtp.delivered.join(", ")}`);
  } finally {
    await smtp.close();
    await fs.rm(directory, { recursive: true });
  }
}

async function underFakes(): Promise<void> {
  const { clock, email, journal } = createFakePorts();
  const subscribers = journal.record("subscribers", new InMemorySubscribers(PEOPLE));
  journal.on(email.send).rejects(emailErrors.temporarilyRefused(), { times: 1 });
  email.refuse("gone@example.com");
  await clock.run(() => remindDaily({ clock, email, subscribers }, 7));
  journal.verify();
  console.log(journal.timeline().replaceAll(/^/gm, "  "));
}

console.log("Reminders, for one day: the real clock, a real file, and a real SMTP server on loopback\n");
await inProduction();
console.log("\nReminders, for a week: the same code under fakes\n");
await underFakes();
