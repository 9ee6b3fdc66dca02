/** For one rule: code that it flags, each with a part of its advice, and near misses. */
export interface Cases {
  readonly rule: string;
  readonly file: "a.ts" | "a.test.ts";
  readonly flagged: readonly (readonly [code: string, advice: string])[];
  readonly allowed: readonly string[];
}

const OURS = 'import { expect, test } from "stillport/vitest";';
const CONTEXT = 'import { definePort, wirePorts } from "stillport/context";';
const VI = 'import { vi } from "vitest";';
const inTest = (body: string): string => `${OURS} test("a", async (context) => { ${body} });`;
// Vitest would obey this comment here if it were written out whole.
const askFor = (environment: string): string => `/** @vitest-environment ${environment} */ run();`;

export const CASES: readonly Cases[] = [
  {
    rule: "vitest(no-restricted-vi-methods)",
    file: "a.test.ts",
    flagged: [
      [`${VI} vi.mock("./a");`, "definePort()"],
      [`${VI} const a = vi.hoisted(() => 1);`, "journal.stub()"],
      ['import { vi as v } from "vitest"; v.mock("./a");', "journal.stub()"],
      ['jest.mock("./a");', "journal.stub()"],
      ['vi.doMock("./a");', "journal.stub()"],
      [`${VI} vi.spyOn(repo, "save");`, "journal.record()"],
      [`${VI} vi.spyOn(repo, "save").mockReturnValue(1);`, "journal.record()"],
      [`${VI} vi.stubGlobal("fetch", f);`, "http for fetch"],
      [`${VI} vi.stubEnv("A", "b");`, "env.set("],
      [`${VI} ${inTest("vi.useFakeTimers();")}`, "clock.advance()"],
      [`${VI} vi.useFakeTimers().setSystemTime(0);`, "clock.set()"],
    ],
    allowed: [
      `${VI} const f = vi.fn(); await vi.waitFor(f);`,
      'server.mock("./a");',
      '// vi.mock("./a")\nrun();',
    ],
  },
  {
    rule: "stillport(no-indirect-mocking)",
    file: "a.test.ts",
    flagged: [
      ['import { vi } from "./team"; vi.mock("./a");', "journal.stub()"],
      ['import * as all from "vitest"; all.vi.useFakeTimers();', "clock.run()"],
      [`${VI} const { spyOn } = vi; spyOn(a, "b");`, "journal.record()"],
    ],
    allowed: ['import { vi } from "./team"; vi.fn();', "function f(vi) { vi.mock(); }"],
  },
  {
    rule: "stillport(no-global-patching)",
    file: "a.test.ts",
    flagged: [
      ["globalThis.fetch = f;", "http for fetch"],
      ["(global as any).fetch = f;", "http for fetch"],
      ["const g = globalThis; g.a ??= 1;", "Pass a port"],
      ["Date.now = () => 0;", "clock for time"],
      ["console.log = f;", "logger for console"],
      ['Object.defineProperty(window, "a", {});', "Pass a port"],
      ['import fs from "node:fs"; fs.readFileSync = f;', "Pass a port"],
      ['process.chdir("/");', "env.set({ cwd })"],
      ['process.env["A"] = "b";', "env.set("],
      ["delete process.env.A;", "env.set("],
      ['import { env } from "node:process"; Object.assign(env, more);', "env.set("],
    ],
    allowed: [
      "const env = { ...process.env }; env.A = 1; Object.assign({}, process.env);",
      "function f(window) { window.a = 1; } let count = 0; count++;",
      "const date = new Date(0); date.extra = 1; process.exitCode = 1;",
    ],
  },
  {
    rule: "eslint(no-restricted-imports)",
    file: "a.test.ts",
    flagged: [
      ['import { JSDOM } from "jsdom";', ".browser.test"],
      ['import { render } from "@testing-library/react";', ".browser.test"],
      ['import { mount } from "@vue/test-utils";', ".browser.test"],
      ['import renderer from "react-test-renderer/shallow";', ".browser.test"],
      ['import { setupServer } from "msw/node";', "http.get()"],
      ['await import("nock");', "http.get()"],
      ['import { MockAgent } from "undici";', "http.get()"],
      ['import timers from "@sinonjs/fake-timers";', "clock.run()"],
    ],
    allowed: [
      'import { Agent } from "undici"; import { readFile } from "node:fs/promises";',
      'import { a } from "./nock"; import { b } from "../msw/handlers"; import { c } from "@/lib/jsdom";',
      'import { renderToString } from "react-dom/server";',
    ],
  },
  {
    rule: "stillport(no-dom-environment)",
    file: "a.test.ts",
    flagged: [
      [askFor("jsdom"), ".browser.test"],
      [askFor("happy-dom"), ".browser.test"],
    ],
    allowed: [askFor("node")],
  },
  {
    rule: "stillport(no-weak-matchers)",
    file: "a.test.ts",
    flagged: [
      [inTest("expect(a).toBeTruthy();"), "toBe(true)"],
      [inTest("expect.soft(a).toBeFalsy();"), "toBe(false)"],
      [inTest("await expect(a).resolves.toBeDefined();"), "toEqual()"],
      [inTest("expect(a).not.toBe(undefined);"), "toEqual()"],
      [inTest("expect(a).not.toStrictEqual(null);"), "toEqual()"],
      [inTest("context.expect(a).not.toBeNull();"), "toEqual()"],
      [inTest("expect(a).toEqual({ id: expect.anything() });"), "expect.any()"],
      ['import { expect as check } from "vitest"; check(a).not.toBeUndefined();', "toEqual()"],
    ],
    allowed: [
      inTest("expect(a).toBe(undefined); expect(a).not.toBe(b); expect(a).not.toContain(null);"),
      inTest("expect(a).toBeNull(); expect(a).not.toBeDefined(); expect(a.toBeTruthy()).toBe(true);"),
    ],
  },
  {
    rule: "stillport(no-conditional-expect)",
    file: "a.test.ts",
    flagged: [
      [inTest("if (a) expect(b).toBe(1);"), "test.for()"],
      [inTest("const done = a && expect(b).toBe(1);"), "test.for()"],
      [inTest("switch (a) { case 1: expect(b).toBe(1); }"), "test.for()"],
      [inTest("if (a) list.forEach((b) => expect(b).toBe(1));"), "test.for()"],
      [inTest("try { f(); } catch (error) { expect(error).toBe(1); }"), "toThrow()"],
      [inTest("await f().catch((error) => expect(error).toBe(1));"), "rejects"],
      ['import { expect, it } from "vitest"; it("a", () => { if (a) expect(b).toBe(1); });', "test.for()"],
    ],
    allowed: [
      inTest("expect(a ? 1 : 2).toBe(b ?? 1); for (const c of d) expect(c).toBe(1);"),
      inTest("try { expect(f()).toBe(1); } finally { close(); } const b = a ? expect.any(Date) : 1;"),
    ],
  },
  {
    rule: "stillport(no-conditional-skip)",
    file: "a.test.ts",
    flagged: [
      [`${OURS} test.skipIf(a)("a", () => {});`, ".posix.test"],
      ['describe.runIf(a)("a", () => {});', ".real.e2e.test"],
      [`${OURS} if (a) test("a", () => { expect(1).toBe(1); });`, ".posix.test"],
      [`${OURS} (a ? test : test.skip)("a", () => {});`, ".posix.test"],
      [`${OURS} test("a", { skip: !key }, () => {});`, ".posix.test"],
      [`${OURS} test("a", ({ skip }) => { skip(!key); });`, ".posix.test"],
      [`${OURS} test.for(rows)("a", (row, { skip }) => { if (row) skip(); });`, ".posix.test"],
      [inTest("if (a) context.skip();"), ".posix.test"],
      [inTest("if (a) return; expect(b).toBe(1);"), ".posix.test"],
    ],
    allowed: [
      `${OURS} for (const a of b) test(a, { timeout: c }, () => {});`,
      inTest("if (a) query.skip(count); list.forEach((b) => { if (b) return; f(); });"),
      inTest("if (/a/.test(b)) f();"),
    ],
  },
  {
    rule: "stillport(no-real-sleep)",
    file: "a.test.ts",
    flagged: [
      ["await new Promise((done) => setTimeout(done, 50));", "clock.advance()"],
      ["globalThis.setInterval(f, 50);", "clock.advance()"],
      ['import { setTimeout as sleep } from "node:timers/promises"; await sleep(50);', "clock.run()"],
      ['import timers from "timers/promises"; await timers.scheduler.wait(50);', "clock.run()"],
      ['import { promisify } from "node:util"; const sleep = promisify(setTimeout);', "clock.run()"],
      ["await page.waitForTimeout(50);", "expect.poll()"],
    ],
    allowed: [
      'import "stillport/bridge"; setTimeout(f, 50);',
      "await clock.sleep(50); clock.setTimeout(f, 50); socket.setTimeout(50);",
      "const { setTimeout } = clock; setTimeout(f, 50); await new Promise((done) => setImmediate(done));",
    ],
  },
  {
    rule: "eslint(no-restricted-imports)",
    file: "a.ts",
    flagged: [
      ['import { readFile } from "node:fs/promises";', "fs port"],
      ['export { readFileSync } from "fs";', "fs port"],
      ['await import("node:child_process");', "subprocess.run()"],
      ['import { setTimeout } from "node:timers/promises";', "clock.sleep()"],
    ],
    allowed: [
      'import type { Stats } from "node:fs"; import { join } from "node:path"; import a from "./fs";',
    ],
  },
  {
    rule: "eslint(no-restricted-properties)",
    file: "a.ts",
    flagged: [
      ["Date.now();", "clock.now()"],
      ["AbortSignal.timeout(1);", "clock.timeout()"],
      ["Math.random();", "random.float()"],
    ],
    allowed: ["clock.now(); Date.parse(a); Math.round(1); use(ports.env, process.argv);"],
  },
  {
    rule: "stillport(no-ambient-access)",
    file: "a.ts",
    flagged: [
      ["use(new Date());", "new Date(clock.now())"],
      ["await fetch(url);", "http.fetch()"],
      ["await globalThis.fetch(url);", "http.fetch()"],
      ["createClient({ fetch });", "http.fetch()"],
      ["setTimeout(f, 1);", "clock.setTimeout()"],
      ["performance.now();", "clock.monotonic()"],
      ["crypto.randomUUID();", "random.uuid()"],
      ["use(process.env.A);", "env.get()"],
      ["const { env } = process;", "env.get()"],
      ["process.cwd();", "env.cwd()"],
      ['import { homedir } from "node:os";', "env.homedir()"],
      ['export { randomBytes as bytes } from "node:crypto";', "random.bytes()"],
      ['process.getBuiltinModule("fs");', "fs port"],
      ['process.getBuiltinModule("node:crypto").randomUUID();', "random.uuid()"],
      ["use(Date.parse(a), process.env.B);", 'the env port, from "stillport/context"'],
      ['import { generateText } from "ai";', "ai.generateText()"],
      ['import nodemailer from "nodemailer"; nodemailer.createTransport(url);', "email.send()"],
      ['import https from "node:https"; https.get(url);', "http.fetch()"],
      ['import { request } from "http";', "http.fetch()"],
      ['import path from "node:path"; path.resolve(file);', "path.resolve(env.cwd()"],
      ['import { resolve } from "path"; resolve("out", name);', "path.resolve(env.cwd()"],
      ['import { posix } from "path"; posix.resolve();', "path.resolve(env.cwd()"],
      [`${CONTEXT} import { v4 } from "uuid"; definePort("ids", v4); v4();`, "random.uuid()"],
      ['import { definePort } from "./mine"; definePort("a", process.env);', "env.get()"],
      ["use(Date());", "clock.now()"],
      ["globalThis.Date.now();", "clock.now()"],
      ['import { randomUUID } from "node:crypto";', "random.uuid()"],
      ['import nodeCrypto from "crypto"; nodeCrypto.randomBytes(8);', "random.bytes()"],
      ['import { v4 } from "uuid";', "random.uuid()"],
      ['import { env } from "node:process";', "env.get()"],
      ["use(import.meta.env.A);", "env.get()"],
      ['const fs = require("node:fs");', "fs port"],
    ],
    allowed: [
      "use(new Date(clock.now()), import.meta.url); function f(Date) { return new Date(); }",
      'import * as all from "node:crypto"; import { v5 } from "uuid"; all.createHash("sha256");',
      "await http.fetch(url); function f(fetch) { fetch(); }",
      "type Fetch = typeof fetch; let timer: ReturnType<typeof setTimeout>;",
      "const f = (process, performance, crypto) => [process.env, performance.now(), crypto.randomUUID()];",
      'export { createHash } from "node:crypto"; export type { randomUUID } from "node:crypto";',
      "const a = b, b = a; a.now();",
      'import { createTransport } from "nodemailer"; import { createNodemailerEmail } from "stillport/adapters/email";',
      'import { clock, env, fs, http } from "stillport/context"; clock.setTimeout(f); env.cwd(); fs.readFile(a); http.fetch(a);',
      `${CONTEXT} definePort("settings", schema.parse(process.env)); definePort.lazy("api", () => connect(fetch));`,
      `${CONTEXT} import { createTransport } from "nodemailer"; wirePorts({ email: adapt(createTransport(url)) });`,
      'import { tool, Output } from "ai"; import { createServer } from "node:http"; import type { Transporter } from "nodemailer";',
      'import { resolve } from "node:path"; resolve(env.cwd(), a); resolve(root, "a"); resolve("a", "/b"); resolve(import.meta.dirname);',
    ],
  },
];
