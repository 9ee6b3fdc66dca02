import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { engineOf } from "../journal/journal.js";

const never = () => new Promise<never>(() => {});
const messageOf = (failing: Promise<unknown>) =>
  failing.then(
    () => "no failure",
    (error: Error) => error.message,
  );

describe("stuck work", () => {
  test("fails with what is pending and what to do", async () => {
    const { clock, journal } = createFakePorts({ limits: { stuckMs: 1 } });
    const repo = journal.record("repo", { load: never, save: async (_id: number) => {} });
    journal.on(repo.save).holds();
    const stuck = clock.run(() => Promise.all([repo.load(), repo.save(1), clock.sleep(Infinity)]));
    expect(await messageOf(stuck)).toMatchInlineSnapshot(`
      "clock.run is stuck: its function has not settled, no timer is due, and nothing has happened for 1ms of real time. Settle the promise that it waits for, or release the held call. If it waits for real work, wrap that in clock.holdFor(promise).
      Pending:
        clock.sleep(Infinity), never due
        repo.load(), in flight
        repo.save(1), held until release()"
    `);
    await expect(stuck).rejects.toMatchObject({ name: "StalledError" });
  });

  test("under a hold that waits for the fake clock names the hold", async () => {
    const { clock } = createFakePorts({ limits: { stuckMs: 1, realWorkMs: 2 } });
    expect(await messageOf(clock.run(() => clock.holdFor(clock.sleep(5))))).toMatchInlineSnapshot(`
      "The clock gave up after waiting 2ms of real time for real work (a hold). Work under clock.holdFor or { real: true } must not itself wait for the fake clock. If it is only slow, raise \`limits.realWorkMs\`.
      Pending:
        clock.sleep(5), due in 5ms
        clock.holdFor, real work for which time stands still"
    `);
  });

  test("lists five timers and counts the rest", async () => {
    const { clock } = createFakePorts({ limits: { stuckMs: 1 } });
    const stuck = clock.run(() => Promise.all(Array.from({ length: 7 }, () => clock.sleep(Infinity))));
    expect(await messageOf(stuck)).toMatch(/Pending:\n(?: {2}clock\.sleep.*\n){5} {2}and 2 more timers$/);
  });
});

describe("endless work", () => {
  test("a poll under run fails, and says where it sleeps", async () => {
    const { clock } = createFakePorts({ limits: { timers: 100 } });
    const poll = async (): Promise<never> => clock.sleep(10).then(poll);
    expect(await messageOf(clock.run(poll))).toMatch(
      /^clock\.run gave up: one timer led to another 100 times.*clock\.advance\(ms\).*`limits\.timers`\.\nPending:\n {2}clock\.sleep\(10\), due in 10ms, made at .*stalls\.test\.ts:\d+:\d+$/,
    );
    expect(clock.monotonic()).toBe(1010);
  });

  test("an interval under advance gets ten times as long", async () => {
    const { clock } = createFakePorts({ limits: { timers: 10 } });
    clock.setInterval(() => {}, 1);
    await clock.advance(100);
    await expect(clock.advance(101)).rejects.toThrow(
      "clock.advance gave up: one timer led to another 100 times. Advance by less",
    );
  });

  test("many timers at once are not a loop", async () => {
    const { clock } = createFakePorts({ limits: { timers: 1 } });
    await clock.run(() => Promise.all(Array.from({ length: 50 }, (_, ms) => clock.sleep(ms + 1))));
    expect(clock.monotonic()).toBe(50);
  });

  test("a poll on setImmediate fails", { timeout: 60_000 }, async () => {
    const { clock } = createFakePorts();
    const stop = new AbortController();
    const polling = clock.run(async () => {
      while (!stop.signal.aborted) await setImmediate();
    });
    await expect(polling).rejects.toThrow(
      /setImmediate 200,000 times without resting.*Poll with clock\.sleep/,
    );
    stop.abort();
  });

  test("a retry loop that catches everything is starved, and fails the run", async () => {
    const { clock, journal } = createFakePorts({ limits: { failedCalls: 20 } });
    const api = journal.record("api", { get: async () => Promise.reject(new Error("down")) });
    let attempts = 0;
    const retry = (): Promise<never> => (attempts++, api.get().catch(retry));
    await expect(clock.run(retry)).rejects.toThrow(
      /^api\.get was refused: the api port has had more than 20 failed calls\..*`limits\.failedCalls`/,
    );
    await setImmediate();
    expect([journal.calls.length, attempts]).toEqual([21, 122]);
    expect(journal.takeProblems()).toMatchObject([{ kind: "limit" }]);
  });

  test("a synchronous loop meets the limit on calls", () => {
    const { clock, journal } = createFakePorts({ limits: { calls: 3 } });
    expect(() => Array.from({ length: 4 }, clock.now)).toThrow(
      /^clock\.now was refused: the clock port has had more than 3 calls\..*`limits\.calls`/,
    );
    expect(journal.calls).toHaveLength(3);
  });

  test("a halted engine answers nothing more", async () => {
    const { clock, journal } = createFakePorts();
    const repo = journal.record("repo", { save: async () => "saved" });
    await repo.save();
    const running = clock.run(() => clock.sleep(5));
    engineOf(journal)!.halt();
    const rest = createFakePorts()
      .clock.advance(1)
      .then(() => "no answer");
    expect(await Promise.race([repo.save(), running, rest])).toBe("no answer");
    expect(clock.now).toThrow("clock.now was called after its test had been stopped.");
  });
});
