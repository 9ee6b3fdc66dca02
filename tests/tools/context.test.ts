// Context ports with real libraries, bundlers and explorers.
import { AsyncLocalStorage } from "node:async_hooks";
import { runInNewContext } from "node:vm";
import { PGlite } from "@electric-sql/pglite";
import { pgTable, text } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pglite";
import { drizzle as drizzleOnPg } from "drizzle-orm/node-postgres";
import { build } from "esbuild";
import * as context from "stillport/context";
import { sweepFaults } from "stillport/explore";
import { createFakePorts } from "stillport/fakes";
import { expect, test } from "stillport/vitest";
import Stripe from "stripe";
import { test as plainTest, vi } from "vitest";
import * as portable from "../../src/context/portable.js";
import { ROOT } from "../support/run.js";

const { definePort, email } = context;
const users = pgTable("users", { name: text().notNull() });
const db = definePort("db", drizzleOnPg.mock({ schema: { users } }));
const stripe = definePort("stripe", new Stripe("sk_test_unused"));

test("Stripe's client is a stub at any depth, with its own error classes", async ({ journal }) => {
  const declined = new stripe.errors.StripeCardError({ message: "declined" });
  journal.on(stripe.checkout.sessions.create).rejects(declined);
  await expect(stripe.checkout.sessions.create({ mode: "payment" })).rejects.toBeInstanceOf(
    Stripe.errors.StripeCardError,
  );
  expect(stripe.checkout.sessions.create).toHaveBeenCalledWith({ mode: "payment" });
});

test("a Drizzle singleton is scripted", async ({ journal }) => {
  journal.on(db.query.users.findMany).resolves([{ name: "Ada" }]);
  journal.on(db.select).resolves([{ name: "Bo" }] as never);
  expect([await db.query.users.findMany(), await db.select().from(users)]).toEqual([
    [{ name: "Ada" }],
    [{ name: "Bo" }],
  ]);
});

test("a Drizzle singleton is given a database in memory", async ({ journal }) => {
  const client = new PGlite();
  await client.exec("create table users (name text not null)");
  journal.provide(db, drizzle(client, { schema: { users } }) as never, { real: true });
  await db.transaction((tx) => tx.insert(users).values({ name: "Ada" }));
  expect(await db.query.users.findMany()).toEqual([{ name: "Ada" }]);
  expect(journal.timeline()).toContain("db.insert");
  await client.close();
});

test("a sweep strikes defined and built-in ports, and each run has its own fakes", async () => {
  const ledger = definePort("ledger", { add: async (_cents: number): Promise<void> => {} });
  const pay = async () => {
    await email.send({ to: "ada@example.com", subject: "Paid" });
    await ledger.add(900);
  };
  const sweep = sweepFaults((ports) => {
    const entries: number[] = [];
    ports.journal.provide(ledger, { add: async (cents) => void entries.push(cents) });
    const hasTried = () => ports.journal.calls.some(({ port }) => port === "ledger");
    return { act: pay, check: () => expect(entries).toEqual(hasTried() ? [900] : []) };
  });
  await expect(sweep).rejects.toThrow(/ledger\.add\(900\)/);
});

plainTest("a test that has not moved can still spy on a port", () => {
  const greeter = definePort("greeter", { greet: (): string => "real" });
  // oxlint-disable-next-line vitest/no-restricted-vi-methods -- it is what such a test does
  const spy = vi.spyOn(greeter, "greet").mockReturnValueOnce("spy");
  expect([greeter.greet(), greeter.greet()]).toEqual(["spy", "real"]);
  expect(greeter.greet).toHaveBeenCalledTimes(2);
  spy.mockRestore();
  expect(greeter.greet()).toBe("real");
});

plainTest("every built-in port is there by name, on every runtime", () => {
  const names = Object.keys(createFakePorts()).filter((name) => name !== "journal");
  expect(Object.keys(context).sort()).toEqual(
    [...names, "definePort", "realOf", "wirePorts", "withPorts"].sort(),
  );
  expect(Object.keys(portable).sort()).toEqual(Object.keys(context).sort());
});

async function bundle(contents: string) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: "neutral",
    write: false,
  });
  return outputFiles[0]!.text;
}

plainTest("it bundles for a runtime without Node's modules, and runs in a bare sandbox", async () => {
  const contents = `import { definePort } from "./src/context/portable.ts";
    globalThis.result = definePort("double", { of: (n) => n * 2 }).of(21);`;
  const sandbox = { result: 0 };
  runInNewContext(await bundle(contents), sandbox);
  expect(sandbox.result).toBe(42);
});

plainTest(
  "withPorts and the clock work where AsyncLocalStorage is a global, as on Next.js's edge",
  async () => {
    const contents = `import { clock, withPorts } from "./src/context/portable.ts";
    globalThis.result = [typeof clock.now(), withPorts({ clock: { now: () => 5 } }, () => clock.now())].join();`;
    const sandbox = { result: "", AsyncLocalStorage };
    runInNewContext(await bundle(contents), sandbox);
    expect(sandbox.result).toBe("number,5");
  },
);
