import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { knex } from "knex";
import { Kysely, PostgresDialect, sql as kyselySql } from "kysely";
import { Pool } from "pg";
import postgres from "postgres";
import { describe, expect, test } from "stillport/vitest";
import { afterAll, beforeAll } from "vitest";
import { winners } from "../../support/races.js";
import { DATABASE_URL } from "./url.js";

const MONTH = 30 * 86_400_000;
const pool = new Pool({ connectionString: DATABASE_URL });
beforeAll(() => pool.query("select 1"));
afterAll(() => pool.end());

const transaction = (over: Pool) =>
  drizzle(over).transaction(async (tx) => {
    await tx.execute(sql`select 1`);
    await tx.execute(sql`select pg_sleep(0.002)`);
  });

test.for(
  Object.entries({
    "select 1": () => pool.query("select 1"),
    pg_sleep: () => pool.query("select pg_sleep(0.03)"),
    "50,000 rows": () => pool.query("select n, md5(n::text) from generate_series(1, 50000) n"),
    "a notice before the answer": () =>
      pool.query("do $$ begin raise notice 'hi'; perform pg_sleep(0.03); end $$"),
    "a Drizzle transaction": () => transaction(pool),
    "more queries than the pool has connections": () =>
      Promise.all(Array.from({ length: 25 }, () => pool.query("select 1"))),
  }),
)(
  "%s never loses to a virtual timeout, on a pool that is older than the test",
  async ([, work], { clock }) => {
    expect([await winners(clock, work), clock.monotonic()]).toEqual([["work"], 0]);
  },
);

describe.concurrent("tests that queue for one connection", () => {
  const narrow = new Pool({ connectionString: DATABASE_URL, max: 1 });
  afterAll(() => narrow.end());

  test.for([1, 2, 3, 4])("%i never loses to a virtual timeout", async (_n, { clock }) => {
    expect(await winners(clock, () => narrow.query("select pg_sleep(0.005)"))).toEqual(["work"]);
  });
});

type Opened = [work: () => PromiseLike<unknown>, close: () => Promise<unknown>];
const newPool = () => new Pool({ connectionString: DATABASE_URL });

test.for(
  Object.entries<() => Opened>({
    pg: (own = newPool()) => [() => own.query("select 1"), () => own.end()],
    Drizzle: (own = newPool()) => [() => transaction(own), () => own.end()],
    Kysely(db = new Kysely({ dialect: new PostgresDialect({ pool: newPool() }) })) {
      return [() => db.transaction().execute((tx) => kyselySql`select 1`.execute(tx)), () => db.destroy()];
    },
    "postgres.js": (own = postgres(DATABASE_URL)) => [() => own`select 1`, () => own.end()],
    knex: (own = knex({ client: "pg", connection: DATABASE_URL })) => [
      () => own.raw("select 1"),
      () => own.destroy(),
    ],
  }),
)("the idle pool of %s raises no alarm over a virtual month", async ([, open], { clock, onTestFinished }) => {
  const [work, close] = open();
  onTestFinished(async () => void (await close()));
  expect(await winners(clock, work)).toEqual(["work"]);
  await clock.run(async () => {
    await work();
    await clock.sleep(MONTH);
  });
  await work();
  await clock.advance(MONTH);
  expect(clock.monotonic()).toBe(2 * MONTH);
});

test("a connection that is released long after its reply raises no alarm", async ({ clock }) => {
  const client = await pool.connect();
  await client.query("select 1");
  await clock.advance(1);
  client.release();
  await clock.advance(MONTH);
  expect(clock.monotonic()).toBe(MONTH + 1);
});

test("a connection that a real pool lends is recorded as the pool is", async ({ journal }) => {
  const client = await journal.record("pool", pool, { real: true }).connect();
  await client.query("select 1");
  client.release();
  expect(journal.calls.map(({ method }) => method)).toEqual(["connect", "query", "release"]);
});

test("a statement that waits for the lock of a sleeping transaction does not stop the clock", async ({
  clock,
  journal,
}) => {
  const db = journal.record("db", drizzle(pool), { real: true });
  const locked = () =>
    db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock(1)`);
      await clock.sleep(1000);
    });
  await clock.run(() => Promise.all([locked(), locked()]));
  expect(clock.monotonic()).toBe(2000);
});
