// The fake beside the real gateway provider, on the packed package and the lowest and newest of each supported SDK.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "ai-"));
let tarball: string;

beforeAll(() => {
  copyTarball(home);
  tarball = join(home, readdirSync(home)[0]!);
});
afterAll(() => rmSync(home, { recursive: true }));

test.concurrent.for(["6.0.0", "6", "7.0.0", "7"])("ai %s fails the same on both", async (version) => {
  const project = new Project(join(home, version));
  await project.install("npm", [tarball, `ai@${version}`, "vitest@4"]);
  project.write("vitest.config.js", "export default { test: { maxConcurrency: 20 } };");
  project.write("ai.test.ts", readFileSync(join(ROOT, "tests/differential/ai-gateway.test.ts"), "utf8"));
  expect(await project.vitest()).toMatch(/Tests +\d\d passed/);
});

test("ai 5 is refused at first use", async () => {
  const project = new Project(join(home, "5"));
  await project.install("npm", [tarball, "ai@5", "--legacy-peer-deps"]);
  const output = await project.node(`
    const { ai } = (await import("stillport/fakes")).createFakePorts();
    await ai.generateText({ model: "m", prompt: "Hi" }).catch((error) => console.log(error.message));`);
  expect(output).toMatch(
    /^The ai port needs the "ai" package, version 6 or 7, and found 5\.\S+ Run: npm install ai@7\n$/,
  );
});
