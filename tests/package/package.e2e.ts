// Needs the npm registry and git. The git installs take the last commit, not the working tree.
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bin, ROOT, run, succeed } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "stranger-"));
const sources = { tarball: "", git: "" };
const CLEAN = { code: 0, output: "" };

beforeAll(async () => {
  copyTarball(home);
  sources.tarball = join(home, readdirSync(home)[0]!);
  const commit = (await succeed("git", ["rev-parse", "HEAD"])).trim();
  sources.git = `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${commit}`;
});
afterAll(() => rmSync(home, { recursive: true }));

describe("the tarball", () => {
  test("holds the build, the preset and the package's own papers, and nothing else", async () => {
    const files = (await succeed("tar", ["-tzf", sources.tarball])).trim().split("\n");
    const built = /^package\/dist\/(?!.*\.(?:test|fixture)\.).*\.(?:js|d\.ts)$/;
    expect(files.filter((file) => !built.test(file)).sort()).toEqual(
      ["CHANGELOG.md", "LICENSE", "README.md", "oxlint.json", "package.json"].map(
        (name) => `package/${name}`,
      ),
    );
  });

  test("satisfies publint", async () => {
    expect(await succeed(bin("publint"), ["run", sources.tarball, "--strict"])).toContain("All good!");
  });

  test("satisfies are-the-types-wrong, as an ESM-only package", async () => {
    const { code, output } = await run(bin("attw"), [sources.tarball, "--profile", "esm-only"]);
    expect(code, output).toBe(0);
  });
});

const WRONGLY_TYPED = `
import { expect, test } from "stillport/vitest";
test("", ({ clock, email, journal }) => {
  expect(clock).toHaveSlept(["1s"]);
  expect(email).toHaveSent([{ subjekt: "Hi" }]);
  journal.on(clock.now).returns("noon");
  journal.on(email.send).resolves({ messageId: "1" });
});`;

describe.for([
  { manager: "npm", source: "tarball", peers: ["vitest@5", "typescript@7"] },
  { manager: "pnpm", source: "tarball", peers: ["vitest@4", "typescript@5"] },
  { manager: "npm", source: "git", peers: ["vitest@4", "typescript@5"] },
  { manager: "pnpm", source: "git", peers: ["vitest@5", "typescript@7"] },
] as const)(
  "installed by $manager from $source, with $peers and neither ai nor workflow",
  ({ manager, source, peers }) => {
    let project: Project;

    beforeAll(async () => {
      project = new Project(join(home, `${manager}-${source}`));
      await project.install(manager, [sources[source], "@types/node@22", ...peers]);
      project.copyFrom("README.md", 2);
    });

    test("the README's examples pass", async () => {
      expect(await project.vitest()).toMatch(/Tests +2 passed/);
    });

    test.for(["nodenext", "bundler"] as const)("it type-checks under %s", async (resolution) => {
      expect(await project.typecheck(resolution)).toEqual(CLEAN);
    });

    test("a wrongly typed argument to a matcher or to journal.on does not compile", async () => {
      project.write("wrong.ts", WRONGLY_TYPED);
      const { output } = await project.typecheck();
      expect(Array.from(output.matchAll(/^wrong\.ts\((\d+)/gm), ([, line]) => line)).toEqual([
        "4",
        "5",
        "6",
        "7",
      ]);
    });
  },
);

describe("with no peer installed", () => {
  let project: Project;

  beforeAll(async () => {
    project = new Project(join(home, "bare"));
    await project.install("npm", [sources.tarball]);
  });

  test("a production script runs, and Vitest is not there", async () => {
    const output = await project.node(`
      import { createNodePorts } from "stillport/adapters";
      import "stillport/adapters/email";
      import "stillport";
      const { clock, fs } = createNodePorts();
      await clock.sleep(1);
      console.log(JSON.parse(await fs.readFile("package.json", "utf8")).name);`);
    expect([output, existsSync(join(project.dir, "node_modules/vitest"))]).toEqual(["stranger\n", false]);
  });

  test("the fakes, assertions, contracts, explorers and harness work under node:test", async () => {
    const output = await project.node(
      `import assert from "node:assert/strict";
       import { test } from "node:test";
       import { toHaveSent } from "stillport/assertions";
       import { clockContract } from "stillport/contracts";
       import { sweepFaults } from "stillport/explore";
       import { createFakePorts } from "stillport/fakes";
       import "stillport/harness";
       test("stillport", async () => {
         const { clock, email, journal } = createFakePorts();
         for (const { run } of clockContract) await clock.run(() => run(clock));
         await email.send({ to: "ada@example.com" });
         toHaveSent(email, [{ to: "ada@example.com" }]);
         assert.throws(() => toHaveSent(email, []), assert.AssertionError);
         journal.verify();
         await assert.rejects(sweepFaults(({ fs }) => ({ act: () => fs.writeFile("/a", "a"), check: ({ ok }) => assert.ok(ok) })), /fs.writeFile/);
       });`,
      ["--test", "--test-reporter=tap"],
    );
    expect(output).toContain("# pass 1");
  });

  test("the ai and workflow ports each say in a line what to install", async () => {
    const output = await project.node(`
      import { createFakePorts } from "stillport/fakes";
      const { ai, workflow } = createFakePorts();
      for (const use of [() => ai.generateText({ model: "m", prompt: "p" }), () => workflow.fatalError("x")]) {
        try { await use(); } catch (error) { console.log(error.message); }
      }`);
    expect(output).toMatch(/^.*install ai\b.*\n.*install workflow\b.*\n$/);
  });
});

const AI_TEST = `
import { APICallError, Output, RetryError, stepCountIs, tool } from "ai";
import { expect, test } from "stillport/vitest";
import { z } from "zod";

test("tools and output keep their types", async ({ ai }) => {
  ai.reply([{ toolCalls: [{ name: "double", input: { n: 2 } }] }, { object: { answer: 4 } }]);
  const { output, steps } = await ai.generateText({
    model: "any/model",
    prompt: "Double 2",
    tools: { double: tool({ inputSchema: z.object({ n: z.number() }), execute: ({ n }) => n * 2 }) },
    stopWhen: stepCountIs(2),
    output: Output.object({ schema: z.object({ answer: z.number() }) }),
  });
  // @ts-expect-error The output is typed.
  expect(output.question).toBe(undefined);
  expect([output.answer, steps[0]?.toolResults[0]?.output]).toEqual([4, 4]);
});

test("a stream works", async ({ ai }) => {
  ai.reply("Hello there");
  expect(await ai.streamText({ model: "any/model", prompt: "Hi" }).text).toBe("Hello there");
});

test("errors are the project's own classes, on virtual time", async ({ ai, clock }) => {
  ai.reply({ error: { status: 429 } });
  const error = await clock.run(() => ai.generateText({ model: "any/model", prompt: "Hi" })).catch((thrown) => thrown);
  expect([error instanceof RetryError, error.lastError.cause instanceof APICallError, clock.monotonic()]).toEqual([true, true, 6000]);
});`;

test.for([
  ["npm", "ai@6"],
  ["pnpm", "ai@6"],
  ["pnpm", "ai@7"],
] as const)("installed by %s, the ai port works with %s", async ([manager, ai]) => {
  const project = new Project(join(home, `${manager}-${ai}`));
  await project.install(manager, [sources.tarball, ai, "zod", "vitest@4", "typescript@7", "@types/node@22"]);
  project.write("ai.test.ts", AI_TEST);
  expect(await project.typecheck()).toEqual(CLEAN);
  expect(await project.vitest()).toMatch(/Tests +3 passed/);
});
