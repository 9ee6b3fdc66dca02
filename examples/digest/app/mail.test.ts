import { emailErrors } from "stillport/fakes";
import { expect } from "stillport/vitest";
import { mail } from "./mail.js";
import { render } from "./report.js";
import { test } from "./test.fixture.js";
import { ADA, COMET } from "./world.fixture.js";

test("sends the report to one subscriber, and never again", async ({ email }) => {
  expect([await mail(COMET, ADA), await mail(COMET, ADA)]).toEqual(["sent", "already-sent"]);
  expect(email).toHaveSent([
    {
      from: "digest@example.com",
      to: { name: "", address: ADA },
      subject: "A bright comet",
      text: render(COMET),
    },
  ]);
});

test.for([
  { what: "a refused connection", error: emailErrors.connectionRefused() },
  { what: "a 451", error: emailErrors.temporarilyRefused() },
  { what: "no greeting", error: Object.assign(emailErrors.timedOut(), { timeoutType: "GREETING_TIMEOUT" }) },
])(
  "after $what no mail can have gone, so it tries again",
  async ({ error }, { workflow, clock, email, journal }) => {
    journal.on(email.send).rejects(error, { times: 2 });
    expect(await clock.run(() => workflow.step("mail", mail)(COMET, ADA))).toBe("sent");
    expect(email.sent.map(({ time }) => time - COMET.createdAt.getTime())).toEqual([3000]);
  },
);

test.for(["connectionClosed", "timedOut"] as const)(
  "after %s the mail may have gone, so it is not sent again",
  async (failure, { rows, email, journal, logger }) => {
    journal.on(email.send).rejects(emailErrors[failure](), { times: 1, afterEffect: true });
    expect([await mail(COMET, ADA), await mail(COMET, ADA)]).toEqual(["no-answer", "unconfirmed"]);
    expect(email.sent).toHaveLength(1);
    expect(rows.unconfirmed).toEqual([ADA]);
    expect(logger.entries).toMatchObject([
      { level: "error", message: expect.stringContaining("will not be resent") },
    ]);
  },
);

test.for([
  { code: 550, attempts: 1 },
  { code: 452, attempts: 4 },
])(
  "an address refused with $code is given up after $attempts attempt(s)",
  async ({ code, attempts }, { rows, workflow, clock, email }) => {
    email.refuse(ADA, code);
    expect(await clock.run(() => workflow.step("mail", mail)(COMET, ADA))).toBe("refused");
    expect(email.send).toHaveBeenCalledTimes(attempts);
    expect(rows.unconfirmed).toEqual([]);
  },
);

test("a malformed address is refused, and stops nothing", async () => {
  expect(await mail(COMET, "ada at example")).toBe("refused");
});

test("a refused login fails at once, and leaves the mail for a later run", async ({ email, journal }) => {
  journal.on(email.send).rejects(emailErrors.loginRefused(), { times: 1 });
  await expect(mail(COMET, ADA)).rejects.toMatchObject({ name: "FatalError" });
  expect(await mail(COMET, ADA)).toBe("sent");
});
