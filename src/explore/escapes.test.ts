import assert from "node:assert";
import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { toHaveSent } from "../assertions/index.js";
import { assertDeterministic, exploreSchedules, type Scenario, sweepFaults } from "./index.js";
import { apiOf, errorOf } from "./scenarios.fixture.js";

const mail = { to: "ada@example.com" };

test("a check that gives null fails the run", async () => {
  const sweep = sweepFaults(({ fs }) => ({
    act: () => fs.writeFile("/a", "new"),
    check: () => fs.readFileSync("/a", "utf8").match(/old/),
  }));
  await expect(sweep).rejects.toThrow("The check gave null.");
});

test.for([
  ["expect", (email) => expect(email.sent).toHaveLength(1)],
  ["a plain assertion", (email) => toHaveSent(email, [mail])],
] satisfies [string, (email: Parameters<Scenario>[0]["email"]) => void][])(
  "a fault does not excuse %s that fails in the act",
  async ([, verify]) => {
    const sweep = sweepFaults(({ email }) => ({
      act: () =>
        email
          .send(mail)
          .catch(() => {})
          .then(() => verify(email)),
    }));
    await expect(sweep).rejects.toThrow(/An assertion in `act` failed: [^]*Move it to `check`/);
  },
);

test("the code's own node:assert may fail after a fault", async () => {
  const sweep = sweepFaults((ports) => {
    const api = apiOf(ports);
    return { act: () => api.get().catch(() => assert.equal("down", "up")) };
  });
  expect(await sweep).toEqual({ runs: 4, stoppedShort: false });
});

test("a stream's error with no listener is told with its fault", async () => {
  const error = await errorOf(
    sweepFaults(
      ({ fs }) => ({
        act: () => new Promise<void>((done) => fs.createWriteStream("/a").end("text").on("finish", done)),
      }),
      { only: "fs.write" },
    ),
  );
  expect(error.message).toMatch(/the disk was full\.\n\nAn error went uncaught.*\n {2}Error: ENOSPC/);
  expect(error.message).not.toContain("never ended");
});

test("a missing await is found behind retries", async () => {
  const sweep = sweepFaults((ports) => {
    const api = apiOf(ports);
    return { act: () => void api.put().catch(() => ports.clock.sleep(600_000).then(() => api.put())) };
  });
  await expect(sweep).rejects.toThrow("An `await` is missing.");
});

test("a missing await is found on a client that makes its call after the act has ended", async () => {
  const exploring = exploreSchedules((ports) => {
    const api = apiOf(ports);
    return { act: () => api.get().then(() => void nextTurn().then(() => api.put())) };
  });
  await expect(exploring).rejects.toThrow(/api\.put\(\) still in flight\.\n.*An `await` is missing/);
});

const copying =
  (finish: (closing: Promise<void>) => unknown): Scenario =>
  ({ fs }) => ({
    async act() {
      const closing = (await fs.open("/a")).close();
      await fs.writeFile("/b", "text");
      await finish(closing);
    },
  });

test("a missing await is found on a call that has no fault, and replays", async () => {
  const [forgetful, files] = [copying(() => {}), { "/a": "" }];
  const { message, replay } = await errorOf(sweepFaults(forgetful, { files }));
  expect(message).toMatch(/fs\.close\(.*\) still in flight\.\n.*An `await` is missing/);
  await expect(sweepFaults(forgetful, { files, replay })).rejects.toThrow("An `await` is missing.");
});

test("such a call may be awaited later", async () => {
  const sweep = sweepFaults(
    copying((closing) => closing),
    { files: { "/a": "" } },
  );
  expect(await sweep).toMatchObject({ stoppedShort: false });
});

test("assertDeterministic sees what a stream writes", async () => {
  let runs = 0;
  const asserting = assertDeterministic(({ fs }) => ({
    act: () => once(fs.createWriteStream("/a").end(`run ${++runs}`), "close"),
  }));
  await expect(asserting).rejects.toThrow('output.files["/a"] was "run 1", then "run 2"');
});

test("assertDeterministic sees what a child is fed", async () => {
  let runs = 0;
  const asserting = assertDeterministic(({ subprocess }) => {
    subprocess.command(["cat"], { duration: 1 });
    return {
      act() {
        const { stdin, exited } = subprocess.spawn("cat", []);
        void stdin.write(`run ${++runs}`);
        void stdin.end();
        return exited;
      },
    };
  });
  await expect(asserting).rejects.toThrow('output.stdin[0] was "run 1", then "run 2"');
});

function reporting(header: (run: number) => number): Scenario {
  let runs = 0;
  return ({ http }) => {
    http.get("https://api.test/", { status: 204 });
    return { act: () => http.fetch("https://api.test/", { headers: { "x-last": `${header(runs++)}` } }) };
  };
}

test("assertDeterministic lets a client's header settle after its first run", async () => {
  expect(await assertDeterministic(reporting(Math.sign))).toEqual({ runs: 3, stoppedShort: false });
});

test("assertDeterministic rejects a header that keeps changing", async () => {
  await expect(assertDeterministic(reporting((run) => run))).rejects.toThrow('["x-last"] was "1", then "2"');
});
