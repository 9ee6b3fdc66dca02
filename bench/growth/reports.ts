import * as assertions from "stillport/assertions";
import {
  assertDeterministic,
  assertIdempotent,
  exploreSchedules,
  type Scenario,
  sweepFaults,
} from "stillport/explore";
import type { FakePorts } from "stillport/fakes";
import { P } from "ts-pattern";
import { z } from "zod";
import { failureOf, kilobytes, row, rows } from "../features/feature.ts";
import { tenCalls } from "../scenario.ts";
import { list, liveBytes, same, weighed } from "../workload.ts";
import { arranged, type Job, job, type Jobs, times } from "./job.ts";

const URL = "https://api.test/things";

/** Times only the failure, whose message must stay short. */
const failing = (size: number, arrange: (ports: FakePorts, n: number) => Promise<() => unknown>): Job =>
  arranged(size, async (ports, n) => {
    const check = await arrange(ports, n);
    return async () => {
      const { name, message } = await failureOf(check);
      same(name === "TypeError" ? message : message.length < 20_000, true);
    };
  });

/** N calls to a store, in turn or at once. */
const saves =
  (n: number, isAtOnce = false): Scenario =>
  ({ journal }) => {
    const saved = new Map<number, object>();
    const repo = journal.record("repo", { save: async (id: number) => void saved.set(id, row(id)) });
    return {
      act: () => (isAtOnce ? Promise.all(list(n, repo.save)) : times(n, repo.save)),
      check: ({ ok }) => !ok || saved.size === n,
      snapshot: () => saved,
    };
  };

export const workloads: Jobs = {
  "failure: order, among N calls": failing(1e6, async ({ journal, random }, n) => {
    await times(n, () => random.float());
    return () => assertions.toHaveCalledInOrder(journal, [random.uuid, random.float]);
  }),
  "failure: N log entries, some wrong": failing(1e5, async ({ logger }, n) => {
    list(n, (id) => logger.info(`Row ${id}`));
    return () =>
      assertions.toHaveLogged(
        logger,
        list(n, (id) => `Row ${id % 100 ? id : "?"}`),
      );
  }),
  "failure: N log entries, against a pattern": failing(1e5, async ({ logger }, n) => {
    list(n, (id) => logger.info(`Row ${n - id}`, row(id)));
    return () => assertions.toHaveLogged(logger, P.array(P.not(P.string.includes("User 0"))));
  }),
  "failure: N requests, in reverse": failing(1e4, async ({ http }, n) => {
    http.post(URL, { status: 204 });
    await times(n, (id) => http.fetch(URL, { method: "POST", body: JSON.stringify(row(id)) }));
    return () =>
      assertions.toHaveRequested(
        http,
        list(n, (id) => ({ method: "POST", url: URL, json: row(n - id) })),
      );
  }),
  "failure: a request of N rows, shifted by one": failing(1e5, async ({ http }, n) => {
    http.post(URL, { status: 204 });
    await http.fetch(URL, { method: "POST", body: JSON.stringify(rows(n)) });
    return () => assertions.toHaveRequested(http, [{ method: "POST", url: URL, json: rows(n + 1).slice(1) }]);
  }),
  "failure: N files, all wrong": failing(1e5, async ({ fs }, n) => {
    fs.seed(Object.fromEntries(list(n, (id) => [`/${id}`, "old"])));
    return () => assertions.toHaveFiles(fs, Object.fromEntries(list(n, (id) => [`/${id}`, "new"])));
  }),
  "failure: a file of N kB": failing(1e4, async ({ fs }, n) => {
    fs.seed({ "/f": kilobytes(n) });
    return () => assertions.toHaveFiles(fs, { "/f": `${kilobytes(n)}more` });
  }),
  "failure: N rows that miss a column": failing(1e5, async (_ports, n) => {
    const schema = z.array(z.object({ id: z.number(), name: z.string(), email: z.string().optional() }));
    return () => assertions.toFitSchema(rows(n), schema);
  }),
  "failure: N pending timers": failing(1e5, async ({ clock }, n) => {
    list(n, (ms) => clock.setTimeout(() => {}, ms));
    return () => assertions.toHaveNoPendingTimers(clock);
  }),
  "failure: N calls in flight": failing(1e5, async ({ journal }, n) => {
    const repo = journal.record("repo", { save: (_user: object) => new Promise(() => {}) });
    list(n, (id) => repo.save(row(id)));
    return () => journal.verify();
  }),
  "timeline: all of N calls, each with its own secret": arranged(1e4, ({ journal }, n) => {
    const auth = journal.record("auth", { logIn: (user: { password: string }) => `Hello ${user.password}` });
    list(n, (id) => auth.logIn({ password: `hunter-${id}-two` }));
    return () => same(journal.timeline({ limit: n }).includes("hunter"), false);
  }),
  "timeline: the default part of N calls": arranged(1e6, ({ journal }, n) => {
    list(n, journal.record("repo", { find: row }).find);
    return () => same(journal.timeline().length < 20_000, true);
  }),
  "timeline: a call with N rows": arranged(1e5, ({ journal }, n) => {
    journal.record("repo", { save: (all: object[]) => all }).save(rows(n));
    return () => same(journal.timeline().length < 2000, true);
  }),

  "assertDeterministic: N calls": job(1e5, (_ports, n) => assertDeterministic(saves(n))),
  "assertIdempotent: N calls": job(1e5, (_ports, n) => assertIdempotent(saves(n))),
  "exploreSchedules: five reruns of N calls at once": job(1e4, (_ports, n) =>
    exploreSchedules(saves(n, true), { seeds: 5 }),
  ),
  "sweepFaults: the first ten reruns of N calls": job(1e4, (_ports, n) =>
    sweepFaults(saves(n, true), { maxRuns: 10 }),
  ),
  "exploreSchedules: N reruns": job(2e4, async (_ports, n) => {
    const before = n > 1000 ? await liveBytes() : 0;
    let runs = 0;
    await exploreSchedules(
      async (ports) => {
        // Weighed in the last run, since an explorer that leaks would still let go when it returns.
        if (++runs === n && before) weighed.bytes = (await ports.clock.holdFor(liveBytes())) - before;
        return tenCalls(ports);
      },
      { seeds: n, maxRuns: 2 * n + 10 },
    );
    same(runs >= n, true);
  }),
};
