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

  test("reset", async ({ loopback }) => {
    const origin = await loopback.listen((request) => request.socket.resetAndDestroy());
    expect(await fetch(origin).catch(fields)).toEqual(fields(httpErrors.reset()));
  });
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
