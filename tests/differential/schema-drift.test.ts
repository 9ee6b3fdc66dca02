import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { PGlite } from "@electric-sql/pglite";
import { is, SQL } from "drizzle-orm";
import { getTableConfig, type PgColumn, PgDialect, type PgTable, varchar } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pglite";
import { createInsertSchema } from "drizzle-zod";
import { afterAll, beforeAll } from "vitest";
import { toFitSchema } from "../../src/assertions/index.js";
import { expect, test } from "../../src/vitest/index.js";
import { type Drift, drifts, omit, plan, renamedPlan, row, tableWith, widerPlan } from "./schema-drifts.js";

const postgres = new PGlite();

const text = (value: unknown) => (is(value, SQL) ? new PgDialect().sqlToQuery(value).sql : `'${value}'`);

function columnSql(column: PgColumn) {
  return [
    `"${column.name}" ${column.getSQLType()}`,
    column.primary && "primary key",
    column.notNull && "not null",
    column.default !== undefined && `default ${text(column.default)}`,
    column.generated && `generated always as (${text(column.generated.as)}) stored`,
    column.generatedIdentity && "generated always as identity",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Numbers and times that differ from what was given by no more than their column's coarseness. */
function isRounded(given: unknown, stored: unknown) {
  const gap = Math.abs(Number(given) - Number(stored));
  return gap < (given instanceof Date ? 86_400_000 : 1);
}

async function realInsert(table: PgTable, ddl = ""): Promise<Drift["insert"]> {
  const columns = getTableConfig(table).columns.map(columnSql);
  await postgres.exec(`drop table if exists users; create table users (${columns.join(", ")}); ${ddl}`);
  // Drizzle caches column names by table name, so each version of the table gets its own client.
  const insert = async () => drizzle(postgres).insert(table).values(row).returning();
  const [stored] = await insert().catch(() => []);
  if (!stored) return "fails";
  const changed = Object.entries(row).filter(([key, value]) => !isDeepStrictEqual(stored[key], value));
  if (changed.length === 0) return "stores it";
  return changed.every(([key, value]) => isRounded(value, stored[key])) ? "rounds a value" : "loses a value";
}

function namedFields(table: PgTable) {
  try {
    void toFitSchema(row, createInsertSchema(table), { omit });
    return [];
  } catch (error) {
    return Array.from((error as Error).message.matchAll(/^ {2}(\w+): /gm), (line) => line[1]);
  }
}

beforeAll(async () => {
  for (const { enumName, enumValues } of [plan, renamedPlan, widerPlan]) {
    await postgres.exec(`create type ${enumName} as enum (${enumValues.map(text).join(", ")})`);
  }
});

afterAll(() => postgres.close());

test.for(drifts)("$change: a real insert $insert", async ({ columns = {}, ddl, insert, named }) => {
  const table = tableWith(columns);
  expect({ insert: await realInsert(table, ddl), named: namedFields(table) }).toEqual({ insert, named });
});

test("every drift that loses a value is caught", () => {
  const losing = drifts.filter(({ insert }) => insert === "loses a value");
  expect(losing.map(({ named }) => named.length > 0)).toEqual(Array(7).fill(true));
});

test("docs/schemas.md counts the drifts as they were measured", () => {
  const page = readFileSync(new URL("../../docs/schemas.md", import.meta.url), "utf8");
  const listed = Array.from(page.matchAll(/^\| (\d+) \| .+ \| (.+) \| (fails|passes) \|$/gm)).flatMap(
    ([, count, insert, verdict]) => Array<string>(Number(count)).fill(`${insert}: ${verdict}`),
  );
  const measured = drifts
    .filter(({ change }) => change !== "None")
    .map(({ insert, named }) => `${insert}: ${named.length > 0 ? "fails" : "passes"}`);
  expect(listed.sort()).toEqual(measured.sort());
});

test("a renamed optional column fails the old mapper, and the stale key is named", () => {
  const schema = createInsertSchema(tableWith({ nickname: undefined, alias: varchar() }));
  expect(schema.safeParse(row).success).toBe(true);
  expect(() => expect(row).toFitSchema(schema, { omit })).toThrow(
    "nickname: the schema has no such key, so its value would be lost",
  );
});
