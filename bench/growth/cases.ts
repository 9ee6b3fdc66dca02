import { row } from "../features/feature.ts";
import { list, same } from "../workload.ts";
import { job, type Jobs, times } from "./job.ts";

const URL = "https://api.test/things";

export const workloads: Jobs = {
  "N journaled calls, sync": job(1e6, async ({ journal }, n) => {
    const repo = journal.record("repo", { save: (user: { id: number }) => user.id });
    await times(n, (id) => repo.save(row(id)));
    same(journal.calls.length, n);
  }),
  "N journaled calls, async": job(1e6, async ({ journal }, n) => {
    const repo = journal.record("repo", { save: async (user: { id: number }) => user.id });
    await times(n, (id) => repo.save(row(id)));
    same(journal.calls.length, n);
  }),
  "N pending timers": job(1e5, async ({ clock }, n) => {
    let fired = 0;
    list(n, (id) => clock.setTimeout(() => fired++, 1 + ((id * 7919) % n)));
    same(clock.pending.length, n);
    await clock.advance(n);
    same(fired, n);
  }),
  "N timers, cleared": job(1e5, async ({ clock }, n) => {
    for (const timer of list(n, (id) => clock.setTimeout(() => {}, (id * 7919) % n)))
      clock.clearTimeout(timer);
    same(clock.pending.length, 0);
  }),
  "N files in one directory": job(1e5, async ({ fs }, n) => {
    await fs.mkdir("/d");
    await times(n, (id) => fs.writeFile(`/d/${id}`, "text"));
    same((await fs.readdir("/d")).length, n);
    await fs.rm("/d", { recursive: true });
  }),
  "N bytes in a file": job(1e8, async ({ fs }, n) => {
    await fs.writeFile("/f", Buffer.alloc(n, "x"));
    same((await fs.readFile("/f")).length, n);
  }),
  "N appends to one file": job(1e5, async ({ fs }, n) => {
    await times(n, () => fs.appendFile("/log", "A line of 20 bytes.\n"));
    same((await fs.readFile("/log")).length, n * 20);
  }),
  "N bytes in a request's body": job(1e8, async ({ http }, n) => {
    http.put(URL, async (request) => ({ json: (await request.arrayBuffer()).byteLength }));
    same(await (await http.fetch(URL, { method: "PUT", body: Buffer.alloc(n, "x") })).json(), n);
  }),
  "N bytes in a response's body": job(1e8, async ({ http }, n) => {
    http.get(URL, { body: Buffer.alloc(n, "x") });
    same((await (await http.fetch(URL)).arrayBuffer()).byteLength, n);
  }),
  "N routes, each asked 20 times": job(1000, async ({ http }, n) => {
    list(n, (id) => http.get(`${URL}/${id}/parts/:part`, { json: id }));
    await times(n * 20, async (id) =>
      same(await (await http.fetch(`${URL}/${id % n}/parts/7`)).json(), id % n),
    );
  }),
  "N routes that start with a parameter, each asked 20 times": job(1000, async ({ http }, n) => {
    list(n, (id) => http.get(`${URL}/:tenant/part${id}`, { json: id }));
    await times(n * 20, async (id) =>
      same(await (await http.fetch(`${URL}/7/part${id % n}`)).json(), id % n),
    );
  }),
};
