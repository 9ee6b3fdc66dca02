// Ten programs on real libraries, each with a bug that its happy path hides, and a twin in which it is fixed.
import type { PGlite } from "@electric-sql/pglite";
import { eq, sql } from "drizzle-orm";
import { integer, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { drizzle, type PgliteDatabase } from "drizzle-orm/pglite";
import OpenAI from "openai";
import Stripe from "stripe";
import { expect } from "vitest";
import { assertIdempotent, exploreSchedules, type Scenario, sweepFaults } from "../../src/explore/index.js";
import type { FakePorts } from "../../src/fakes/index.js";

export const SCHEMA = `
  create table orders (id uuid primary key default gen_random_uuid(), key text unique, at timestamptz default now());
  create table accounts (name text primary key, balance integer not null);
  create table tags (name text)`;

export const orders = pgTable("orders", {
  id: uuid("id").primaryKey().defaultRandom(),
  key: text("key"),
  at: timestamp("at").defaultNow(),
});
export const accounts = pgTable("accounts", {
  name: text("name").primaryKey(),
  balance: integer("balance").notNull(),
});
const tags = pgTable("tags", { name: text("name") });

export type Db = Pick<PgliteDatabase, "select" | "insert" | "update" | "delete" | "execute" | "transaction">;

/** Empties the tables, and gives the recorded client. */
export async function fresh({ journal }: FakePorts, client: Db): Promise<Db> {
  const db = journal.record("db", client, { real: true });
  await db.execute(sql`with a as (delete from orders), b as (delete from tags) delete from accounts`);
  await db.insert(accounts).values([
    { name: "ada", balance: 100 },
    { name: "bob", balance: 0 },
  ]);
  return db;
}

export const onPglite = (client: PGlite): Db => drizzle({ client });

type Program = (isFixed: boolean, client: Db) => Scenario;

const MAIL = { from: "app@example.com", to: "ada@example.com" };
const twice = <T>(work: () => PromiseLike<T>) => work().then(undefined, work);
const ada = eq(accounts.name, "ada");

const blindRetry: Program = (isFixed, client) => async (ports) => {
  const db = await fresh(ports, client);
  const insert = () =>
    db
      .insert(orders)
      .values({ key: isFixed ? "cart-1" : null })
      .onConflictDoNothing();
  return {
    act: () => twice(insert),
    check: async () => expect(await db.select().from(orders)).toHaveLength(1),
  };
};

const halfATransfer: Program = (isFixed, client) => async (ports) => {
  const db = await fresh(ports, client);
  const add = (on: Db, name: string, amount: number) =>
    on
      .update(accounts)
      .set({ balance: sql`balance + ${amount}` })
      .where(eq(accounts.name, name));
  async function check() {
    const [a, b] = await db.select().from(accounts);
    expect(a!.balance + b!.balance).toBe(100);
  }
  const transfer = async (on: Db) => void [await add(on, "ada", -30), await add(on, "bob", 30)];
  return { act: () => (isFixed ? db.transaction(transfer) : transfer(db)), recover: check, check };
};

const mailBeforeCommit: Program = (isFixed, client) => async (ports) => {
  const db = await fresh(ports, client);
  const confirm = (id: string) => ports.email.send({ ...MAIL, subject: id });
  return {
    async act() {
      const id = await db.transaction(async (tx) => {
        const [order] = await tx.insert(orders).values({}).returning();
        if (!isFixed) await confirm(order!.id);
        await tx.update(accounts).set({ balance: 70 }).where(ada);
        return order!.id;
      });
      if (isFixed) await confirm(id);
    },
    async check() {
      const ids = (await db.select().from(orders)).map(({ id }) => id);
      expect(ids).toEqual(expect.arrayContaining(ports.email.sent.map(({ subject }) => subject)));
    },
  };
};

const overdraft: Program = (isFixed, client) => async (ports) => {
  const db = await fresh(ports, client);
  async function withdraw(on: Db) {
    const [account] = await on.select().from(accounts).where(ada).for("update");
    if (account!.balance < 100) return false;
    await on
      .update(accounts)
      .set({ balance: account!.balance - 100 })
      .where(ada);
    return true;
  }
  const request = () => (isFixed ? db.transaction(withdraw) : withdraw(db));
  let paid: boolean[];
  return {
    act: async () => (paid = await Promise.all([request(), ports.clock.sleep(30).then(request)])),
    check: () => expect(paid.filter(Boolean)).toHaveLength(1),
  };
};

const raceInsideAPort: Program = (isFixed, client) => async (ports) => {
  const db = await fresh(ports, client);
  async function replaceTags(on: Db) {
    await on.select().from(accounts).where(ada).for("update");
    await on.delete(tags);
    await on.insert(tags).values({ name: "new" });
  }
  const replace = () => (isFixed ? client.transaction(replaceTags) : replaceTags(client));
  const store = ports.journal.record("store", { replace }, { real: true });
  return {
    act: () => Promise.all([store.replace(), ports.clock.sleep(30).then(store.replace)]),
    check: async () => expect(await db.select().from(tags)).toHaveLength(1),
  };
};

const openAiSubmitsTwice: Program =
  (isFixed) =>
  ({ http, clock }) => {
    let jobs = 0;
    http.post("https://api.openai.com/v1/batches", () => ({ json: { id: `batch_${++jobs}` } }));
    const openai = new OpenAI({ apiKey: "test", fetch: http.fetch, ...(isFixed && { maxRetries: 0 }) });
    const batch = { input_file_id: "file_1", endpoint: "/v1/responses", completion_window: "24h" } as const;
    return {
      act: () => openai.batches.create(batch, { signal: clock.timeout(30_000) }),
      check: () => expect(jobs).toBeLessThanOrEqual(1),
    };
  };

// Stripe gives its own retries one key. A retry around it makes a new one.
const retryAroundStripe: Program =
  (isFixed) =>
  ({ http }) => {
    const charges = new Set();
    http.post("https://api.stripe.com/v1/charges", ({ headers }) => {
      charges.add(headers.get("idempotency-key"));
      return { json: { id: "ch_1" } };
    });
    const httpClient = Stripe.createFetchHttpClient(http.fetch);
    const stripe = new Stripe("sk_test_1", { httpClient, maxNetworkRetries: 1, telemetry: false });
    const charge = () =>
      stripe.charges.create({ amount: 900 }, isFixed ? { idempotencyKey: "order-1" } : undefined);
    return { act: () => twice(charge), check: () => expect(charges.size).toBeLessThanOrEqual(1) };
  };

const reminderSetTwice: Program =
  (isFixed) =>
  ({ clock, email }) => {
    let isReminded = false;
    return {
      act() {
        if (isReminded) return;
        isReminded = isFixed;
        clock.setTimeout(() => ((isReminded = true), email.send(MAIL)), 86_400_000);
      },
      snapshot: () => email.sent.length,
    };
  };

const staleCacheFill: Program =
  (isFixed) =>
  ({ fs, clock }) => {
    fs.seed({ "/price": "1" });
    let cached: string | undefined;
    let version = 0;
    async function read() {
      const [seen, end] = [version, clock.now() + 400];
      const price = await fs.readFile("/price", "utf8");
      if (clock.now() > end) throw new Error("too slow");
      if (!isFixed || seen === version) cached = price;
    }
    async function write() {
      await fs.writeFile("/price", "2");
      [cached, version] = [undefined, version + 1];
    }
    return { act: () => Promise.all([read(), clock.sleep(20).then(write)]), check: () => cached !== "1" };
  };

const leakedHandle: Program =
  (isFixed) =>
  ({ fs }) => ({
    async act() {
      const file = await fs.open("/log", "a");
      const close = () => twice(() => file.close());
      await (isFixed ? file.writeFile("line").finally(close) : file.writeFile("line").then(close));
    },
  });

const deepSweep = (scenario: Scenario, options?: { replay?: string }) =>
  sweepFaults(scenario, { depth: 2, only: "http", ...options });
const someSchedules = (scenario: Scenario, options?: { replay?: string }) =>
  exploreSchedules(scenario, { seeds: 30, ...options });

/** Each with its explorer, and what the report must say. */
export const PLANTED = [
  {
    name: "a blind retry of an insert",
    program: blindRetry,
    explore: sweepFaults,
    says: "db.insert.then#1:fails-after",
    onDatabase: true,
  },
  {
    name: "a transfer with no transaction",
    program: halfATransfer,
    explore: sweepFaults,
    says: "expected 70 to be 100",
    onDatabase: true,
  },
  {
    name: "a mail for an order that is rolled back",
    program: mailBeforeCommit,
    explore: sweepFaults,
    says: "db.update.then#1:fails-before",
    onDatabase: true,
  },
  {
    name: "an overdraft",
    program: overdraft,
    explore: someSchedules,
    says: "length of 1 but got 2",
    onDatabase: true,
  },
  {
    name: "a race inside a real port",
    program: raceInsideAPort,
    explore: someSchedules,
    says: "at the same time as another call",
    onDatabase: true,
  },
  {
    name: "a batch that OpenAI's client submits twice",
    program: openAiSubmitsTwice,
    explore: sweepFaults,
    says: "http.fetch#1:dropped",
  },
  {
    name: "a retry around Stripe's own",
    program: retryAroundStripe,
    explore: deepSweep,
    says: "expected 2 to be less than or equal to 1",
  },
  {
    name: "a reminder that is set twice",
    program: reminderSetTwice,
    explore: assertIdempotent,
    says: "snapshot was 1, then 2",
  },
  {
    name: "a stale cache fill beside a deadline",
    program: staleCacheFill,
    explore: exploreSchedules,
    says: "The check gave false.",
  },
  {
    name: "a file handle that an error leaves open",
    program: leakedHandle,
    explore: sweepFaults,
    says: "was left open",
  },
];
