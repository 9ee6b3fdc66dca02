// A file that has not moved to Stillport's tests. It needs a worker of its own, which has not loaded them.
import { definePort } from "stillport/context";
import { beforeAll, expect, test } from "vitest";

const connection = { query: (): string => "real" };
const pool = definePort("pool", { take: () => connection, connect: async () => connection });

let taken: unknown;
let connected: unknown;
beforeAll(async () => {
  taken = pool.take();
  connected = await pool.connect();
});

test("what a port gives in beforeAll is the bare result", () => {
  expect(taken).toBe(connection);
  expect(connected).toBe(connection);
});
