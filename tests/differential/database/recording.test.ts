import { eq, inArray } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { knex } from "knex";
import { Kysely, PostgresDialect } from "kysely";
import { Pool } from "pg";
import postgres from "postgres";
import { sweepFaults } from "stillport/explore";
import type { Journal } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import { afterAll, beforeEach } from "vitest";
import { DATABASE_URL } from "./url.js";

const people = pgTable("recorded_people", { id: integer(), name: text() });
const pool = new Pool({ connectionString: DATABASE_URL });
const clients = {
  pg: pool,
  postgres: postgres(DATABASE_URL),
  drizzle: drizzle({ client: pool, schema: { people } }),
  kysely: new Kysely<{ recorded_people: { id: number; name: string } }>({
    dialect: new PostgresDialect({ pool }),
  }),
  knex: knex({ client: "pg", connection: DATABASE_URL }),
};
type Clients = typeof clients;

const reset = () =>
  pool.query(`create table if not exists recorded_people (id int, name text);
    delete from recorded_people; insert into recorded_people values (1, 'Ada'), (2, 'Bo')`);
const names = async () =>
  (await pool.query("select name from recorded_people order by id")).rows.map(({ name }) => name);
const undo = () => Promise.reject(new Error("undo"));
const recorded = (journal: Journal, real: boolean) =>
  Object.fromEntries(
    Object.entries(clients).map(([name, client]) => [name, journal.record(name, client, { real })]),
  ) as Clients;

beforeEach(reset);
afterAll(async () => {
  await pool.query("drop table recorded_people");
  await Promise.all([pool.end(), clients.postgres.end(), clients.knex.destroy()]);
});

const PROGRAMS: Record<string, (clients: Clients) => Promise<unknown[]>> = {
  async pg({ pg }) {
    const client = await pg.connect();
    await client.query("insert into recorded_people values ($1, $2)", [3, "Cy"]);
    client.release();
    const byCallback = await new Promise((resolve) =>
      pg.query("select 1 as a", (_error, { rows }) => resolve(rows)),
    );
    return [byCallback, await pg.query("select nope").catch(({ code }) => code), pg instanceof Pool];
  },
  async "postgres.js"({ postgres: sql }) {
    const remove = sql`delete from recorded_people`;
    await sql`${remove} ${[sql`where id = ${1}`, sql` and true`]}`;
    await sql`insert into ${sql("recorded_people")} ${sql({ id: 3, name: "Cy" })}`;
    await sql.begin(async (tx) => (await tx`delete from recorded_people`, undo())).catch(String);
    const query = sql`select name from recorded_people order by id`;
    const pages = [];
    for await (const page of sql`select id from recorded_people order by id`.cursor()) pages.push([...page]);
    return [[...(await query)], (await query).count, [...(await sql`select 1`.values())], pages];
  },
  async Drizzle({ drizzle: db }) {
    const add = db.insert(people).values({ id: 3, name: "Cy" });
    await add;
    await add;
    db.delete(people);
    await db.transaction(async (tx) => (await tx.delete(people), undo())).catch(String);
    const first = db.select().from(people).where(eq(people.id, 1)).as("first");
    return [
      await db.select({ name: first.name }).from(first),
      await db
        .select()
        .from(people)
        .where(inArray(people.id, db.select({ id: people.id }).from(people).limit(1))),
      await db.query.people.findFirst({ where: (row, is) => is.eq(row.id, 2) }),
      await db.select().from(people).prepare("all").execute(),
      db.select().from(people).toSQL(),
    ];
  },
  async Kysely({ kysely: db }) {
    const all = db.selectFrom("recorded_people").select("id");
    await db.insertInto("recorded_people").values({ id: 3, name: "Cy" }).execute();
    await db
      .transaction()
      .execute(async (tx) => (await tx.deleteFrom("recorded_people").execute(), undo()))
      .catch(String);
    return [
      await all.where((is) => is("id", ">", 1)).execute(),
      await all.where("id", "in", all.limit(1)).executeTakeFirst(),
      all.compile().sql,
    ];
  },
  async knex({ knex: db }) {
    await db("recorded_people").insert({ id: 3, name: "Cy" });
    await db.transaction(async (tx) => (await tx("recorded_people").del(), undo())).catch(String);
    const first = db("recorded_people").select("id").where("id", 1);
    return [
      await db("recorded_people").whereIn("id", first),
      await db("recorded_people").where((is) => is.where("id", 2)),
      String(first),
    ];
  },
};

