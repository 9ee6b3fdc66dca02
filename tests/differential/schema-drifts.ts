import { sql } from "drizzle-orm";
import * as pg from "drizzle-orm/pg-core";

/** What the mapper gives. It was written for the table before any drift, and is never updated. */
export const row = {
  email: "ada@example.com",
  name: "Ada Lovelace",
  nickname: "Countess",
  phone: null,
  age: 36,
  points: 40_000,
  rating: 4.123456789,
  balance: "12.34",
  plan: "pro",
  active: true,
  teamId: 7,
  tags: ["maths", "poetry"],
  settings: { theme: "dark" },
  seenAt: new Date("2030-01-01T12:34:56.789Z"),
};

export const omit = ["id", "createdAt"];

export const plan = pg.pgEnum("plan", ["free", "pro"]);
export const renamedPlan = pg.pgEnum("renamed_plan", ["free", "paid"]);
export const widerPlan = pg.pgEnum("wider_plan", ["free", "pro", "team"]);

const columns = () => ({
  id: pg.serial().primaryKey(),
  email: pg.text().notNull(),
  name: pg.varchar({ length: 50 }).notNull(),
  nickname: pg.text(),
  phone: pg.text(),
  age: pg.integer(),
  points: pg.integer().notNull().default(0),
  rating: pg.doublePrecision(),
  balance: pg.numeric({ precision: 10, scale: 2 }),
  plan: plan().notNull(),
  active: pg.boolean().notNull().default(false),
  teamId: pg.integer(),
  tags: pg.text().array(),
  settings: pg.jsonb(),
  seenAt: pg.timestamp(),
  createdAt: pg.timestamp().notNull().defaultNow(),
});

/** The table with some columns changed, added or (as undefined) removed. */
export function tableWith(changes: Record<string, pg.PgColumnBuilderBase | undefined>) {
  const kept = Object.entries({ ...columns(), ...changes }).filter(([, column]) => column !== undefined);
  return pg.pgTable("users", Object.fromEntries(kept) as Record<string, pg.PgColumnBuilderBase>);
}

export interface Drift {
  /** What changed, in words. */
  change: string;
  columns?: Record<string, pg.PgColumnBuilderBase | undefined>;
  /** A change that is made in the database alone. */
  ddl?: string;
  /** What a real insert does. */
  insert: "stores it" | "loses a value" | "rounds a value" | "fails";
  /** The fields that `toFitSchema` names. None means that it passes. */
  named: string[];
}

// oxfmt-ignore
export const drifts: Drift[] = [
  { change: "None", insert: "stores it", named: [] },
  { change: "Rename an optional column", columns: { nickname: undefined, alias: pg.text() }, insert: "loses a value", named: ["nickname", "alias"] },
  { change: "Rename a column that has a default", columns: { points: undefined, score: pg.integer().notNull().default(0) }, insert: "loses a value", named: ["points", "score"] },
  { change: "Change a key's case", columns: { teamId: undefined, team_id: pg.integer() }, insert: "loses a value", named: ["teamId", "team_id"] },
  { change: "Remove an optional column", columns: { nickname: undefined }, insert: "loses a value", named: ["nickname"] },
  { change: "Remove a required column", columns: { email: undefined }, insert: "loses a value", named: ["email"] },
  { change: "Split a column into two optional ones", columns: { name: undefined, first: pg.text(), last: pg.text() }, insert: "loses a value", named: ["name", "first", "last"] },
  { change: "Make a column generated", columns: { nickname: pg.text().generatedAlwaysAs(sql`upper(name)`) }, insert: "loses a value", named: ["nickname"] },
  { change: "Make a column an identity", columns: { teamId: pg.integer().generatedAlwaysAsIdentity() }, insert: "fails", named: ["teamId"] },
  { change: "Rename a required column", columns: { email: undefined, address: pg.text().notNull() }, insert: "fails", named: ["address", "email"] },
  { change: "Add a required column", columns: { country: pg.text().notNull() }, insert: "fails", named: ["country"] },
  { change: "Make a nullable column required", columns: { phone: pg.text().notNull() }, insert: "fails", named: ["phone"] },
  { change: "Drop the default of an omitted column", columns: { createdAt: pg.timestamp().notNull() }, insert: "fails", named: ["createdAt"] },
  { change: "Shorten a varchar", columns: { name: pg.varchar({ length: 5 }).notNull() }, insert: "fails", named: ["name"] },
  { change: "Narrow integer to smallint", columns: { points: pg.smallint() }, insert: "fails", named: ["points"] },
  { change: "Change text to integer", columns: { nickname: pg.integer() }, insert: "fails", named: ["nickname"] },
  { change: "Change text to uuid", columns: { nickname: pg.uuid() }, insert: "fails", named: ["nickname"] },
  { change: "Change double to integer", columns: { rating: pg.integer() }, insert: "fails", named: ["rating"] },
  { change: "Change text to an array", columns: { nickname: pg.text().array() }, insert: "fails", named: ["nickname"] },
  { change: "Rename an enum's value", columns: { plan: renamedPlan().notNull() }, insert: "fails", named: ["plan"] },
  { change: "Add an optional column", columns: { bio: pg.text() }, insert: "stores it", named: ["bio"] },
  { change: "Add a column that has a default", columns: { locale: pg.text().notNull().default("en") }, insert: "stores it", named: ["locale"] },
  { change: "Widen a varchar", columns: { name: pg.text().notNull() }, insert: "stores it", named: [] },
  { change: "Add a value to an enum", columns: { plan: widerPlan().notNull() }, insert: "stores it", named: [] },
  { change: "Rename a column in SQL, and keep its key", columns: { nickname: pg.text("alias") }, insert: "stores it", named: [] },
  { change: "Lower a numeric's scale", columns: { balance: pg.numeric({ precision: 10, scale: 0 }) }, insert: "rounds a value", named: [] },
  { change: "Narrow double to real", columns: { rating: pg.real() }, insert: "rounds a value", named: [] },
  { change: "Lower a timestamp's precision", columns: { seenAt: pg.timestamp({ precision: 0 }) }, insert: "rounds a value", named: [] },
  { change: "Change timestamp to date", columns: { seenAt: pg.date({ mode: "date" }) }, insert: "rounds a value", named: [] },
  { change: "Lower a numeric's precision", columns: { balance: pg.numeric({ precision: 3, scale: 2 }) }, insert: "fails", named: [] },
  { change: "Change text to inet", columns: { nickname: pg.inet() }, insert: "fails", named: [] },
  { change: "Add a check constraint", ddl: "alter table users add check (age >= 40)", insert: "fails", named: [] },
  { change: "Add a unique constraint", ddl: "alter table users add unique (email); insert into users (email, name, plan) values ('ada@example.com', 'Ada', 'free')", insert: "fails", named: [] },
  { change: "Add a foreign key", ddl: 'alter table users add foreign key ("teamId") references users (id)', insert: "fails", named: [] },
  { change: "Leave a migration unapplied", ddl: "alter table users drop column nickname", insert: "fails", named: [] },
];
