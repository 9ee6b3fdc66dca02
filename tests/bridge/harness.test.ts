import "stillport/bridge";
import { startServer } from "stillport/harness";
import { expect, test } from "stillport/vitest";

const APP = `http.createServer((_, response) => response.end()).listen(process.env.PORT, "localhost")`;

test("a server starts and stops on real time, out of the fakes' sight", async ({ clock, journal }) => {
  const server = await startServer({ command: process.execPath, args: ["-e", APP] });
  await server.stop();
  expect(journal.calls).toEqual([]);
  expect(clock.monotonic()).toBe(0);
});
