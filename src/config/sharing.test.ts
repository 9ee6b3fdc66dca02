import { posix } from "node:path";
import { expect, test } from "vitest";
import { createSorter } from "./sharing.js";

const OPT_IN = 'import { test } from "stillport/vitest";\n';
const PATCH = "globalThis.fetch = null;";
const UNSEEN = "loads code that is known only at run time";
const NOT_MIGRATED = "it does not import stillport/vitest";
// Vitest would obey this comment here if it were written out whole.
const askFor = (environment: string) => `// @vitest-environment ${environment}`;

function sorterOver(files: Record<string, string>, setupFiles: string[] = []) {
  const reads: string[] = [];
  const sort = createSorter(
    {
      show: (path) => path,
      read(path) {
        reads.push(path);
        return new Map(Object.entries(files)).get(path.replace(/^\//, ""))!.toString();
      },
      async resolve(specifier, importer) {
        const near = posix.join(posix.dirname(importer), specifier);
        const installed = `node_modules/${specifier}/index.js`;
        return (
          [near, `${near}.ts`].find((path) => path in files) ??
          (installed in files ? `/${installed}` : undefined)
        );
      },
    },
    setupFiles,
  );
  return { sort, reads };
}

async function verdict(text: string, files: Record<string, string> = {}, setupFiles: string[] = []) {
  const [found] = await sorterOver({ "a.tsx": text, ...files }, setupFiles).sort(["a.tsx"]);
  return found!.reason ?? (found!.leavesState ? "shares, then reloads" : "shares");
}

const PACKAGES = {
  "node_modules/plain/index.js": PATCH,
  "node_modules/plain/package.json": "{}",
  "node_modules/kit/index.js": "",
  "node_modules/kit/package.json": '{ "peerDependencies": { "vitest": "*" } }',
  "state.ts": "export const state = {};",
  "page.vue": "",
};

test.for([
  ['vi.mock("./x")', "uses vi.mock"],
  ['vi\n  .doMock("./x")', "uses vi.doMock"],
  ['jest.spyOn(console, "log")', "uses vi.spyOn"],
  ["vitest.useFakeTimers()", "uses vi.useFakeTimers"],
  ['import * as all from "vitest"; all.vi.stubEnv("A", "b")', "uses vi.stubEnv"],
  ["const text = `${vi.hoisted(f)}`", "uses vi.hoisted"],
  ["const page = <p>it's src/* {vi.mock(x)} and */ that's it</p>", "uses vi.mock"],
  ["const same = <T,>(x: T) => x; vi.mock(x);", "uses vi.mock"],
  ['import { vi as v } from "vitest"; v.mock("./x")', "uses vi.mock"],
  ['export { vi as v } from "vitest"', "renames vi"],
  ['import { vi } from "vitest"; setUp(vi)', "passes vi on"],
  ['const { vi: v } = await import("vitest"); v.doMock("./x")', "passes vi on"],
  ["const { mock } = vi; mock(x)", "uses vi.mock"],
  ['vi["mock"]("./x")', "uses vi.mock"],
  ["globalThis.fetch = f", "changes fetch"],
  ["(global as unknown as { a: () => void }).a = f", "changes a"],
  ["if (x) (globalThis as any).a = f", "changes a"],
  ["window[names[0]] ??= f", "changes …"],
  ['process.env.TZ = "UTC"', "changes process.env.TZ"],
  ["process.env = {}", "changes process.env"],
  ["import.meta.env.DEV = true", "changes process.env.DEV"],
  ["Date.now = () => 0", "changes Date.now"],
  ["Array.prototype.last = f", "changes Array.prototype.last"],
  ["console.log = f", "changes console.log"],
  [
    "let env; { const env = 1 } function f() { var { env: e } = process; ({ a: e.A } = g()) }",
    "changes process.env.A",
  ],
  ["function f(fetch) {} fetch = g", "changes fetch"],
  ["declare const window: any; window.a = 1", "changes a"],
  ['import { state } from "./state"; vi.spyOn(state, "a")', "uses vi.spyOn"],
  ["fetch = f", "changes fetch"],
  ["[process.env.A] = list", "changes process.env.A"],
  ["const g = globalThis as any;\ng.a = 1", "changes a"],
  ["const { env } = process\nenv.A = 1", "changes process.env.A"],
  ['import fs from "node:fs"; fs.readFileSync = f', "changes fs.readFileSync"],
  ['const fs = require("fs"); fs.readFileSync = f', "changes fs.readFileSync"],
  ['require("fs").readFileSync = f', "changes fs.readFileSync"],
  ['(await import("node:fs")).default.a = f', "changes fs.a"],
  ["beforeEach(() => { setTimeout = f })", "changes setTimeout"],
  ['await import("plain")', "imports plain"],
  ['import { state as s } from "./state"; s.count++', "changes ./state.state.count"],
  ["++globalThis.count", "changes count"],
  ["delete process.env.CI", "changes process.env.CI"],
  ["Object.assign(process.env, more)", "changes process.env"],
  ['Object.defineProperty(\n  globalThis, "a", {})', "changes the global object"],
  ['Reflect.set(window, "a", 1)', "changes the global object"],
  ["install(globalThis)", "passes the global object on"],
  ['import os from "node:os"; replace(os, "hostname", f)', "passes os on, with the name hostname"],
  ['stub(process.stdout, "isTTY", true)', "passes process.stdout on, with the name isTTY"],
  ['process.chdir("/")', "calls process.chdir"],
  ['import { setGlobalDispatcher as set } from "undici"; set(agent)', "calls undici.setGlobalDispatcher"],
  ['process.argv.push("--dry-run")', "changes process.argv"],
  ['import { argv } from "node:process"; argv.splice(2)', "changes process.argv"],
  ['import { state } from "./state"; state.list.pop()', "changes ./state.state.list"],
  ["process.umask(0)", "calls process.umask"],
  ['process.on("unhandledRejection", f)', "calls process.on"],
  ['process\n  .once("exit", f)', "calls process.once"],
  ['import { z } from "zod"; z.config({})', "calls zod.z.config"],
  [
    'import { createRequire } from "node:module"; const r = createRequire(url); r("fs").readFileSync = f',
    UNSEEN,
  ],
  ['process.getBuiltinModule("fs").readFileSync = f', UNSEEN],
  ['import { serve } from "@hono/node-server"', "imports @hono/node-server"],
  ["seedEnv({})", "calls seedEnv"],
  ["await import(name)", UNSEEN],
  ["await import(`./${name}.ts`)", UNSEEN],
  ['await import("./" + name)', UNSEEN],
  ['import.meta.glob("./*.ts")', UNSEEN],
  [askFor("jsdom"), "asks for the jsdom environment"],
  ['import { setupServer } from "msw/node"', "imports msw/node"],
  ['import { spyOn } from "@vitest/spy"', "imports @vitest/spy"],
  ['const nock = require("nock")', "imports nock"],
  ['import "plain"', "imports plain"],
  ['import { helper } from "kit"', "imports kit"],
  ['import { gone } from "./gone"', "imports ./gone, which leads to no file"],
  ['import Page from "./page.vue"', "imports ./page.vue, which is not JavaScript or TypeScript"],
])("isolates %s", async ([code, reason]) => {
  expect(await verdict(OPT_IN + code, PACKAGES)).toBe(`a.tsx ${reason}`);
});

test.for([
  '// vi.mock("./x")\n/* process.env.A = 1 */',
  'const text = "vi.mock(x)" + `global.a = ${1} vi.mock(x)` + /vi.mock(x)/',
  'import { vi, type Mock } from "vitest"; const f: ReturnType<typeof vi.fn> = vi.fn(); await vi.waitFor(f)',
  'journal.on(f); ports.process.on("a", f); const args = process.argv.slice(2); args.push("a")',
  "const languages = { vi: 1 }; navi.mock()",
  'process.env.A === "1"; globalThis.a == 1; Date.now() >= 1; const f = (x = process.env.A) => x',
  "const env = { ...process.env }; env.A = 1; Object.assign({}, process.env)",
  "const now: Date = new Date(); const list: Map<string, Set<number>> = new Map(); let e: Error | Response = f()",
  "const { fetch = f } = options; const process = 1; let location; location = 2",
  "const { a, b } = { a: process.pid, b: process.ppid }; const [c] = [process.pid]",
  "const self = this; self.a = 1; const ports = f(); ports.console.log = f; this.process.a = 1",
  "class A {\n  fetch = f;\n}",
  "type Result = Promise<void>; const f = (): Promise<void> => g()",
  'import { helper } from "plain"; import { readFile } from "node:fs/promises"',
  'import type { Gone } from "./gone"; export type { A } from "msw"; type B = typeof import("./gone")',
  'import data from "./data.json" with { type: "json" }; import "./a.css"; import sql from "./a.sql?raw"',
  'import "@testing-library/jest-dom/vitest"',
  askFor("node"),
  'import "reflect-metadata"; await import(`./locales/${name}.json`)',
  'expect(globalThis).not.toHaveProperty("a"); const send = fetch.bind(globalThis)',
  'import { state } from "./state"; list.map((state) => (state.a = 1)); try {} catch (console) { console.a = 1 }',
  "function f(process, vi) { process.env.A = 1; process.on(a); vi.mock() } const { ...copy } = process.env; copy.A = 1",
  'const own = { a() {} }; vi.spyOn(own, "a"); let env = process.env; env = {}; process.exitCode = 1',
  "@sealed class A { constructor(@inject() private fetch: F) { fetch = g } } enum B { c }",
  "beforeEach(() => {})",
  'import fs from "node:fs"; import { state } from "./state"; load(fs, "./app.json"); pick(state, "a"); Reflect.get(fs, "glob")',
  'import { z, Row } from "plain"; const a: z.ZodType = b, c: null | Row["id"] = d',
  "Object.freeze(Object.keys(a)); Object.assign(Object.create(null), a)",
  'const { helper } = await import("plain"); const list = {}; list[process.env.A] = 1',
  "function f({ fetch = g, a }, console = h) {}\nconst view = <A location={a} console={b} />",
])("shares %s", async (code) => {
  expect(await verdict(OPT_IN + code, PACKAGES)).toBe("shares");
});

test.for([
  'import { a } from "./helper"',
  'import a, * as b from "./helper"',
  'import{a}from"./helper"',
  "import {\r\n  a, // \"why\"\r\n  type B,\r\n} from './helper'",
  'import { from } from "./helper"',
  'import type from "./helper"',
  'import "./helper"',
  'export * from "./helper"',
  'export * as a from "./helper"',
  'export { a as default } from "./helper"',
  'test("a", async () => { await import(/* later */ `./helper`) })',
  'import a = require("./helper")',
])("follows %s", async (code) => {
  expect(await verdict(OPT_IN + code, { "helper.ts": 'import "./deep"', "deep.ts": PATCH })).toBe(
    "deep.ts changes fetch",
  );
});

test.for([
  'import { test } from "vitest"',
  '// import { test } from "stillport/vitest"',
  'import type { StillportFixtures } from "stillport/vitest"',
  'import { type StillportFixtures } from "stillport/vitest"',
  'import { createFakePorts } from "stillport/fakes"',
])("%s does not opt in", async (code) => {
  expect(await verdict(code)).toBe(NOT_MIGRATED);
});

test("a team's own test helper opts in, and a setup file does not", async () => {
  const files = { "team.ts": 'export * from "stillport/vitest"' };
  expect(await verdict('import { test } from "./team"', files)).toBe("shares");
  expect(await verdict("", files, ["team.ts"])).toBe(NOT_MIGRATED);
});

test("a helper may register hooks when called, but not when imported", async () => {
  const importer = `${OPT_IN}import "./helper"`;
  const later = "export function a() { beforeEach(f) }\nexport const b = () => afterEach(f)";
  expect(await verdict(importer, { "helper.ts": later })).toBe("shares");
  expect(await verdict(importer, { "helper.ts": `${later}\ntest.afterEach(f)` })).toBe(
    "helper.ts registers hooks or tests when it is imported",
  );
});

test("a helper may make mock functions, but not keep one", async () => {
  const importer = `${OPT_IN}import "./helper"`;
  const makes = "export const a = 1\nexport function b() {\n  const c = vi.fn()\n}\nconst d = () => vi.fn()";
  expect(await verdict(importer, { "helper.ts": makes })).toBe("shares");
  expect(await verdict(importer, { "helper.ts": "export const db = {\n  find: vi.fn(),\n}" })).toBe(
    "helper.ts keeps a vi.fn(), with its calls",
  );
});

test("a setup file isolates every test if it patches, and none if it gives each the same defaults", async () => {
  expect(await verdict(OPT_IN, { "setup.ts": PATCH }, ["setup.ts"])).toBe(
    "in the setup, setup.ts changes fetch",
  );
  expect(await verdict(OPT_IN, { "setup.ts": "seedEnv({}); afterEach(f)" }, ["setup.ts"])).toBe("shares");
});

test("a file that cannot be read is isolated", async () => {
  expect(await sorterOver({}).sort(["gone.ts"])).toEqual([
    { reason: expect.stringContaining("gone.ts cannot be read (TypeError"), leavesState: false },
  ]);
});

test("a byte order mark and CRLF change nothing", async () => {
  const saved = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(await verdict(saved(`${OPT_IN}// vi.mock(x)\n`))).toBe("shares");
  expect(await verdict(saved(`// note\nfetch = f\n${OPT_IN}`))).toBe("a.tsx changes fetch");
});

test("a leak reaches every test around a cycle of imports, and each file is read once", async () => {
  const { sort, reads } = sorterOver({
    "1.ts": `${OPT_IN}import "./x"`,
    "2.ts": `${OPT_IN}import "./y"`,
    "3.ts": OPT_IN,
    "x.ts": 'import "./y"; import "./z"',
    "y.ts": 'import "./x"',
    "z.ts": PATCH,
  });
  const leak = "z.ts changes fetch";
  expect(await Promise.all([sort(["1.ts", "3.ts"]), sort(["1.ts"])])).toMatchObject([
    [{ reason: leak }, { reason: undefined }],
    [{ reason: leak }],
  ]);
  expect(await sort(["2.ts"])).toMatchObject([{ reason: leak }]);
  expect(reads.toSorted()).toEqual(["1.ts", "2.ts", "3.ts", "x.ts", "y.ts", "z.ts"]);
});

test.for([
  'process.env.A ??= "a"; process.env.B = "b"; delete process.env.C',
  "for (const [name, value] of Object.entries(defaults)) if (!process.env[name]) process.env[name] = value",
  'Object.assign(process.env, { A: "a", ...process.env }); process.loadEnvFile(".env.test")',
  'import "dotenv/config"',
  'vi.stubEnv("A", "a")',
  'import "stillport/bridge"',
  'import "./defaults"',
])("a setup file may give every file the same start with %s", async (code) => {
  const files = { "setup.ts": code, "defaults.ts": 'process.env.A ||= "a"' };
  expect(await verdict(OPT_IN, files, ["setup.ts"])).toBe("shares");
  expect(await verdict(`${OPT_IN}import "./setup"`, files)).toMatch(
    /^(?:setup|defaults).ts (?:changes|imports|uses)/,
  );
});

test("a setup file that changes the environment around each test isolates them", async () => {
  expect(
    await verdict(OPT_IN, { "setup.ts": 'beforeEach(() => { process.env.A = "a" })' }, ["setup.ts"]),
  ).toBe("in the setup, setup.ts changes process.env.A");
});

test.for([
  ["const g = globalThis as any; export const db = g.db ?? connect(); g.db = db", "shares"],
  ["export const db = (globalThis.db ??= connect())", "shares"],
  ['globalThis["__dirname"] = dirname(here)', "shares"],
  ["globalThis.flag = true", "helper.ts changes flag"],
  ["const real = globalThis.fetch; globalThis.fetch = wrap(real)", "helper.ts changes fetch"],
  ["let count = 0; export const next = () => ++count", "shares, then reloads"],
  ["const seen = {}; export function see(id) { seen[id] = true }", "shares, then reloads"],
  ["export const cache = new Map<string, number>()", "shares, then reloads"],
  ["export const store = { users: [] }", "shares, then reloads"],
  ["class Counter { static made = 0; constructor() { Counter.made++ } }", "shares, then reloads"],
  ["class Db { static #one; static get() { return (this.#one ??= connect()) } }", "shares, then reloads"],
  ["export const ids = { last: 0, next() { return [1].map(() => ++this.last) } }", "shares, then reloads"],
  ["export const next = (() => { let n = 0; return () => ++n })()", "shares, then reloads"],
  [
    "function counter() { let n = 0; return () => ++n } export const next = counter()",
    "shares, then reloads",
  ],
  ['import { createStore } from "./state"; export default createStore()', "shares, then reloads"],
  [
    'import { base } from "./state"; const a = z.object({}); export const b = a.partial(), c = base.pick()',
    "shares",
  ],
  [
    "export class Cart { add() { this.count++ } } export const make = () => ({ add() { this.n++ } })",
    "shares",
  ],
  ["class Repo {} export const repo = new Repo()", "shares, then reloads"],
  [
    'import { definePort } from "stillport/context"; class R {} export const r = definePort("r", new R())',
    "shares",
  ],
  [
    'const KINDS = new Set(["a"]); export function f() { const list = []; list.push(1); let n; n = 2 }',
    "shares",
  ],
  ["const app = new Hono(); app.delete(path, handler)", "shares"],
])("a module with %s: %s", async ([code, expected]) => {
  expect(await verdict(`${OPT_IN}import "./helper"`, { ...PACKAGES, "helper.ts": code! })).toBe(expected);
});