describe.for([true, false])("with real: %s", (real) => {
  test.for(Object.entries(PROGRAMS))(
    "%s gives the same results bare and recorded",
    async ([, program], { journal }) => {
      const bare = [await program(clients), await names()];
      await reset();
      expect([await program(recorded(journal, real)), await names()]).toEqual(bare);
    },
  );
});

type Insert = [method: (clients: Clients) => unknown, run: (clients: Clients) => PromiseLike<unknown>];
const CY = { id: 3, name: "Cy" };
const INSERTS: Record<string, Insert> = {
  pg: [({ pg }) => pg.query, ({ pg }) => pg.query("insert into recorded_people values (3, 'Cy')")],
  "postgres.js": [
    ({ postgres: sql }) => sql,
    ({ postgres: sql }) => sql`${sql`insert into recorded_people`} ${sql(CY)}`,
  ],
  Drizzle: [({ drizzle: db }) => db.insert, ({ drizzle: db }) => db.insert(people).values(CY)],
  Kysely: [
    ({ kysely: db }) => db.insertInto,
    ({ kysely: db }) => db.insertInto("recorded_people").values(CY).execute(),
  ],
  knex: [({ knex: db }) => db, ({ knex: db }) => db("recorded_people").insert(CY)],
};

describe.for(Object.entries(INSERTS))("a query of %s", ([, [methodOf, insert]]) => {
  const controls = (journal: Journal, all: Clients) => journal.on(methodOf(all) as () => Promise<unknown>);

  test("is one call, with its answer", async ({ journal }) => {
    await insert(recorded(journal, true));
    expect([journal.calls.length, journal.calls[0]?.outcome?.ok, await names()]).toEqual([
      1,
      true,
      ["Ada", "Bo", "Cy"],
    ]);
  });

  test("can be answered or failed, and then does not run", async ({ journal }) => {
    const all = recorded(journal, true);
    controls(journal, all).resolves("scripted", { times: 1 }).rejects(new Error("down"), { times: 1 });
    expect(await insert(all)).toBe("scripted");
    await expect(insert(all)).rejects.toThrow("down");
    expect(await names()).toEqual(["Ada", "Bo"]);
  });

  test("can be delayed, or fail after its effect", async ({ journal, clock }) => {
    const all = recorded(journal, true);
    controls(journal, all).delays(1000, { times: 1 });
    await clock.run(() => insert(all));
    controls(journal, all).rejects(new Error("lost"), { times: 1, afterEffect: true });
    await expect(insert(all)).rejects.toThrow("lost");
    expect([clock.monotonic(), await names()]).toEqual([1000, ["Ada", "Bo", "Cy", "Cy"]]);
  });

  test("is faulted by a sweep, which finds a blind retry", async () => {
    const sweep = sweepFaults(async ({ journal }) => {
      await reset();
      const all = recorded(journal, true);
      const once = async () => void (await insert(all));
      return {
        act: () => once().catch(once),
        check: async () => expect(await names()).toEqual(["Ada", "Bo", "Cy"]),
      };
    });
    await expect(sweep).rejects.toThrow("it took effect, and then failed");
  });
});

test("a script reaches a statement inside a transaction, and the timeline shows each query once", async ({
  journal,
}) => {
  const { drizzle: db } = recorded(journal, true);
  journal.on(db.delete).rejects(new Error("down"));
  await db.transaction(async (tx) => (await tx.insert(people).values(CY), tx.delete(people))).catch(String);
  expect(journal.calls.map(({ method, outcome }) => [method, outcome?.ok])).toEqual([
    ["transaction", false],
    ["insert", true],
    ["delete", false],
  ]);
  expect(journal.timeline()).toContain('.values({ id: 3, name: "Cy" }) → Result');
  expect(await names()).toEqual(["Ada", "Bo"]);
});
