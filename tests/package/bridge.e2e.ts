// The bridge's own tests, on the packed package and each supported Vitest, with the plugin in place of their import.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "bridge-"));
let tarball: string;

beforeAll(() => {
  copyTarball(home);
  tarball = join(home, readdirSync(home)[0]!);
});
afterAll(() => rmSync(home, { recursive: true }));

const sourceOf = (name: string) =>
  readFileSync(join(ROOT, `tests/bridge/${name}.test.ts`), "utf8").replace('import "stillport/bridge";', "");

describe.for(["3.2", "4", "5"])("Vitest %s", (version) => {
  let project: Project;

  function runWith(config: string) {
    project.write(
      "vitest.config.js",
      `import { stillport, testProjects } from "stillport/config"; export default ${config};`,
    );
    return project.vitest();
  }

  beforeAll(async () => {
    project = new Project(join(home, version));
    await project.install("npm", [tarball, `vitest@${version}`, "happy-dom@21", "undici@8"]);
    for (const name of ["concurrent", "http", "random", "timers", "undici"])
      project.write(`${name}.test.ts`, sourceOf(name));
    for (const name of ["bridged", "originals"])
      project.write(`${name}.check.ts`, sourceOf(`fixtures/${name}`));
  });

  test("passes them under testProjects(), with 1,000 tests at once", async () => {
    const output = await runWith(
      "{ plugins: [stillport({ bridge: true })], test: { maxConcurrency: 1000, projects: testProjects() } }",
    );
    expect(output).toMatch(/Test Files +5 passed[^]*Tests +1\d{3} passed/);
    expect(output).not.toContain("in a worker that other files share");
  });

  test("is bridged with the plugin alone, and has the originals without it", async () => {
    const plugged = '{ plugins: [stillport({ bridge: true })], test: { include: ["bridged.check.ts"] } }';
    expect(await runWith(plugged)).toMatch(/Tests +1 passed/);
    expect(await runWith('{ test: { include: ["originals.check.ts"] } }')).toMatch(/Tests +1 passed/);
  });

  test("answers the fetch of happy-dom", async () => {
    project.write(
      "happy-dom.check.ts",
      readFileSync(join(ROOT, "tests/package/fixtures/happy-dom.case.ts"), "utf8"),
    );
    const options = '{ environment: "happy-dom", include: ["happy-dom.check.ts"] }';
    expect(await runWith(`{ plugins: [stillport({ bridge: true })], test: ${options} }`)).toMatch(
      /Tests +2 passed/,
    );
  });
});
