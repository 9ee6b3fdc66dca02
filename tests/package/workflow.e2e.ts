// Workflow 4, which the checkout does not have, and the plugin as edits meet it.
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, succeed } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "workflow-"));
const project = new Project(join(home, "app"));
const vitest = (...args: string[]) =>
  succeed(join(project.dir, "node_modules/.bin/vitest"), args, project.dir);

beforeAll(async () => {
  copyTarball(home);
  const tarball = join(
    home,
    readdirSync(home).find((name) => name.endsWith(".tgz"))!,
  );
  await project.install("npm", [tarball, "vitest@4", "workflow@4", "@workflow/vitest@4"]);
  project.write("tsconfig.json", '{ "compilerOptions": { "target": "es2023" } }');
  cpSync(join(ROOT, "tests/differential/workflow/fixtures"), project.dir, { recursive: true });
});
afterAll(() => rmSync(home, { recursive: true }));

test("on Workflow 4, the light step and the World in memory agree with the SDK's own", async () => {
  expect(await vitest("run", "--silent")).toMatch(/2 passed/);
  expect(await vitest("run", "--silent", "--config", "memory.config.ts")).toMatch(/1 passed/);
});

test("on Workflow 4, the explorers find and pass what they do on 5", async () => {
  for (const name of ["bank.fixture.ts", "shop.fixture.ts"])
    cpSync(join(ROOT, "tests/workflow", name), join(project.dir, name));
  cpSync(join(ROOT, "tests/workflow/explorers.test.ts"), join(project.dir, "explorers.memory.test.ts"));
  expect(await vitest("run", "explorers", "--config", "memory.config.ts")).toMatch(/1 passed/);
});

test("watch mode and the cache follow an edit to a file that only the sandbox reads", async () => {
  project.write("rate.ts", "export const rate = 1;");
  project.write(
    "rated.ts",
    `import { rate } from "./rate.js";
     export async function rated() {
       "use workflow";
       return rate;
     }`,
  );
  project.write(
    "rated.memory.test.ts",
    `import { test } from "stillport/vitest";
     import { start } from "workflow/api";
     import { rated } from "./rated.js";
     test("rate", async () => console.log("rate is", await (await start(rated, [])).returnValue));`,
  );
  const watched = await project.node(`
    import { writeFileSync } from "node:fs";
    import { startVitest } from "vitest/node";
    let runs = 0;
    function onTestRunEnd() {
      if (++runs === 2) process.exit();
      setTimeout(() => writeFileSync("rate.ts", "export const rate = 2;"), 500);
    }
    const reporter = { onTestRunEnd, onUserConsoleLog: ({ content }) => console.log(content) };
    await startVitest("test", ["rated"], { watch: true, config: "memory.config.ts", reporters: [reporter] });`);
  expect(watched.match(/rate is \d/g)).toEqual(["rate is 1", "rate is 2"]);

  project.write("rate.ts", "export const rate = 3;");
  expect(await vitest("run", "rated", "--config", "memory.config.ts", "--reporter=verbose")).toContain(
    "rate is 3",
  );
});
