import { P } from "ts-pattern";
import { expect, expectTypeOf, test } from "vitest";
import { createFakePorts } from "../../fakes/index.js";

const { journal } = createFakePorts();

interface Users {
  find(id: string, options?: { deep: boolean }): Promise<{ name: string } | undefined>;
  count(): number;
}

test("a script takes only what its method gives", () => {
  const users = journal.stub<Users>("users");
  journal.on(users.find).resolves({ name: "Ada" });
  // @ts-expect-error -- a name is a string
  journal.on(users.find).resolves({ name: 1 });
  // @ts-expect-error -- count is synchronous
  journal.on(users.count).resolves(1);
  // @ts-expect-error -- find gives a promise
  journal.on(users.find).returns({ name: "Ada" });
});

test("when takes the method's arguments, or patterns for them", () => {
  const { find } = journal.stub<Users>("users");
  journal.on(find).when("1").resolves(undefined);
  journal.on(find).when(P.string, { deep: expect.any(Boolean) });
  // @ts-expect-error -- an id is a string
  journal.on(find).when(1);
  // @ts-expect-error -- the answer is still typed
  journal.on(find).when("1").resolves(1);
});

test("a stub's data must be given, at any depth, and its methods need not", () => {
  interface Session {
    isAdmin: boolean;
    expires?: Date;
    user: { id: number; can(action: string): boolean };
    audit: { log(): void };
    end(): void;
  }
  journal.stub<Session>("session", { isAdmin: false, expires: undefined, user: { id: 1 } });
  // @ts-expect-error -- nothing is given
  journal.stub<Session>("session");
  // @ts-expect-error -- isAdmin is missing
  journal.stub<Session>("session", { expires: undefined, user: { id: 1 } });
  // @ts-expect-error -- optional data would read as true too
  journal.stub<Session>("session", { isAdmin: false, user: { id: 1 } });
  // @ts-expect-error -- user.id is missing
  journal.stub<Session>("session", { isAdmin: false, expires: undefined, user: {} });
  // @ts-expect-error -- isAdmin is a boolean
  journal.stub<Session>("session", { isAdmin: 1, expires: undefined, user: { id: 1 } });
  expectTypeOf(journal.stub.partial<Session>("session", { user: {} })).toEqualTypeOf<Session>();
  // @ts-expect-error -- what is given is still checked
  journal.stub.partial<Session>("session", { isAdmin: 1 });
});

test("functions and classes can be stubbed and scripted", () => {
  class Mailer {
    constructor(_key: string) {}
    async send(_to: string) {
      return 1;
    }
  }
  journal.on(journal.stub<Users["count"]>("count")).returns(1);
  const Stubbed = journal.stub<typeof Mailer>("Mailer");
  journal.on(Stubbed.prototype.send).resolves(1);
  journal.on(Stubbed).when("key").returns(new Mailer("key"));
  // @ts-expect-error -- it makes a Mailer
  journal.on(Stubbed).returns(1);
});

test("a generic method's answer is typed", () => {
  interface Row {
    id: number;
    name: string;
  }
  interface Client<T> extends Promise<T> {
    posts(): Promise<unknown[]>;
  }
  type Args = { where: { id: number }; select?: { [K in keyof Row]?: boolean } | null };
  type Subset<T, U> = { [K in keyof T]: K extends keyof U ? T[K] : never };
  type Selected<T> = T extends { select: infer S extends object } ? Pick<Row, keyof S & keyof Row> : Row;
  const db = journal.stub<{ findUnique<T extends Args>(args: Subset<T, Args>): Client<Selected<T> | null> }>(
    "db",
  );
  journal.on(db.findUnique).resolves({ id: 1, name: "Ada" }).resolves(null);
  // @ts-expect-error -- a name is a string
  journal.on(db.findUnique).resolves({ id: 1, name: 2 });
});

test("a query builder can be answered, and a list cannot", () => {
  const db = journal.stub<{ select(): { from(table: string): PromiseLike<number[]> }; ids(): number[] }>(
    "db",
  );
  journal.on(db.select).resolves([1]);
  // @ts-expect-error -- ids is synchronous
  journal.on(db.ids).resolves([1]);
});

test("a query that can include relations takes a wider row, and no wrong one", () => {
  type Row = { id: number; name: string };
  const db = journal.stub<{ findMany(args?: { include?: object }): Promise<Row[]>; first(): Promise<Row> }>(
    "db",
  );
  journal.on(db.findMany).resolves([{ id: 1, name: "Ada", posts: [] }]);
  // @ts-expect-error -- a name is a string
  journal.on(db.findMany).resolves([{ id: 1, name: 2, posts: [] }]);
  // @ts-expect-error -- the name is missing
  journal.on(db.findMany).resolves([{ id: 1, nmae: "Ada" }]);
  // @ts-expect-error -- this one includes nothing
  journal.on(db.first).resolves({ id: 1, name: "Ada", posts: [] });
});

test("an answer to an overloaded method names only the parameters that it uses", () => {
  const db = journal.stub<{
    transaction(queries: number[], options?: { timeout: number }): Promise<number>;
    transaction(work: () => number, options?: { maxWait: number }): Promise<number>;
  }>("db");
  journal.on(db.transaction).answers(async (work) => (Array.isArray(work) ? work.length : work()));
  journal.on(db.transaction).answers(async (work: () => number) => work());
  // @ts-expect-error -- no overload takes text
  journal.on(db.transaction).answers(async (work: string) => work.length);
});

test("a constant can be given another value of its kind, and a choice only one of its own", () => {
  const settings = { PORT: 80, db: { hosts: ["a"], ssl: true }, mode: "test" as "test" | "live" } as const;
  journal.provide(settings, { PORT: 81, db: { hosts: [], ssl: false }, mode: "live" });
  // @ts-expect-error -- a port is a number
  journal.provide(settings, { PORT: "81" });
  // @ts-expect-error -- there is no such mode
  journal.provide(settings, { mode: "lvie" });
  journal.provide(settings, { db: { ssl: false } });
  // @ts-expect-error -- a stub has no real settings to fill in the rest
  journal.stub.partial<typeof settings>("settings", { db: { ssl: true } });
});
