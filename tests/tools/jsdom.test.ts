// oxlint-disable stillport/no-dom-environment -- Users do test under jsdom, so the fakes must work there.
// @vitest-environment jsdom
// Here Node's bytes are not `instanceof Uint8Array`, and Blob, FormData and URL are jsdom's own.
import { createNodeHttp, createNodeSubprocess } from "stillport/adapters";
import { expect, test } from "stillport/vitest";
import { Loopback } from "../support/http-loopback.js";

const BYTES = [
  ["a Buffer", () => Buffer.from("hi")],
  ["encoded text", () => new TextEncoder().encode("hi")],
  ["a Uint8Array", () => Uint8Array.of(104, 105)],
] as const;
const BODIES = [
  ...BYTES,
  ["an ArrayBuffer", () => new TextEncoder().encode("hi").buffer],
  ["search parameters", () => new URLSearchParams({ hi: "" })],
] as const;

test.for(BODIES)(
  "%s is a request's body, as it is for Node's fetch",
  async ([, body], { http, onTestFinished }) => {
    const loopback = new Loopback();
    onTestFinished(() => loopback.close());
    const echo = async (request: Request) => new Response(await request.arrayBuffer());
    http.post("https://api.test/", echo);
    const send = async ({ fetch }: typeof real, url: string) =>
      (
        await fetch(new URL(url), { method: "POST", body: body(), signal: new AbortController().signal })
      ).text();
    const real = createNodeHttp();
    expect(await send(http, "https://api.test/")).toBe(await send(real, await loopback.serve(echo)));
  },
);

test.for([...BODIES, ["a Blob", () => new Blob(["hi"])]] as const)(
  "%s is a reply's body",
  async ([, body], { http }) => {
    http.get("/", { body: body() });
    expect(await (await http.fetch("https://api.test/")).text()).toMatch(/^hi=?$/);
  },
);

test.for(BYTES)(
  "%s is a chunk, a program's input and output, and an attachment",
  async ([, bytes], { http, subprocess, email }) => {
    http.get("/", { body: [bytes(), bytes()] });
    subprocess.command(["cat"], ({ stdin }) => ({ stdout: stdin, stderr: bytes() }));
    const options = { stdin: bytes(), signal: new AbortController().signal, cwd: new URL("file:///tmp") };
    const content = bytes();
    await email.send({ to: "ada@example.com", attachments: [{ content }] });
    content.fill(0);
    expect(await (await http.fetch("https://api.test/")).text()).toBe("hihi");
    expect(await subprocess.run("cat", [], options)).toMatchObject({ stdout: "hi", stderr: "hi" });
    expect((await createNodeSubprocess().run("cat", [], options)).stdout).toBe("hi");
    expect(String(Buffer.from(email.sent[0]!.attachments![0]!.content))).toBe("hi");
  },
);
