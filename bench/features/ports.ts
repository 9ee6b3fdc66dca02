import { createFakePorts } from "stillport/fakes";
import { z } from "zod";
import { list, repeat, same, type Workloads } from "../workload.ts";
import { failureOf, feature, row, rows } from "./feature.ts";

const nothing = (): void => {};

export const workloads: Workloads = {
  createFakePorts: () => repeat(200, () => same(createFakePorts({ now: 5 }).clock.now(), 5)),
  "createFakePorts: with N files": feature((_ports, n) => {
    const files = Object.fromEntries(list(n, (id) => [`/app/${id % 30}/${id}.txt`, "text"]));
    return () => same(createFakePorts({ files }).fs.existsSync("/app/0/0.txt"), true);
  }),

  "clock.now": feature(
    ({ clock }) =>
      () =>
        same(clock.now(), Date.UTC(2030, 0)),
  ),
  "clock.monotonic": feature(
    ({ clock }) =>
      () =>
        same(clock.monotonic(), 0),
  ),
  "clock.set": feature(({ clock }) => (index) => {
    clock.set(index);
    same(clock.now(), index);
  }),
  "clock.run: of N sleeps": feature(({ clock }, n) => async (index) => {
    await clock.run(() => Promise.all(list(n, (ms) => clock.sleep(ms + 1))));
    same(clock.monotonic(), (index + 1) * n);
  }),
  "clock.advance: over N ticks of an interval": feature(({ clock }, n) => async () => {
    let ticks = 0;
    const timer = clock.setInterval(() => ticks++, 1);
    await clock.advance(n);
    clock.clearInterval(timer);
    same(ticks, n);
  }),
  "clock.setTimeout and clearTimeout: beside N timers": (n) => {
    const { clock } = createFakePorts();
    list(n, (ms) => clock.setTimeout(nothing, ms));
    return () => {
      list(2000, () => clock.clearTimeout(clock.setTimeout(nothing, 5)));
      same(clock.pending.length, n);
      return 2000;
    };
  },
  "clock.pending: of N timers": feature(({ clock }, n) => {
    list(n, (ms) => clock.setTimeout(nothing, ms));
    return () => same(clock.pending.length, n);
  }),
  "clock.timeout: until it aborts": feature(({ clock }) => async () => {
    const signal = clock.timeout(5);
    await clock.advance(5);
    same(signal.aborted, true);
  }),
  "clock.sleep: aborted": feature(
    ({ clock }) =>
      async () =>
        same(
          (await failureOf(() => clock.run(() => clock.sleep(9, { signal: clock.timeout(5) })))).name,
          "AbortError",
        ),
  ),
  "clock.holdFor": feature(
    ({ clock }) =>
      async (index) =>
        same(await clock.holdFor(Promise.resolve(index)), index),
  ),

  "env.get: among N variables": feature(({ env }, n) => {
    env.set({ variables: Object.fromEntries(list(n, (id) => [`V${id}`, "on"])) });
    return () => same(env.get("V0"), "on");
  }),
  "env.parse: of N variables": feature(({ env }, n) => {
    env.set({ variables: Object.fromEntries(list(n, (id) => [`V${id}`, "7"])) });
    const schema = z.object(Object.fromEntries(list(n, (id) => [`V${id}`, z.coerce.number()])));
    return () => same(env.parse(schema).V0, 7);
  }),
  "env.cwd, homedir and platform": feature(({ env }) => {
    env.set({ cwd: "/a", homedir: "/b", platform: "linux" });
    return () => same(env.cwd() + env.homedir() + env.platform(), "/a/blinux");
  }),

  "random.uuid": feature(
    ({ random }) =>
      () =>
        same(random.uuid().length, 36),
  ),
  "random.float": feature(
    ({ random }) =>
      () =>
        same(random.float() < 1, true),
  ),
  "random.int": feature(
    ({ random }) =>
      () =>
        same(random.int(1, 7) < 7, true),
  ),
  "random.bytes: N kB": feature(
    ({ random }, n) =>
      () =>
        same(random.bytes(n * 1000).length, n * 1000),
  ),

  "logger.info: with N rows": feature(({ logger }, n) => {
    const data = rows(n);
    return (index) => {
      logger.info("Batch %d", index, data);
      same(logger.entries[index]?.message, `Batch ${index}`);
    };
  }),
  "logger.error: of an error": feature(({ logger }) => {
    const error = new Error("boom");
    return (index) => {
      logger.error(error);
      same(logger.entries[index]?.message, "Error: boom");
    };
  }),

  "workflow.getStepMetadata": feature(
    ({ workflow }) =>
      () =>
        same(workflow.getStepMetadata().attempt, 1),
  ),
  "workflow.getWorkflowMetadata": feature(({ workflow }) => {
    workflow.setWorkflow({ workflowName: "job" });
    return () => same(workflow.getWorkflowMetadata().workflowName, "job");
  }),
  "workflow.sleep": feature(({ workflow, clock }) => async (index) => {
    await clock.run(() => workflow.sleep("1s"));
    same(clock.monotonic(), (index + 1) * 1000);
  }),
  "workflow.retryableError": feature(
    ({ workflow }) =>
      () =>
        same(workflow.retryableError("busy").message, "busy"),
  ),
  "workflow.fatalError": feature(
    ({ workflow }) =>
      () =>
        same(workflow.fatalError("gone").fatal, true),
  ),
  "workflow.step: with N rows": feature(({ workflow }, n) => {
    const [step, data] = [workflow.step("echo", async (given: object[]) => given), rows(n)];
    return async () => same((await step(data)).length, n);
  }),

  "journal.record: a new object, and one call": feature(
    ({ journal }) =>
      (id) =>
        same(journal.record(`repo${id}`, { find: row }).find(id).id, id),
  ),
  "journal.record: a sync call with N rows": feature(({ journal }, n) => {
    const [repo, data] = [journal.record("repo", { save: (given: object[]) => given.length }), rows(n)];
    return () => same(repo.save(data), n);
  }),
  "journal.record: an async call with N rows": feature(({ journal }, n) => {
    const [repo, data] = [journal.record("repo", { save: async (given: object[]) => given.length }), rows(n)];
    return async () => same(await repo.save(data), n);
  }),
  "journal.record: a real call that gives N rows": feature(({ journal }, n) => {
    const data = rows(n);
    const repo = journal.record("repo", { all: async () => data }, { real: true });
    return async () => same((await repo.all()).length, n);
  }),
  "journal.on: resolves, on a stub": feature(({ journal }) => {
    const repo = journal.stub<{ count(): Promise<number> }>("repo");
    return async (index) => {
      journal.on(repo.count).resolves(index, { times: 1 });
      same(await repo.count(), index);
    };
  }),
  "journal.on: delays": feature(({ journal, clock, fs }) => {
    journal.on(fs.exists).delays(10);
    return async () => same(await clock.run(() => fs.exists("/")), true);
  }),
  "journal.on: holds": feature(({ journal, fs }) => async () => {
    const held = journal.on(fs.exists).holds();
    const answer = fs.exists("/");
    await held.arrived;
    held.release();
    same(await answer, true);
  }),
  "journal.timeline: of N calls": feature(({ journal }, n) => {
    const repo = journal.record("repo", { find: row });
    list(n, repo.find);
    return () => same(journal.timeline({ limit: n }).split("\n").length, n);
  }),
  "journal.verify: after N calls": feature(({ journal, random }, n) => {
    list(n, () => random.float());
    return () => journal.verify();
  }),
};
