import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stillport } from "stillport/config";
import { beforeAll, expect, test } from "vitest";
import { bin, ROOT, run } from "../support/run.js";

/** Each fixture's failure by its title, and "" for one that passed. */
let said: Record<string, string>;

beforeAll(async () => {
  const directory = mkdtempSync(join(tmpdir(), "report-"));
  const file = join(directory, "report.json");
  await run(
    bin("vitest"),
    ["run", "--reporter=json", `--outputFile=${file}`],
    join(ROOT, "tests/bridge/fixtures"),
  );
  const report: { testResults: { assertionResults: { title: string; failureMessages: string[] }[] }[] } =
    JSON.parse(readFileSync(file, "utf8"));
  rmSync(directory, { recursive: true });
  const results = report.testResults.flatMap((suite) => suite.assertionResults);
  said = Object.fromEntries(results.map(({ title, failureMessages }) => [title, failureMessages.join()]));
});

test("the plugin turns the bridge on, and only when it is asked to", () => {
  expect(said).toMatchObject({ "the platform is bridged": "", "the platform is untouched": "" });
});

test("a failure names the timer that an earlier test left, and where it was made", () => {
  expect(said["finds the queue stopped"]).toMatch(
    /clock\.setInterval\(100\), left by "starts the queue", made at .*earlier-tests\.test\.ts:\d+/,
  );
});

test("a failure names no timer that was cleared", () => {
  expect(said["fails before any timer is left"]).not.toContain("earlier test");
  expect(said["finds the queue stopped"]).not.toContain("setInterval(55)");
  expect(said["finds the limiter a day ahead"]).not.toContain("left a timer");
});

test("a failure names the test whose time stamp was waited for", () => {
  expect(said["finds the limiter a day ahead"]).toContain('an earlier test, "uses the limiter tomorrow"');
});

test("a failure names the test whose work made a timer too late", () => {
  expect(said["hands the worker a job"]).toContain(
    'began in an earlier test, "starts a worker", made a timer',
  );
});

test("work that outlives its test reaches no socket, and keeps its clock", () => {
  expect(said["is the only one to reach the server"]).toBe("");
});

test("the plugin refuses options that it cannot follow", () => {
  expect(() => stillport({ brige: true } as never)).toThrow('cannot have "brige"');
  expect(() => stillport({ workflows: true, bridge: false })).toThrow("needs the bridge");
});
