// Every TypeScript block of the README and docs/ is type-checked and run.
// To check some pages only: PAGES=clock,email npx vitest run tests/tools/docs.test.ts
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { bin, ROOT, run } from "../support/run.js";
import { snippetsOf } from "../support/snippets.js";

const OUT = join(ROOT, ".snippets");
const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => process.env.PAGES?.split(",").includes(basename(page, ".md")) ?? true,
);

function write(path: string, text: string) {
  mkdirSync(dirname(join(OUT, path)), { recursive: true });
  writeFileSync(join(OUT, path), text, { flag: "wx" });
}

beforeAll(() => {
  rmSync(OUT, { recursive: true, force: true });
  const modules = pages.flatMap((page) =>
    snippetsOf(readFileSync(join(ROOT, page), "utf8")).flatMap(({ name, code }) => {
      const path = `${basename(page, ".md")}/${name}`;
      write(path, code);
      return name.endsWith(".test.ts") ? [] : [`./${path.replace(/ts$/, "js")}`];
    }),
  );
  const loads = modules.map((path) => `test("${path} loads", async () => { await import("${path}"); });`);
  write("modules.test.ts", ['import { test } from "vitest";', ...loads].join("\n"));
  write("tsconfig.json", JSON.stringify({ extends: "../tsconfig.json", include: ["**/*.ts"] }));
  write(
    "vitest.config.mjs",
    `import base from "../vitest.config.ts";
     import { stillport } from "../src/config/index.ts";
     const workflows = ["{workflow,recipe-workflow-hook}/**/*.test.ts"];
     const projects = [
       { extends: true, test: { name: "plain", include: ["**/*.test.ts"], exclude: workflows } },
       { extends: true, plugins: [stillport({ workflows: true })], test: { name: "workflows", include: workflows } },
     ];
     export default { resolve: base.resolve, test: { projects, passWithNoTests: true, testTimeout: 60_000 } };`,
  );
});

test("the snippets type-check", async () => {
  expect(await run(bin("tsc"), ["-p", OUT])).toEqual({ code: 0, output: "" });
});

test("the snippets run", { timeout: 300_000 }, async () => {
  const { code, output } = await run(bin("vitest"), ["run"], OUT);
  expect(code, output).toBe(0);
});
