// What a port gave while this file was imported, or in `beforeAll`.
import { beforeAll, test as plainTest } from "vitest";
import { engineOf } from "../engine/index.js";
import { expect, test } from "../vitest/index.js";
import { definePort, withPorts } from "./index.js";

class Query {
  readonly #words: unknown[];
  constructor(...words: unknown[]) {
    this.#words = words;
  }
  where(condition: string): this {
    this.#words.push(condition);
    return this;
  }
  union(other: Query): Query {
    return new Query(...this.#words, ...other.#words);
  }
  run(): string {
    return this.#words.join(" ");
  }
}
const source = (name: string) => ({
  select: (table: string) => new Query(name, table),
  connect: async () => new Query(name),
  limits: () => ({ most: 5 }),
  count: async () => 3,
});
const db = definePort("early.db", source("real"));
const limiter = definePort("early.limiter", (most: number) => (used: number) => used <= most);

const adults = db.select("users").where("adult");
adults.where("alive");
const both = db.select("a").union(db.select("b"));
const connection = await db.connect();
const limits = db.limits();
const count = await db.count();
const isAllowed = limiter(10);
const users = definePort("early.users", db.select("users"));
const scoped = withPorts({}, () => db.select("scoped"));
let prepared: Query;
let opened: Query;
beforeAll(async () => {
  prepared = db.select("orders").where("paid");
  opened = await db.connect();
});

test("follows the test too if it is from beforeAll", ({ journal }) => {
  journal.provide(db, source("fake"));
  expect(prepared.run()).toBe("fake orders paid");
  expect(() => opened.run()).toThrow("What early.db.connect(…) gave was awaited at import or in beforeAll");
  expect(journal.takeProblems()).toMatchObject([{ kind: "real" }]);
});

test("is not real in a test, and the failure says where the call came from", ({ journal }) => {
  expect(() => adults.run()).toThrow('early.db.select("users") has no answer');
  expect(journal.takeProblems()).toHaveLength(1);
  expect(engineOf(journal)!.hints()).toEqual([
    expect.stringContaining("early.db.select(…) was called at import"),
  ]);
});

test("is made once on the test's fake, with its chained calls", ({ journal }) => {
  journal.provide(db, source("fake"));
  expect([adults.run(), adults.run()]).toEqual(["fake users adult alive", "fake users adult alive"]);
  expect(db.select).toHaveBeenCalledExactlyOnceWith("users");
});

test("is handed bare to its own port", ({ journal }) => {
  journal.provide(db, source("fake"));
  expect(both.run()).toBe("fake a fake b");
});

test("is not left half made by a chained call that fails", ({ journal }) => {
  journal.on(db.select).returns({ run: () => "unfiltered" } as Query);
  expect(() => adults.run()).toThrow("where is missing");
  expect(() => adults.run()).toThrow("where is missing");
});

test("may be a function", ({ journal }) => {
  journal
    .on(limiter)
    .when(10)
    .returns(() => false);
  expect(isAllowed(1)).toBe(false);
});

test("is the one from import if the test asks for the real thing", ({ journal }) => {
  journal.provide(db, db);
  expect([adults.run(), connection.run()]).toEqual(["real users adult alive", "real"]);
  expect(db.select).not.toHaveBeenCalled();
});

test("is a problem if it was awaited", ({ journal }) => {
  expect(() => connection.run()).toThrow("What early.db.connect(…) gave was awaited at import");
  expect(journal.takeProblems()).toMatchObject([{ kind: "real" }]);
});

test("can be made a port of its own", ({ journal }) => {
  journal.on(users.run).returns("stub");
  expect(users.run()).toBe("stub");
});

test("stays as it is if it is data, or was asked for in a scope", () => {
  expect([structuredClone(limits), count, scoped.run()]).toEqual([{ most: 5 }, 3, "real scoped"]);
});

plainTest("is real in other tests, whatever replaces its port later", () => {
  expect([adults.run(), both.run(), isAllowed(10)]).toEqual([
    "real users adult alive",
    "real a real b",
    true,
  ]);
  expect([prepared.run(), opened.run()]).toEqual(["real orders paid", "real"]);
  expect(withPorts({ "early.db": source("other") }, () => adults.run())).toBe("real users adult alive");
});

plainTest("a call in another test gives the bare result", () => {
  const query = new Query();
  expect(definePort("early.bare", () => query)()).toBe(query);
});
