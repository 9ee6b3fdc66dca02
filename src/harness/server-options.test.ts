import { expect, test } from "vitest";
import { checkOptions, launchAt } from "./server-options.js";

const address = { port: 81, url: "http://localhost:81" };

test.for<[object, string]>([
  [{ command: undefined }, 'startServer needs a "command"'],
  [{ command: "" }, 'The options of startServer: "command" must be a string that is not empty'],
  [{ command: "a\0" }, '"command"'],
  [{ args: "a b" }, '"args" must be a list in which each item is a string with no NUL, or a function'],
  [{ env: "A=1" }, '"env"'],
  [{ cwd: 1 }, "or a URL"],
  [{ port: 65_536 }, '"port" must be a whole number from 0 to 65535'],
  [{ port: 1.5 }, '"port"'],
  [{ port: 1n }, '"port"'],
  [{ timeoutMs: 0 }, '"timeoutMs"'],
  [{ graceMs: 2 ** 31 }, '"graceMs"'],
  [{ timeout: 1 }, 'cannot have "timeout"'],
  [{ ready: { path: "health/" } }, 'The "ready" of startServer: "path" must be a path that starts with /'],
  [{ ready: { path: 1 } }, '"path"'],
  [{ ready: { method: "GET /a" } }, '"method" must be an HTTP method'],
  [{ ready: { method: true } }, '"method"'],
])("%o is refused", ([options, message]) => {
  expect(() => checkOptions("startServer", { command: "app", ...options })).toThrow(message);
});

test("every option may be given", () => {
  const ready = { path: "/health", method: "head", predicate: () => true };
  const times = { timeoutMs: 2 ** 31 - 1, graceMs: 0 };
  const options = { command: "app", args: [""], env: process.env, cwd: new URL("file:///"), port: 0, ready };
  expect(checkOptions("startServer", { ...options, ...times, hint: "", mirror: false })).toBe(undefined);
});

test("a server gets the parent's variables, CI and PORT, and then its own", () => {
  const { args, env } = launchAt(
    { command: "app", args: ({ url }) => [url], env: { CI: undefined } },
    address,
  );
  expect(args).toEqual([address.url]);
  expect(env).toEqual({ ...process.env, CI: undefined, PORT: "81" });
  expect(launchAt({ command: "app", env: ({ url }) => ({ URL: url }) }, address)).toEqual({
    args: [],
    env: { ...process.env, CI: "1", PORT: "81", URL: address.url },
  });
});

test("what a function gives is checked too, and is never quoted", () => {
  expect(() => launchAt({ command: "app", env: () => ({ WORKERS: 2 as never }) }, address)).toThrow(
    'The "env" of startServer: "WORKERS" must be a string with no NUL.',
  );
  expect(() => launchAt({ command: "app", args: () => ["hunter22\0"] }, address)).toThrow(
    /^What the options of startServer gave: "args" must be a list in which each item is a string with no NUL\.$/,
  );
});
