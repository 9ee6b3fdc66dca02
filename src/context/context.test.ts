import { test as plainTest } from "vitest";
import { createFakePorts } from "../fakes/index.js";
import { currentScope } from "../scope/index.js";
import { describe, expect, test } from "../vitest/index.js";
import * as context from "./index.js";
import { definePort, realOf, wirePorts, withPorts } from "./index.js";

class Declined extends Error {}
const billing = definePort("billing", {
  currency: "EUR",
  limits: { most: 5 },
  coupon: undefined as string | undefined,
  Declined,
  charge: async (cents: number) => `real ${cents}`,
  refunds: { window: 30, create: async (id: string) => `real ${id}`, list: async () => ["real"] },
});
const { charge, refunds } = billing;
const { now } = context.clock;
const { send } = context.email;
const mail = { to: "ada@example.com" };

describe("in a Stillport test", () => {
  test("a defined port is a stub, even through what was taken at import", async ({ journal }) => {
    journal.on(billing.charge).resolves("receipt");
    journal.on(billing.refunds.create).resolves("refund");
    expect([await charge(900), await refunds.create("r1")]).toEqual(["receipt", "refund"]);
    expect(billing.charge).toHaveBeenCalledWith(900);
    expect(billing.charge).toBe(charge);
    expect(journal.calls.map((call) => call.method)).toEqual(["charge", "refunds.create"]);
  });

  test("an unscripted call is a problem", ({ journal }) => {
    expect(() => charge(1)).toThrow("billing.charge(1) has no answer");
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });

  test("constants and error classes stay real", () => {
    expect([billing.currency, billing.limits, billing.coupon, refunds.window]).toEqual([
      "EUR",
      { most: 5 },
      undefined,
      30,
    ]);
    expect(billing.Declined).toBe(Declined);
    expect(Reflect.get(billing, "absent")).toBeUndefined();
  });

  test("what a partial fake leaves out stays a stub or a constant", async ({ journal }) => {
    journal.on(billing.refunds.list).resolves([]);
    journal.provide(billing, { currency: "USD", refunds: { create: async (id) => `fake ${id}` } });
    expect([await refunds.create("r1"), await refunds.list()]).toEqual(["fake r1", []]);
    expect([billing.currency, billing.limits.most, refunds.window]).toEqual(["USD", 5, 30]);
  });

  test("a second fake adds to a group of the first", async ({ journal }) => {
    journal.provide(billing, { refunds: { create: async () => "first" } });
    journal.provide(billing, { refunds: { list: async () => ["second"] } });
    expect([await refunds.create("r1"), await refunds.list()]).toEqual(["first", ["second"]]);
  });

  test("a deleted value is gone, in this test only", () => {
    expect(Reflect.deleteProperty(billing, "currency")).toBe(true);
    expect([billing.currency, realOf(billing).currency]).toEqual([undefined, "EUR"]);
  });

  test("a port that another holds is still itself", async ({ journal }) => {
    const services = definePort("services", { billing, charge, clock: context.clock });
    journal.on(billing.charge).resolves("receipt");
    expect([await services.billing.charge(1), await services.charge(2)]).toEqual(["receipt", "receipt"]);
    expect(services.clock).toBe(context.clock);
  });

  test("a spread in withPorts keeps the test's stubs", async ({ journal }) => {
    journal.on(billing.charge).resolves("receipt");
    expect(await withPorts({ billing: { ...billing, currency: "USD" } }, () => charge(1))).toBe("receipt");
  });

  test("a spread of the port keeps its methods stubs", ({ journal }) => {
    journal.provide(billing, { ...billing, currency: "USD" });
    expect(() => charge(1)).toThrow("has no answer");
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("the port as its own fake is the real thing, recorded", async ({ journal }) => {
    journal.provide(billing, billing);
    expect(await charge(2)).toBe("real 2");
    expect(charge).toHaveBeenCalledExactlyOnceWith(2);
  });

  test("options may come after a script, which stays", async ({ journal }) => {
    journal.on(charge).resolves("scripted");
    journal.provide(billing, billing, { real: true });
    journal.provide(billing, { refunds: { list: async () => [String(currentScope()?.isReal)] } });
    expect([await charge(1), await refunds.list()]).toEqual(["scripted", ["true"]]);
  });

  test("realOf keeps one method real", async ({ journal }) => {
    journal.provide(billing, { charge: realOf(billing).charge });
    expect(await charge(2)).toBe("real 2");
  });

  test("an assignment stays in the test", () => {
    billing.currency = "GBP";
    expect([billing.currency, realOf(billing).currency]).toEqual(["GBP", "EUR"]);
  });

  test("built-in ports are the test's fakes, for matchers too", async ({ clock, email }) => {
    await send(mail);
    expect(now()).toBe(clock.now());
    expect(email).toHaveSent([mail]);
    expect(context.email).toHaveSent([mail]);
    expect(context.email.send).toHaveBeenCalledWith(mail);
  });
});

describe("outside Stillport's tests", () => {
  plainTest("a defined port is the real thing", async () => {
    expect([await charge(3), await refunds.create("r1")]).toEqual(["real 3", "real r1"]);
  });

  plainTest("a method keeps its name and length, by which frameworks tell handlers apart", () => {
    expect([charge.name, charge.length, charge instanceof Function]).toEqual(["charge", 1, true]);
  });

  plainTest("a constant of any depth is searched for methods once", () => {
    let searches = 0;
    const leaf = new Proxy({ a: 1 }, { ownKeys: (target) => (searches++, Reflect.ownKeys(target)) });
    const chain = Array.from({ length: 20_000 }).reduce<object>((next) => ({ next }), leaf);
    const table = definePort("table", { chain });
    expect([table.chain === chain, table.chain === chain, searches]).toEqual([true, true, 1]);
  });

  plainTest("a port that was never wired says how to wire it", () => {
    expect(() => send(mail)).toThrow('The port "email" was used before it was wired. Call wirePorts({ email');
  });

  plainTest("wirePorts reaches a method that was taken before", () => {
    const { next } = definePort<{ next(): number }>("counter");
    wirePorts({ counter: { next: () => 7 } });
    expect(next()).toBe(7);
  });

  plainTest("withPorts with a set of fakes is a test's scope", async () => {
    const ports = createFakePorts({ now: 5 });
    ports.journal.provide(billing, { charge: async () => "fake" });
    expect(await withPorts(ports, async () => [now(), await charge(1)])).toEqual([5, "fake"]);
  });

  plainTest("a spread of a port can replace it, and keeps what it had", async () => {
    const changed = { ...billing, refunds: { ...refunds, list: async () => ["changed"] } };
    const uses = () => Promise.all([charge(1), billing.refunds.create("r1"), billing.refunds.list()]);
    expect(await withPorts({ billing: changed }, uses)).toEqual(["real 1", "real r1", ["changed"]]);
  });

  plainTest("each wiring of a spread adds to the last", () => {
    const trio = definePort("trio", { a: () => "real", b: () => "real", c: () => "real" });
    wirePorts({ trio: { ...trio, a: () => "first" } });
    wirePorts({ trio: { ...trio, b: () => "second" } });
    expect([trio.a(), trio.b(), trio.c()]).toEqual(["first", "second", "real"]);
  });

  plainTest("a member of a port can replace it", () => {
    const db = definePort("replicated", { read: () => "primary", replica: { read: () => "replica" } });
    expect(withPorts({ replicated: db.replica }, () => db.read())).toBe("replica");
  });

  plainTest("withPorts lays implementations over the outer ones", async () => {
    const { clock } = createFakePorts({ now: 5 });
    const inner = () =>
      withPorts({ billing: { charge: async () => "inner" } }, async () => [now(), await charge(1)]);
    expect(await withPorts({ clock }, inner)).toEqual([5, "inner"]);
    expect(await charge(1)).toBe("real 1");
  });
});
