import type { Ports } from "stillport";
import type { Subscribers } from "./subscribers.js";

export const DAY = 86_400_000;
const BETWEEN_REMINDERS = 3 * DAY;
const BACKOFFS = [250, 1000, 4000];

export interface ReminderPorts extends Pick<Ports, "clock" | "email"> {
  readonly subscribers: Subscribers;
}

/** `bounced`: the address is gone for good. `deferred`: it stays due, for the next round. */
export type Delivery = "sent" | "bounced" | "deferred";

async function attempt({ email }: ReminderPorts, to: string): Promise<Delivery> {
  try {
    await email.send({
      from: "app@example.com",
      to,
      subject: "Still there?",
      text: "Your plants are thirsty.",
    });
    return "sent";
  } catch (error) {
    const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
    if (command === "RCPT TO" && responseCode >= 500) return "bounced";
    // A connection can drop after the mail was taken. A second reminder is better than none, so it is retried too.
    if (command === "CONN" || (responseCode >= 400 && responseCode < 500)) return "deferred";
    throw error;
  }
}

async function deliver(ports: ReminderPorts, to: string): Promise<Delivery> {
  for (const backoff of BACKOFFS) {
    const delivery = await attempt(ports, to);
    if (delivery !== "deferred") return delivery;
    await ports.clock.sleep(backoff);
  }
  return attempt(ports, to);
}

/** Mails everyone who is due, and says how it went for each address. */
export async function remindDue(ports: ReminderPorts): Promise<Record<string, Delivery>> {
  const { clock, subscribers } = ports;
  const startedAt = clock.now();
  const deliveries: Record<string, Delivery> = {};
  for (const { address } of await subscribers.due(startedAt)) {
    const delivery = await deliver(ports, address);
    if (delivery === "sent") await subscribers.save({ address, dueAt: startedAt + BETWEEN_REMINDERS });
    if (delivery === "bounced") await subscribers.remove(address);
    deliveries[address] = delivery;
  }
  return deliveries;
}

/** Does a round at the same time on each of so many days. */
export async function remindDaily(ports: ReminderPorts, days: number): Promise<void> {
  for (let day = 1; day <= days; day++) {
    const startedAt = ports.clock.monotonic();
    await remindDue(ports);
    if (day < days) await ports.clock.sleep(startedAt + DAY - ports.clock.monotonic());
  }
}
