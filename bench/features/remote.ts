import { gzipSync } from "node:zlib";
import { list, same, type Workloads } from "../workload.ts";
import { failureOf, feature, kilobytes, rows } from "./feature.ts";

const URL = "https://api.test/things";
const ASK = { model: "openai/gpt-5", prompt: "Say hello" };
const MAIL = { from: "app@example.com", to: "ada@example.com", subject: "Hello" };

async function textOf(chunks: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

export const workloads: Workloads = {
  "http.get: a route with N rows, and one request": feature(({ http }, n) => {
    const json = rows(n);
    return async (id) => {
      http.get(`${URL}/${id}`, { json });
      same(((await (await http.fetch(`${URL}/${id}`)).json()) as unknown[]).length, n);
    };
  }),
  "http.fetch: POST N kB to a handler": feature(({ http }, n) => {
    const body = kilobytes(n);
    http.post(URL, async (request) => ({ text: await request.text() }));
    return async () => same(await (await http.fetch(URL, { method: "POST", body })).text(), body);
  }),
  "http.fetch: a form of N fields": feature(({ http }, n) => {
    const body = new FormData();
    list(n, (id) => body.append(`field${id}`, "value"));
    http.post(URL, { status: 204 });
    return async () => same((await http.fetch(URL, { method: "POST", body })).status, 204);
  }),
  "http.fetch: a Request with a signal": feature(({ http, clock }) => {
    http.get(URL, { text: "ok" });
    return async () =>
      same(await (await http.fetch(new Request(URL, { signal: clock.timeout(50) }))).text(), "ok");
  }),
  "http.fetch: a redirect": feature(({ http }) => {
    http.get(URL, { status: 302, headers: { location: "/moved" } });
    http.get("/moved", { text: "ok" });
    return async () => same((await http.fetch(URL)).redirected, true);
  }),
  "http.fetch: N kB, gzipped": feature(({ http }, n) => {
    http.get(URL, { body: gzipSync(kilobytes(n)), headers: { "content-encoding": "gzip" } });
    return async () => same((await (await http.fetch(URL)).text()).length, n * 1000);
  }),
  "http.fetch: N paced events": feature(({ http, clock }, n) => {
    http.get(URL, { events: list(n, () => ({ data: "x", after: 10 })) });
    return async () => same((await clock.run(async () => (await http.fetch(URL)).text())).length, n * 9);
  }),
  "http.fetch: N chunks, read as a stream": feature(({ http }, n) => {
    http.get(URL, { body: list(n, () => "chunk") });
    return async () =>
      same((await textOf((await http.fetch(URL)).body!.pipeThrough(new TextDecoderStream()))).length, n * 5);
  }),
  "http.serve": feature(({ http }) => {
    http.serve("https://api.test", (request) => Response.json(request.url));
    return async () => same(await (await http.fetch(URL)).json(), URL);
  }),
  "http.refuse": feature(({ http }) => {
    http.refuse("https://api.test");
    return async () => same((await failureOf(() => http.fetch(URL))).message, "fetch failed");
  }),

  "email.send: to N people": feature(({ email }, n) => {
    const to = list(n, (id) => `User ${id} <user${id}@example.com>`);
    return async () => same((await email.send({ ...MAIL, to })).accepted.length, n);
  }),
  "email.send: with N kB attached": feature(({ email }, n) => {
    const attachments = [{ filename: "a.txt", content: Buffer.from(kilobytes(n)) }];
    return async () => same((await email.send({ ...MAIL, attachments })).accepted.length, 1);
  }),
  "email.refuse": feature(({ email }) => {
    email.refuse(MAIL.to);
    return async () => same((await failureOf(() => email.send(MAIL))).code, "EENVELOPE");
  }),

  "ai.generateText: after N messages": feature(({ ai }, n) => {
    const messages = list(n, (id) => ({ role: "user" as const, content: `Line ${id}` }));
    ai.reply("Hello");
    return async () => same((await ai.generateText({ model: ASK.model, messages })).text, "Hello");
  }),
  "ai.generateText: an object of N rows": feature(async ({ ai }, n) => {
    const [{ Output }, { z }] = await Promise.all([import("ai"), import("zod")]);
    const output = Output.array({
      element: z.object({ id: z.number(), name: z.string(), tags: z.array(z.string()) }),
    });
    ai.reply({ object: rows(n) });
    return async () => same((await ai.generateText({ ...ASK, output })).output.length, n);
  }),
  "ai.generateText: a tool, then text": feature(async ({ ai }) => {
    const [{ stepCountIs, tool }, { z }] = await Promise.all([import("ai"), import("zod")]);
    const tools = { weather: tool({ inputSchema: z.object({}), execute: () => "Rain" }) };
    return async () => {
      ai.reply([{ toolCalls: [{ name: "weather", input: {} }] }, "Yes"]);
      same((await ai.generateText({ ...ASK, tools, stopWhen: stepCountIs(5) })).text, "Yes");
    };
  }),
  "ai.streamText: N chunks": feature(({ ai }, n) => {
    ai.reply({ text: list(n, () => "word ") });
    return async () => same((await textOf(ai.streamText(ASK).textStream)).length, n * 5);
  }),

  "subprocess.run: N kB of output": feature(({ subprocess }, n) => {
    subprocess.command(["git", "log"], { stdout: kilobytes(n) });
    return async () => same((await subprocess.run("git", ["log"])).stdout.length, n * 1000);
  }),
  "subprocess.runSync: among N scripts": feature(({ subprocess }, n) => {
    list(n, (id) => subprocess.command(["git", `job${id}`], { stdout: "ok" }));
    return () => same(subprocess.runSync("git", ["job0"]).stdout, "ok");
  }),
  "subprocess.spawn: N paced lines": feature(({ subprocess, clock }, n) => {
    subprocess.command(["tail"], async (_command, program) => {
      for (let line = 0; line < n; line++) {
        await program.sleep(10);
        program.stdout.write("line\n");
      }
    });
    return () =>
      clock.run(async () => {
        const child = subprocess.spawn("tail");
        same((await textOf(child.stdout)).length, n * 5);
        same((await child.exited).exitCode, 0);
      });
  }),
};
