import { clock, definePort, withPorts } from "stillport/context";
import { P } from "ts-pattern";
import { row, rows } from "../features/feature.ts";
import { list, same } from "../workload.ts";
import { arranged, job, type Jobs, scoped, times } from "./job.ts";

const URL = "https://api.test/things";
const users = definePort("users", { find: async (id: number) => row(id) });
const settings = definePort<Record<string, number>>("settings", {});

/** A query that runs when it is awaited, and gives the number of its clauses. */
class Query {
  readonly clauses: number;

  constructor(clauses = 0) {
    this.clauses = clauses;
  }

  where(_filter: object): Query {
    return new Query(this.clauses + 1);
  }

  // oxlint-disable-next-line unicorn/no-thenable -- That is what makes it lazy.
  then<T>(resolve: (count: number) => T): Promise<T> {
    return Promise.resolve(this.clauses).then(resolve);
  }
}

class User {
  readonly row: object;

  constructor(id: number) {
    this.row = row(id);
  }

  async save(): Promise<boolean> {
    return true;
  }
}

export const workloads: Jobs = {
  "context: N calls to a built-in port": scoped(1e6, (_ports, n) =>
    times(n, () => same(clock.monotonic(), 0)),
  ),
  "context: N calls to a scripted stub": scoped(1e5, ({ journal }, n) => {
    journal.on(users.find).resolves(row(7));
    return times(n, async (id) => same((await users.find(id)).id, 7));
  }),
  "context: N calls to a provided fake": scoped(1e5, ({ journal }, n) => {
    journal.provide(users, { find: async (id) => row(id + 1) });
    return times(n, async (id) => same((await users.find(id)).id, id + 1));
  }),
  "context: provide N times": scoped(1e4, ({ journal }, n) =>
    times(n, async (id) => {
      journal.provide(users, { find: async () => row(id) });
      same((await users.find(0)).id, id);
    }),
  ),
  "context: provide N settings, and read each": scoped(1e5, ({ journal }, n) => {
    journal.provide(settings, Object.fromEntries(list(n, (id) => [`key${id}`, id])));
    return times(n, (id) => same(settings[`key${id}`], id));
  }),
  "context: N scopes of withPorts at once": scoped(1e5, (_ports, n) =>
    Promise.all(
      list(n, (id) =>
        withPorts({ users: { find: async () => row(id) } }, async () => same((await users.find(0)).id, id)),
      ),
    ),
  ),

  "when: N scripts, each called once": job(1e4, ({ journal }, n) => {
    const repo = journal.stub<typeof users>("repo");
    list(n, (id) => journal.on(repo.find).when(id).resolves(row(id)));
    return times(n, async (id) => same((await repo.find(id)).id, id));
  }),
  "when: N scripts by object, each called once": job(1e3, ({ journal }, n) => {
    const repo = journal.stub<{ find(query: { where: { id: number } }): number }>("repo");
    list(n, (id) => journal.on(repo.find).when({ where: { id } }).returns(id));
    return times(n, (id) => same(repo.find({ where: { id } }), id));
  }),
  "when: N calls with a pattern": job(1e5, ({ journal }, n) => {
    const repo = journal.record("repo", { save: (_user: { id: number }): boolean => false });
    journal.on(repo.save).when({ id: P.number }).returns(true);
    return times(n, (id) => same(repo.save({ id }), true));
  }),
  "when: an argument of N rows": arranged(1e5, ({ journal }, n) => {
    const [repo, wanted, given] = [journal.stub<{ save(all: object[]): true }>("repo"), rows(n), rows(n)];
    return () => same((journal.on(repo.save).when(wanted).returns(true), repo.save(given)), true);
  }),
  "when: N routes for one URL, each asked once": job(1e3, ({ http }, n) => {
    list(n, (id) => http.post(URL, { json: id }, { when: { json: { id } } }));
    return times(n, async (id) =>
      same(await (await http.fetch(URL, { method: "POST", body: JSON.stringify({ id }) })).json(), id),
    );
  }),
  "when: a route, and a body of N rows": arranged(1e5, ({ http }, n) => {
    const [json, body] = [rows(n), JSON.stringify(rows(n))];
    return async () => {
      http.post(URL, { status: 201 }, { when: { json } });
      same((await http.fetch(URL, { method: "POST", body })).status, 201);
    };
  }),

  "record: N lazy queries": job(1e5, ({ journal }, n) => {
    const db = journal.record("db", { select: () => new Query() });
    return times(n, async (id) => same(await db.select().where({ id }), 1));
  }),
  "record: a lazy query of N clauses": job(1e4, async ({ journal }, n) => {
    const db = journal.record("db", { select: () => new Query() });
    same(await list(n, row).reduce((query, filter) => query.where(filter), db.select()), n);
  }),
  "record: N instances of a class": job(1e5, ({ journal }, n) => {
    const Recorded = journal.record("User", User);
    return times(n, async (id) => same(await new Recorded(id).save(), true));
  }),
  "record: a result of N instances": job(1e5, async ({ journal }, n) => {
    const repo = journal.record("repo", { all: async () => list(n, (id) => new User(id)) });
    same((await repo.all()).length, n);
  }),
  "record: N real calls at once": scoped(1e4, ({ journal }, n) => {
    const repo = journal.record("repo", { find: async (id: number) => row(id) }, { real: true });
    return Promise.all(list(n, async (id) => same((await repo.find(id)).id, id)));
  }),
  "journal.settled: after N delayed calls": job(1e4, async ({ clock: time, journal }, n) => {
    const repo = journal.record("repo", { save: (id: number) => time.sleep(id + 1) });
    list(n, repo.save);
    await journal.settled();
    same(time.monotonic(), n);
  }),
};
