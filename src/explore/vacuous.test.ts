import { expect, test } from "vitest";
import { sweepFaults } from "./index.js";

const mail = { to: "ada@example.com" };

test("a check that gives false fails the run", async () => {
  const sweep = sweepFaults(({ email }) => ({
    act: () => email.send(mail).catch(() => email.send(mail)),
    check: () => email.sent.length <= 1,
  }));
  await expect(sweep).rejects.toThrow("The check gave false.");
});

test("an act that fails with no fault is not excused by a check that ignores the outcome", async () => {
  const sweep = sweepFaults(({ email, fs }) => ({
    act: () => fs.readFile("/typo").then(() => email.send(mail)),
    check: () => expect(email.sent.length).toBeLessThanOrEqual(1),
  }));
  await expect(sweep).rejects.toThrow(/with no fault and no added latency.*ENOENT/s);
});

test("a name in `only` that matches no call is refused", async () => {
  const sweep = sweepFaults(({ email }) => ({ act: () => email.send(mail) }), {
    only: ["email", "http", "store.sav"],
  });
  await expect(sweep).rejects.toThrow(
    'sweepFaults refused the option `only`: the act makes no call to "store.sav".',
  );
});
