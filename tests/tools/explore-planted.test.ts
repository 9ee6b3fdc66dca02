// To look for false alarms, run each twin many times: REPEATS=100 npx vitest run tests/tools/explore-planted.test.ts
import "../../src/bridge/index.js";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, test } from "vitest";
import type { ExplorationError } from "../../src/explore/index.js";
import { onPglite, PLANTED, SCHEMA } from "../support/planted-bugs.js";

const repeats = Number(process.env.REPEATS ?? 1);
const pglite = new PGlite();
await pglite.exec(SCHEMA);
const client = onPglite(pglite);
afterAll(() => pglite.close());

describe.each(PLANTED)("$name", ({ program, explore, says }) => {
  test("is found, though its clean run passes", async () => {
    const found = (await explore(program(false, client)).catch((error) => error)) as ExplorationError;
    expect(found.message).toContain(says);
    expect(found.replay).not.toBe("clean");
  });

  test("has a twin that passes", { repeats: repeats - 1 }, async () => {
    expect(await explore(program(true, client))).toMatchObject({ stoppedShort: false });
  });
});
