// Clients that a port holds in collections, in data and in promises.
import { expect, test } from "../vitest/index.js";
import { definePort } from "./index.js";

const channel = { name: "sms", send: (): string => "real" };
const sizes = [{ cents: 1 }];
const ring: { next?: unknown; members: (typeof channel)[] } = { members: [channel] };
ring.next = [ring];
const refused = Promise.reject(new Error("No database"));
refused.catch(() => {});

const notify = definePort("notify", {
  sizes,
  list: [channel],
  byName: new Map([["sms", channel]]),
  hooks: new Set([channel.send]),
  regions: { first: "eu", sizes, clients: { eu: [channel] } },
  tiers: [[channel]],
  ring,
  connected: Promise.resolve(channel),
  pending: { connected: Promise.resolve([channel]) },
  loaded: Promise.resolve(sizes),
  refused,
});

test("a collection holds stubs in place of clients and functions", ({ journal }) => {
  const sends = [notify.list[0]!.send, notify.byName.get("sms")!.send, ...notify.hooks];
  sends.forEach((send, index) => journal.on(send).returns(`stub ${index}`));
  expect(sends.map((send) => send())).toEqual(["stub 0", "stub 1", "stub 2"]);
  expect([notify.list[0]!.name, notify.hooks.size]).toEqual(["sms", 1]);
  expect(notify.list).toBe(notify.list);
});

test("so does one inside data, or inside another", ({ journal }) => {
  expect(() => notify.regions.clients.eu[0]!.send()).toThrow(
    "notify.regions.clients.eu[0].send() has no answer",
  );
  expect(() => notify.tiers[0]![0]!.send()).toThrow("notify.tiers[0][0].send() has no answer");
  expect(journal.takeProblems()).toHaveLength(2);
  expect(notify.regions).toBe(notify.regions);
  expect(notify.regions.first).toBe("eu");
});

test("so does one beside a provided setting", ({ journal }) => {
  journal.provide(notify, { regions: { first: "us" } });
  journal.on(notify.regions.clients.eu[0]!.send).returns("stub");
  expect([notify.regions.first, notify.regions.clients.eu[0]!.send()]).toEqual(["us", "stub"]);
});

test("data that holds itself is copied once", ({ journal }) => {
  journal.on(notify.ring.members[0]!.send).returns("stub");
  expect(notify.ring.members[0]!.send()).toBe("stub");
  expect((notify.ring.next as unknown[])[0]).toBe(notify.ring);
});

test("data stays real, beside clients too", async () => {
  expect(notify.sizes).toBe(sizes);
  expect(notify.regions.sizes).toBe(sizes);
  expect(await notify.loaded).toBe(sizes);
});

test("a promise gives a stub in place of a client", async ({ journal }) => {
  journal.on((await notify.connected).send).returns("stub");
  journal.on((await notify.pending.connected)[0]!.send).returns("nested stub");
  expect([(await notify.connected).send(), (await notify.pending.connected)[0]!.send()]).toEqual([
    "stub",
    "nested stub",
  ]);
  expect(notify.connected).toBe(notify.connected);
});

test("a promise that failed still fails, and only for code that awaits it", async () => {
  const { refused: promise } = notify;
  await new Promise(setImmediate);
  await expect(promise).rejects.toThrow("No database");
});
