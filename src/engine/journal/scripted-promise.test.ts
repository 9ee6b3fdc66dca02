import { describe, expect, test } from "../../vitest/index.js";

/** A client whose queries run when they are awaited, and may hold other queries. */
function client() {
  const ran: string[] = [];
  class Query {
    text: string;
    constructor(text: string) {
      this.text = text;
    }
    where(condition: string) {
      return new Query(`${this.text} where ${condition}`);
    }
    // oxlint-disable-next-line unicorn/no-thenable -- it is a lazy query
    then(resolve: (text: string) => void) {
      ran.push(this.text);
      resolve(this.text);
    }
  }
  const sql = (text: string, ...parts: (Query | Query[])[]) =>
    new Query([text, ...parts.flat().map((part) => `(${part.text})`)].join(" "));
  const table = (name: string) =>
    new (class Table {
      select() {
        return new Query(`select ${name}`);
      }
    })();
  return { ran, db: { sql, table } };
}

describe("behind a delay", () => {
  test("a query runs only when it is awaited, with all that was added to it", async ({ journal, clock }) => {
    const { ran, db } = client();
    const port = journal.record("db", db);
    journal.on(port.sql).delays(5);
    const query = port.sql("select");
    await clock.advance(10);
    expect(ran).toEqual([]);
    expect(await query.where("a")).toBe("select where a");
    expect(journal.timeline()).toBe('+0ms  db.sql("select").where("a") → "select where a" (took 10ms)');
  });

  test("so does one that is built from something that cannot be awaited", async ({ journal, clock }) => {
    const port = journal.record("db", client().db);
    journal.on(port.table).delays(5);
    const table = port.table("users");
    await clock.advance(10);
    expect(await table.select()).toBe("select users");
  });

  test("a query inside another is a part of that, and is no call of its own", async ({ journal, clock }) => {
    const { ran, db } = client();
    const { sql } = journal.record("db", db);
    journal.on(sql).delays(5);
    await clock.run(() => sql("select", sql("a").where("b"), [sql("c"), sql("d")]));
    expect([ran, journal.calls.length]).toEqual([["select (a where b) (c) (d)"], 1]);
  });
});

test("queries inside another give their listed answers back, in order", async ({ journal }) => {
  const { sql } = journal.record("db", client().db);
  for (const answer of ["first", "second", "third"]) journal.on(sql).resolves(answer as never, { times: 1 });
  const answers = [await sql("select", sql("a"), sql("b")), await sql("b"), await sql("c")];
  expect(answers).toEqual(["first", "second", "third"]);
});

test("a failure after the effect lets the most particular standing answer be that effect", async ({
  journal,
}) => {
  const effects: string[] = [];
  const save = journal.stub<(id: number) => Promise<unknown>>("save");
  const note = (effect: string) => async () => effects.push(effect);
  journal.on(save).answers(note("any")).when(1).answers(note("one"));
  journal.on(save).when(expect.any(Number)).rejects(new Error("lost"), { afterEffect: true, times: 1 });
  await expect(save(1)).rejects.toThrow("lost");
  expect(effects).toEqual(["one"]);
});

test("a method that fails after its effect starts at once, and answers on a later turn", async ({
  journal,
}) => {
  const events: string[] = [];
  const save = journal.record("save", async () => events.push("effect"));
  journal.on(save).rejects(new Error("lost"), { afterEffect: true });
  const saving = save().catch(() => events.push("answer"));
  expect(events).toEqual(["effect"]);
  for (let tick = 0; tick < 50; tick++) await undefined;
  events.push("microtasks");
  await saving;
  expect(events).toEqual(["effect", "microtasks", "answer"]);
});
