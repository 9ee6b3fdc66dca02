import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createNodeHttp } from "../../src/adapters/index.js";
import { httpContract } from "../../src/contracts/index.js";
import { httpErrors } from "../../src/fakes/index.js";
import { describe, expect, test as base } from "../../src/vitest/index.js";
import { Loopback } from "../support/http-loopback.js";

const test = base.extend<{ loopback: Loopback }>({
  async loopback({ task: _task }, use) {
    const loopback = new Loopback();
    await use(loopback);
    await loopback.close();
  },
});

describe("the adapter keeps the contract", () => {
  test.for(httpContract)("$name", ({ run }, { loopback: { serve, closedOrigin } }) =>
    run({ http: createNodeHttp(), serve, closedOrigin }),
  );
});

describe("named failures are the real ones", () => {
  const fields = (error: unknown) => {
    const { name, message, cause } = error as Error & { cause: Error };
    return [name, message, cause.name, cause.message, { ...cause }];
  };

  test("refused", async ({ loopback }) => {
    const origin = await loopback.closedOrigin();
    expect(await fetch(origin).catch(fields)).toEqual(fields(httpErrors.refused(origin)));
  });

  test("lengthMismatch", async ({ loopback }) => {
    const origin = await loopback.listen(({ socket }) =>
      socket.end("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 9\r\n\r\nshort"),
    );
    expect(await (await fetch(origin)).text().catch(fields)).toMatchObject(
      fields(httpErrors.lengthMismatch()),
    );
  });

  test("bodyTimeout", async ({ loopback }) => {
    const origin = await loopback.listen((_request, response) => response.write("part"));
    await fetch("data:,loads the dispatcher");
    const usual = (globalThis as Record<symbol, object>)[Symbol.for("undici.globalDispatcher.1")]!;
    const dispatcher = {
      dispatch: (options: object, handler: object) =>
        (usual as { dispatch(...args: object[]): boolean }).dispatch({ ...options, bodyTimeout: 1 }, handler),
    };
    const response = await fetch(origin, { dispatcher } as never);
    expect(await response.text().catch(fields)).toMatchObject(fields(httpErrors.bodyTimeout()));
  });

  test("reset", async ({ loopback }) => {
    const origin = await loopback.listen((request) => request.socket.resetAndDestroy());
    expect(await fetch(origin).catch(fields)).toEqual(fields(httpErrors.reset()));
  });
});

test("a reply that stalls reads as a real one does", async ({ http, loopback }) => {
  const origin = await loopback.listen((_request, response) => response.write("part"));
  http.get("https://api.test/", { text: "part", stalls: true });
  async function read(client: typeof fetch, url: string) {
    const controller = new AbortController();
    const { body, headers } = await client(url, { signal: controller.signal });
    const reader = body!.getReader();
    const first = await reader.read();
    const second = reader.read().catch((reason: unknown) => reason);
    setImmediate(() => controller.abort("gave up"));
    return [headers.get("content-length"), first, await second];
  }
  expect(await read(http.fetch, "https://api.test/")).toEqual(await read(fetch, origin));
});

describe("the fake reaches nothing real", () => {
  test("a server that listens where there is no route counts no hit", async ({ http, journal, loopback }) => {
    let hits = 0;
    const origin = await loopback.serve(() => Response.json(++hits));
    http.get("https://api.test/away", { status: 302, headers: { location: origin } });
    await http.fetch(origin).catch(() => {});
    await http.fetch("https://api.test/away").catch(() => {});
    expect(journal.takeProblems().map(({ kind }) => kind)).toEqual(["unscripted", "unscripted"]);
    expect(await (await fetch(origin)).json()).toBe(1);
  });

  test("a file: URL fails as it really does", async ({ http, tempDir }) => {
    const url = pathToFileURL(join(tempDir, "a.txt"));
    writeFileSync(url, "content");
    const cause = (error: Error) => error.cause;
    expect(await http.fetch(url).catch(cause)).toEqual(await fetch(url).catch(cause));
  });
});
