// TESTS tests in one file. FIXTURE is "none" for plain tests, "idle" to ask for ports, and "busy" to use them.
import { afterAll, beforeAll, expect, test as plain } from "vitest";
import { liveBytes } from "../workload.ts";

const { FIXTURE, TESTS, WEIGH } = process.env;
const ids = Array.from({ length: Number(TESTS) }, (_, id) => id);

if (FIXTURE === "none") {
  plain.for(ids)("test %i", (id) => expect(id).toBeGreaterThanOrEqual(0));
} else {
  const { test } = await import("stillport/vitest");
  test.for(ids)("test %i", async (id, { ports }) => {
    expect(id).toBeGreaterThanOrEqual(0);
    if (FIXTURE === "idle") return;
    // 100 kB on each test's disk, so that ports which outlive their test show at once.
    await ports.fs.writeFile("/data", Buffer.alloc(100_000));
    await ports.clock.run(() => ports.clock.sleep(1000));
    ports.clock.setInterval(() => {}, 1000);
  });
}

if (WEIGH) {
  let before = 0;
  beforeAll(async () => void (before = await liveBytes()));
  afterAll(async () => console.log(`held ${(await liveBytes()) - before} bytes`));
}
