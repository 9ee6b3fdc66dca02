// oxlint-disable stillport/no-global-patching -- this file has a worker of its own, and patches as @hono/node-server does
import { expect, onTestFinished } from "vitest";
import { test } from "../../src/vitest/index.js";

const API = "https://api.test/";

function cloning(value: unknown) {
  try {
    return structuredClone(value);
  } catch (error) {
    return (error as Error).name;
  }
}

test("structuredClone treats a response as it treats the platform's", async ({ http }) => {
  http.get(API, {});
  expect(cloning(await http.fetch(API))).toEqual(cloning(new Response()));
});

test("the fake works on when a server replaces the global Request and Response", async ({ http }) => {
  const platform = { Request, Response };
  const [early, request] = [
    new Response("early"),
    new Request(`${API}early`, { signal: AbortSignal.abort() }),
  ];
  http.get(API, { text: "abc" });
  await http.fetch(API);
  onTestFinished(() => void Object.assign(globalThis, platform));
  Object.assign(globalThis, { Request: class extends Request {}, Response: class {} });

  http.get(`${API}early`, () => early);
  expect((await (await http.fetch(API)).arrayBuffer()).byteLength).toBe(3);
  expect(await (await http.fetch(`${API}early`)).text()).toBe("early");
  await expect(http.fetch(request)).rejects.toThrow("aborted");
});
