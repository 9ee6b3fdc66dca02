import { toHaveCalledInOrder, toHaveLogged } from "stillport/assertions";
import { exploreSchedules } from "stillport/explore";
import { createFakePorts, type FakePorts } from "stillport/fakes";
import { failureOf, row } from "../features/feature.ts";
import { tenCalls } from "../scenario.ts";
import { list, liveBytes, repeat, same, weighed, type Workload, type Workloads } from "../workload.ts";

const URL = "https://api.test/things";

/** One job on fresh ports, which stay alive to be weighed. */
const job =
  (act: (ports: FakePorts, n: number) => Promise<unknown>): Workload =>
  (n) => {
    const ports = createFakePorts();
    return repeat(1, () => act(ports, n));
  };

async function failsBriefly(assertion: () => void): Promise<void> {
  const { name, message } = await failureOf(assertion);
  same(name, "AssertionError");
  same(message.length < 5000, true);
}

export const workloads: Workloads = {
  "journaled calls, sync": job(async ({ journal }, n) => {
    const repo = journal.record("repo", { save: (user: { id: number }) => user.id });
    await repeat(n, (id) => repo.save(row(id)))();
    same(journal.calls.length, n);
  }),
  "journaled calls, async": job(async ({ journal }, n) => {
    const repo = journal.record("repo", { save: async (user: { id: number }) => user.id });
    await repeat(n, (id) => repo.save(row(id)))();
    same(journal.calls.length, n);
  }),
  "pending timers": job(async ({ clock }, n) => {
    let fired = 0;
    list(n, (id) => clock.setTimeout(() => fired++, 1 + ((id * 7919) % n)));
    same(clock.pending.length, n);
    await clock.advance(n);
    same(fired, n);
  }),
  "timers, cleared": job(async ({ clock }, n) => {
    for (const timer of list(n, (id) => clock.setTimeout(() => {}, (id * 7919) % n)))
      clock.clearTimeout(timer);
    same(clock.pending.length, 0);
  }),
  "files in one directory": job(async ({ fs }, n) => {
    await fs.mkdir("/d");
    await repeat(n, (id) => fs.writeFile(`/d/${id}`, "text"))();
    same((await fs.readdir("/d")).length, n);
    await fs.rm("/d", { recursive: true });
  }),
  "bytes in a file": job(async ({ fs }, n) => {
    await fs.writeFile("/f", Buffer.alloc(n, "x"));
    same((await fs.readFile("/f")).length, n);
  }),
  "appends to one file": job(async ({ fs }, n) => {
    await repeat(n, () => fs.appendFile("/log", "A line of 20 bytes.\n"))();
    same((await fs.readFile("/log")).length, n * 20);
  }),
  "bytes in a request's body": job(async ({ http }, n) => {
    http.put(URL, async (request) => ({ json: (await request.arrayBuffer()).byteLength }));
    same(await (await http.fetch(URL, { method: "PUT", body: Buffer.alloc(n, "x") })).json(), n);
  }),
  "bytes in a response's body": job(async ({ http }, n) => {
    http.get(URL, { body: Buffer.alloc(n, "x") });
    same((await (await http.fetch(URL)).arrayBuffer()).byteLength, n);
  }),
  "routes, each asked 20 times": job(async ({ http }, n) => {
    list(n, (id) => http.get(`${URL}/${id}/parts/:part`, { json: id }));
    await repeat(n * 20, async (id) =>
      same(await (await http.fetch(`${URL}/${id % n}/parts/7`)).json(), id % n),
    )();
  }),
  "routes that start with a parameter, each asked 20 times": job(async ({ http }, n) => {
    list(n, (id) => http.get(`${URL}/:tenant/part${id}`, { json: id }));
    await repeat(n * 20, async (id) =>
      same(await (await http.fetch(`${URL}/7/part${id % n}`)).json(), id % n),
    )();
  }),
  "calls under a failing assertion and a timeline": job(async ({ journal, random }, n) => {
    await repeat(n, () => random.float())();
    await failsBriefly(() => toHaveCalledInOrder(journal, [random.uuid, random.float]));
    same(journal.timeline().length < 10_000, true);
  }),
  "log entries under a failing assertion on all": job(async ({ logger }, n) => {
    list(n, (id) => logger.info(`Row ${id}`));
    await failsBriefly(() =>
      toHaveLogged(
        logger,
        list(n, (id) => `Row ${id % 100 ? id : "?"}`),
      ),
    );
  }),
  "explorer reruns": (n) => async () => {
    const before = await liveBytes();
    let [runs, bytes] = [0, 0];
    await exploreSchedules(
      async (ports) => {
        // Weighed in the last run, since an explorer that leaks would still let go when it returns.
        if (++runs === n) bytes = (await ports.clock.holdFor(liveBytes())) - before;
        return tenCalls(ports);
      },
      { seeds: n, maxRuns: 2 * n + 10 },
    );
    same(runs >= n, true);
    weighed.bytes = bytes;
    return 1;
  },
};
