import * as assertions from "stillport/assertions";
import {
  assertDeterministic,
  assertIdempotent,
  type ExplorationResult,
  exploreSchedules,
  sweepFaults,
} from "stillport/explore";
import { P } from "ts-pattern";
import { z } from "zod";
import { tenCalls } from "../scenario.ts";
import { list, repeat, same, type Workload, type Workloads } from "../workload.ts";
import { failureOf, feature, row, rows } from "./feature.ts";

const ROW = z.object({ id: z.number(), name: z.string(), tags: z.array(z.string()) });

/** An explorer's workload, whose operation is one run of the scenario. */
const reruns =
  (explore: () => Promise<ExplorationResult>): Workload =>
  () =>
  async () =>
    (await explore()).runs;

// An assertion that does not hold throws, so each checks its own answer.
export const workloads: Workloads = {
  "toHaveSent: N mails": feature(async ({ email }, n) => {
    const mails = list(n, (id) => ({
      from: "app@example.com",
      to: `user${id}@example.com`,
      subject: "Hello",
    }));
    await Promise.all(mails.map((mail) => email.send(mail)));
    return () => assertions.toHaveSent(email, mails);
  }),
  "toHaveRequested: N requests": feature(async ({ http }, n) => {
    const requests = list(n, (id) => ({ method: "POST", url: `https://api.test/${id}`, json: row(id) }));
    http.post("*", { status: 204 });
    await Promise.all(
      requests.map(({ url, method, json }) => http.fetch(url, { method, body: JSON.stringify(json) })),
    );
    return () => assertions.toHaveRequested(http, requests);
  }),
  "toHavePrompted: N prompts": feature(async ({ ai }, n) => {
    const prompts = list(n, (id) => ({ prompt: `Question ${id}` }));
    ai.reply("Yes");
    for (const { prompt } of prompts) await ai.generateText({ model: "openai/gpt-5", prompt });
    return () => assertions.toHavePrompted(ai, prompts);
  }),
  "toHaveLogged: N entries": feature(({ logger }, n) => {
    const entries = list(n, (id) => ({ level: "info" as const, message: "Saved", args: [row(id)] }));
    for (const { args } of entries) logger.info("Saved", ...args);
    return () => assertions.toHaveLogged(logger, entries);
  }),
  "toHaveLogged: N entries, by a pattern": feature(({ logger }, n) => {
    list(n, (id) => logger.info(`Row ${id}`));
    return () => assertions.toHaveLogged(logger, P.array({ level: P.not("error") }));
  }),
  "toHaveLogged: N entries, all wrong": feature(({ logger }, n) => {
    list(n, (id) => logger.info(`Row ${id}`));
    const wrong = list(n, (id) => `Line ${id}`);
    return async () =>
      same((await failureOf(() => assertions.toHaveLogged(logger, wrong))).name, "AssertionError");
  }),
  "toHaveRun: N commands": feature(({ subprocess }, n) => {
    subprocess.command(["rm", /./], {});
    const commands = list(n, (id) => ({ command: "rm", args: [`file${id}`] }));
    for (const { command, args } of commands) subprocess.runSync(command, args);
    return () => assertions.toHaveRun(subprocess, commands);
  }),
  "toHaveFiles: N files": feature(({ fs }, n) => {
    const files = Object.fromEntries(list(n, (id) => [`/out/${id}.txt`, `Text ${id}`]));
    fs.seed(files);
    return () => assertions.toHaveFiles(fs, files);
  }),
  "toHaveSlept: N sleeps": feature(async ({ clock }, n) => {
    const delays = list(n, (ms) => ms + 1);
    await clock.run(() => Promise.all(delays.map((ms) => clock.sleep(ms))));
    return () => assertions.toHaveSlept(clock, delays);
  }),
  toHaveNoPendingTimers: feature(
    ({ clock }) =>
      () =>
        assertions.toHaveNoPendingTimers(clock),
  ),
  "toHaveCalledInOrder: N calls": feature(({ journal, random }, n) => {
    const methods = list(n, (id) => (id % 2 ? random.float : random.uuid));
    for (const method of methods) method();
    return () => assertions.toHaveCalledInOrder(journal, methods);
  }),
  toRetryAfter: feature(({ workflow }) => {
    const error = workflow.retryableError("busy", { retryAfter: "30s" });
    return () => assertions.toRetryAfter(error, 30_000);
  }),
  "toFitSchema: N rows": feature((_ports, n) => {
    const [data, schema] = [rows(n), z.array(ROW)];
    return () => assertions.toFitSchema(data, schema);
  }),
  "createBuilder: build a row": feature(() => {
    const build = assertions.createBuilder(ROW, row(0));
    return (id) => same(build({ id }).id, id);
  }),

  "sweepFaults: a rerun of 10 calls": reruns(() => sweepFaults(tenCalls, { hangs: false })),
  "sweepFaults: a rerun of 10 calls, two faults deep": reruns(() =>
    sweepFaults(tenCalls, { hangs: false, depth: 2 }),
  ),
  "exploreSchedules: a rerun of 10 calls": reruns(() => exploreSchedules(tenCalls)),
  "assertDeterministic: 10 calls": () => repeat(5, () => assertDeterministic(tenCalls)),
  "assertIdempotent: 10 calls": () => repeat(20, () => assertIdempotent(tenCalls)),
};
