import { emailErrors } from "stillport/fakes";
import { test as base, expect } from "stillport/vitest";
import { DAY, remindDaily, remindDue } from "./reminders.js";
import { InMemorySubscribers } from "./subscribers.fake.js";
import type { Subscribers } from "./subscribers.js";

const ada = "ada@example.com";

const test = base.extend<{ subscribers: Subscribers }>({
  subscribers: ({ journal }, use) =>
    use(journal.record("subscribers", new InMemorySubscribers([{ address: ada, dueAt: 0 }]))),
});

test("reminds every third day", async ({ clock, email, subscribers }) => {
  const start = clock.now();
  await clock.run(() => remindDaily({ clock, email, subscribers }, 7));
  expect(email.sent.map(({ to, time }) => [to, (time - start) / DAY])).toEqual([
    [ada, 0],
    [ada, 3],
    [ada, 6],
  ]);
});

test("backs off while the server is down", async ({ clock, email, subscribers, journal }) => {
  journal.on(email.send).rejects(emailErrors.connectionRefused(), { times: 2 });
  expect(await clock.run(() => remindDue({ clock, email, subscribers }))).toEqual({ [ada]: "sent" });
  expect(journal.on(clock.sleep).calls.map(({ args }) => args)).toEqual([[250], [1000]]);
});

test("leaves a subscriber due when every attempt is put off", async ({ clock, email, subscribers }) => {
  email.refuse(ada, 451);
  expect(await clock.run(() => remindDue({ clock, email, subscribers }))).toEqual({ [ada]: "deferred" });
  expect(await subscribers.due(0)).toEqual([{ address: ada, dueAt: 0 }]);
});

test("removes an address that bounces, with no retry", async ({ clock, email, subscribers }) => {
  email.refuse(ada, 550);
  expect(await remindDue({ clock, email, subscribers })).toEqual({ [ada]: "bounced" });
  expect(await subscribers.due(Infinity)).toEqual([]);
});

test("stops when the login is refused, and removes nobody", async ({
  clock,
  email,
  subscribers,
  journal,
}) => {
  journal.on(email.send).rejects(emailErrors.loginRefused());
  await expect(remindDue({ clock, email, subscribers })).rejects.toMatchObject({ code: "EAUTH" });
  expect(subscribers.remove).not.toHaveBeenCalled();
});
