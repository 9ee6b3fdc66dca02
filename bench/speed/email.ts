import { type Act, repeat, same, type Workloads } from "../workload.ts";

type Send = (
  mail: Record<"from" | "to" | "subject" | "text", string>,
) => Promise<{ envelope: { to: string[] } }>;

function mails(count: number, send: Send): Act {
  return repeat(count, async (index) => {
    const to = `user${index}@example.com`;
    const { envelope } = await send({
      from: "App <app@example.com>",
      to,
      subject: "Welcome",
      text: "Hello there",
    });
    same(envelope.to[0], to);
  });
}

export const workloads: Workloads = {
  async "send Stillport"(count) {
    return mails(count, (await import("stillport/fakes")).createFakePorts().email.send);
  },
  async "send jsonTransport"(count) {
    const transport = (await import("nodemailer")).createTransport({ jsonTransport: true });
    return mails(count, (mail) => transport.sendMail(mail));
  },
};
