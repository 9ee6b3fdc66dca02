import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT, succeed } from "../support/run.js";

test("the clock and HTTP adapters bundle with no Node module, and run on the web's globals alone", async () => {
  const contents = 'export { createNodeHttp, createSystemClock } from "./src/adapters/index.ts"';
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: "neutral",
    format: "iife",
    globalName: "adapters",
    write: false,
  });
  const { text } = outputFiles[0]!;
  const web = {
    AbortController,
    DOMException,
    clearTimeout,
    fetch,
    // oxlint-disable-next-line stillport/no-real-sleep -- The real adapter is under test. A web timer is a number.
    setTimeout: (fire: () => void, ms: number) => +setTimeout(fire, ms),
  };
  const script = `${text}; const clock = adapters.createSystemClock(), signal = clock.timeout(1);
    clock.sleep(20).then(() => adapters.createNodeHttp().fetch("data:," + signal.reason.name)).then((reply) => reply.text())`;
  expect(text.match(/node:[\w/]+/g)).toBeNull();
  expect(await runInNewContext(script, web)).toBe("TimeoutError");
});

test("a JSON call and a plain mail load neither Node's fetch nor nodemailer, and the reply is a Response all the same", async () => {
  const script = `import { createRequire } from "node:module";
    import { createFakePorts } from "./src/fakes/index.ts";
    const loaded = () => ["undici", "nodemailer"].filter((name) =>
      [...process.moduleLoadList, ...Object.keys(createRequire(process.cwd()).cache)].some((path) => path.includes(name)));
    const { http, email } = createFakePorts();
    http.post("/a", { status: 201, headers: { "X-Id": "7" }, json: { a: 1 } });
    const response = await http.fetch("https://api.test/a", { method: "POST", headers: { "Content-Type": "text/plain" }, body: "a" });
    const json = await response.json();
    await email.send({ from: "App <app@example.com>", to: ["ada@example.com", "bob@example.com"] });
    const before = loaded();
    const members = [];
    for (const name in response) members.push(name);
    await email.send({ to: "Ada@example.com" });
    console.log(JSON.stringify([json, before, members.includes("body"), response instanceof Response, response.bodyUsed, response.headers.get("x-id"), loaded()]));`;
  const output = await succeed(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
  expect(JSON.parse(output)).toEqual([{ a: 1 }, [], true, true, true, "7", ["undici", "nodemailer"]]);
});

test("a response is the platform's though a server replaces the global before Node's fetch has loaded", async () => {
  const script = `import { createFakePorts } from "./src/fakes/index.ts";
    const { http } = createFakePorts();
    http.get("/a", { text: "abc" });
    const response = await http.fetch("https://api.test/a");
    const platform = Response;
    globalThis.Response = class extends platform {};
    console.log(JSON.stringify([(await response.arrayBuffer()).byteLength, response.constructor === platform]));`;
  const output = await succeed(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
  expect(JSON.parse(output)).toEqual([3, true]);
});
