import { once } from "node:events";
import { finished, pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { type Scenario, sweepFaults } from "../../src/explore/index.js";
import type { FileSystem } from "../../src/ports/fs.js";

const running =
  (act: (fs: FileSystem) => Promise<unknown>): Scenario =>
  ({ fs }) => {
    fs.seed({ "/in": "text" });
    return { act: () => act(fs), check: () => expect(fs.readFileSync("/in", "utf8")).toBe("text") };
  };

test("a sweep finds a handle that stays open when a write fails", async () => {
  const careless = running(async (fs) => {
    const handle = await fs.open("/out", "w");
    await handle.write("text");
    await handle.close();
  });
  await expect(sweepFaults(careless)).rejects.toThrow('The file "/out" was left open.');
});

test("a sweep passes a handle that is closed in a finally block", async () => {
  const careful = running(async (fs) => {
    const handle = await fs.open("/out", "w");
    try {
      await handle.write("text");
      await handle.sync();
    } finally {
      await handle.close();
    }
  });
  expect((await sweepFaults(careful)).runs).toBeGreaterThan(5);
});

test("a sweep finds the stream that pipe leaves open, and passes pipeline", async () => {
  const piping = running((fs) => {
    const [from, to] = [fs.createReadStream("/in"), fs.createWriteStream("/out")];
    return Promise.race([finished(from.pipe(to)), once(from, "never")]);
  });
  await expect(sweepFaults(piping)).rejects.toThrow('The file "/out" was left open.');
  await sweepFaults(running((fs) => pipeline(fs.createReadStream("/in"), fs.createWriteStream("/out"))));
});

test.for<[string, (fs: FileSystem) => unknown]>([
  ['The directory "/" was left open.', (fs) => fs.opendir("/")],
  ['The watcher of "/in" was left open.', (fs) => fs.watch("/in")],
])("a sweep says: %s", async ([message, open]) => {
  await expect(sweepFaults(running(async (fs) => open(fs)))).rejects.toThrow(message);
});
