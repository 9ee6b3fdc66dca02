import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { bin, run } from "../../support/run.js";

const FIXTURES = join(import.meta.dirname, "fixtures");

test("the fixture isolates tests, and lives with the rest of Vitest", async () => {
  const { code, output } = await run(bin("vitest"), ["run", "passing", "--reporter=dot"], FIXTURES);
  expect(code, output).toBe(0);
  expect(output).toContain("1006 passed | 1 skipped");
});

test("a test's scope reaches its hooks and fixtures, and nothing else", async () => {
  const { code, output } = await run(bin("vitest"), ["run", "scope", "--reporter=dot"], FIXTURES);
  expect(code, output).toBe(0);
});

test.for([
  ["fake", "real"],
  ["real", "fake"],
])("a file on the %s side, then one on the %s side, pass in one worker", async ([first, second]) => {
  const args = ["run", "worker-", "--no-isolate", "--maxWorkers=1", "--reporter=default"];
  const { code, output } = await run(bin("vitest"), args, FIXTURES, { FIRST: first });
  expect(code, output).toBe(0);
  expect(output).toMatch(new RegExp(`${first} in (\\d+)\n.*${second} in \\1\n`, "s"));
});

describe("a failing test", () => {
  let failures: Record<string, string[]>;

  beforeAll(async () => {
    const dir = mkdtempSync(join(tmpdir(), "report-"));
    const file = join(dir, "report.json");
    await run(bin("vitest"), ["run", "failing", "--reporter=json", `--outputFile=${file}`], FIXTURES);
    const tests: { title: string; failureMessages: string[] }[] = JSON.parse(readFileSync(file, "utf8"))
      .testResults[0].assertionResults;
    failures = Object.fromEntries(tests.map(({ title, failureMessages }) => [title, failureMessages]));
    rmSync(dir, { recursive: true });
  });

  const words = (title: string) =>
    failures[title]?.map((text) => text.replaceAll(/\n +at .*/g, "").replaceAll(FIXTURES, ""));

  test("names a call whose error was swallowed, at the user's line and without its secret", () => {
    expect(words("swallowed")).toMatchInlineSnapshot(`
      [
        "Error: The fakes saw 1 problem:
      - billing.charge({ cents: 5, apiKey: *** }) has no answer. Script one with journal.on(billing.charge).resolves(…) or .returns(…), or give the method to journal.stub or journal.provide.

      Timeline (virtual time):
        +0ms  billing.charge({ cents: 5, apiKey: *** }) ✗ Problem: billing.charge({ cents: 5, apiKey: *** }) has no answer. Script one with journal.on(billing.charge)…",
      ]
    `);
    expect(failures.swallowed?.[0]).toContain("failing.case.ts:");
  });

  test("tells an uncaught problem once", () => {
    expect(words("uncaught")?.join()).not.toContain("The fakes saw");
  });

  test("has the problems and the timeline under its own error", () => {
    expect(words("assertion")).toMatchInlineSnapshot(`
      [
        "AssertionError: expected 1 to be 2 // Object.is equality

      The fakes saw 1 problem:
      - billing.charge({ cents: 1 }) has no answer. Script one with journal.on(billing.charge).resolves(…) or .returns(…), or give the method to journal.stub or journal.provide.

      Timeline (virtual time):
        +0ms  clock.sleep(2000)
        +2s   billing.charge({ cents: 1 }) ✗ Problem: billing.charge({ cents: 1 }) has no answer. Script one with journal.on(billing.charge).resolves(…) …",
      ]
    `);
  });

  test("names a sleep that nobody moved time to, where it was made, and clock.run", () => {
    expect(words("forgotten time")?.[0]).toMatch(
      /clock\.sleep\(60000\), due in 1m, made at \/failing\.case\.ts:\d+:\d+\nNobody.*clock\.run/,
    );
  });

  test("names a call that was not awaited", () => {
    expect(words("missing await")?.[0]).toContain('email.send({ to: "ada@example.com" }) is still in flight');
  });

  test("names it behind a slow afterEach and tempDir too", () => {
    expect(words("hidden await")?.[0]).toContain("repo.save() is still in flight");
  });

  test("masks a secret of the real environment", () => {
    expect(words("real secret")?.[0]).toContain('logger.info("using ***")');
  });

  test("names a clock.advance that was not awaited", () => {
    expect(words("unawaited clock")?.[0]).toContain("clock.run or clock.advance is still under way");
  });

  test("gives no advice about a deadline that was beaten", () => {
    expect(words("beaten deadline")).toEqual([
      "Error: plain\n\nTimeline (virtual time):\n  +0ms  clock.timeout(1000)",
    ]);
  });

  test("masks the cause of a handler's problem", async () => {
    const { output } = await run(bin("vitest"), ["run", "failing", "-t", "secret cause"], FIXTURES);
    expect([output.includes("Caused by: Error: refused ***"), output.includes("refused hush")]).toEqual([
      true,
      false,
    ]);
  });

  test("has each attempt's own timeline", () => {
    expect(words("retried")).toEqual(
      [0, 1].map((n) => `Error: always\n\nTimeline (virtual time):\n  +0ms  attempt(${n})`),
    );
  });

  test("loses its temp directory", () => {
    const path = words("temp dir")![0]!.replace("Error: ", "");
    expect([path, existsSync(path)]).toEqual([expect.stringContaining("stillport-"), false]);
  });
});

test("outside Vitest, a script that awaits a sleep with nobody moving time says so as it exits", async () => {
  const script =
    'import { createFakePorts } from "stillport/fakes"; await createFakePorts().clock.sleep(1000);';
  const { code, output } = await run(process.execPath, ["--import=tsx", "--input-type=module", "-e", script]);
  expect([code, output]).toEqual([
    13,
    expect.stringMatching(
      /waiting for the fake clock\.\nPending:\n {2}clock\.sleep\(1000\).*\nNobody.*clock\.run/,
    ),
  ]);
});

test("outside Vitest, it says so while it hangs, and not while the code is busy", async () => {
  const script = `
    import { createFakePorts } from "stillport/fakes";
    const { clock } = createFakePorts({ limits: { stuckMs: 20 } });
    void clock.sleep(1000);
    clock.now();
    for (const end = Date.now() + 100; Date.now() < end; clock.now()) await new Promise(setImmediate);
    console.error("busy until now");
    setTimeout(() => setTimeout(process.exit, 100), 100);`;
  const { output } = await run(process.execPath, ["--import=tsx", "--input-type=module", "-e", script]);
  expect(output).toMatch(/^busy until now\nStillport: code is waiting for the fake clock/);
});
