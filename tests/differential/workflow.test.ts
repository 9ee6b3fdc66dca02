// Installs the built package in a project of its own, as users have it. The project's tests run first on the
// SDK's local World, and then on the World in memory, which must give the same results.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bin, ROOT, run, succeed } from "../support/run.js";

let project: string;

function write(path: string, json: object) {
  writeFileSync(join(project, path), JSON.stringify(json));
}

beforeAll(async () => {
  // Inside the checkout, so that the project finds the SDK.
  mkdirSync(join(ROOT, ".scratch"), { recursive: true });
  project = mkdtempSync(join(ROOT, ".scratch/workflow-"));
  const installed = join(project, "node_modules/stillport");
  cpSync(join(ROOT, "tests/differential/workflow/fixtures"), project, { recursive: true });
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  write("package.json", { name: "app", type: "module" });
  write("tsconfig.json", { compilerOptions: { target: "es2023" } });
  await succeed(bin("tsc"), ["-p", "tsconfig.build.json", "--noCheck", "--outDir", join(installed, "dist")]);
});

afterAll(() => rmSync(project, { recursive: true, force: true }));

test("the light step and the World in memory agree with the SDK's own", { timeout: 600_000 }, async () => {
  for (const config of ["vitest.config.ts", "memory.config.ts"]) {
    const { code, output } = await run(bin("vitest"), ["run", "--silent", "--config", config], project);
    expect(code, output).toBe(0);
  }
});
