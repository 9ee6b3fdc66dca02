import { expect, test } from "vitest";
import { DEFAULT_LIMITS, type Limits } from "../pipeline/limits.js";
import { StallDetector } from "./stall-detector.js";
import type { Turns } from "./turns.js";

function detector(limits: Limits) {
  let woken = () => {};
  const turns = { used: 0, wake: () => woken() };
  const stalls = new StallDetector({ ...DEFAULT_LIMITS, ...limits }, turns as Turns);
  /** Waits for one poll, and gives the complaint if there is one. */
  const wait = (...args: Parameters<StallDetector["wait"]>) =>
    new Promise<string>((resolve) => {
      woken = () => resolve("waited");
      const complaint = stalls.wait(...args);
      if (complaint) resolve(complaint);
    });
  return { stalls, turns, wait };
}

const realTimers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;

test("has one real timer while it waits, and none once it is reset", () => {
  const { stalls } = detector({});
  const before = realTimers();
  stalls.wait([], false);
  stalls.wait([], false);
  expect(realTimers()).toBe(before + 1);
  stalls.reset();
  expect(realTimers()).toBe(before);
});

test("starts counting again when a turn has been put to use", async () => {
  const { turns, wait } = detector({ stuckMs: 1 });
  await wait([], false);
  turns.used++;
  expect(await wait([], false)).toBe("waited");
  expect(await wait([], false)).toContain("clock.run is stuck");
});

test("is not stuck just after real work", async () => {
  const { wait } = detector({ stuckMs: 1 });
  await wait([], false);
  await wait([{ name: "setImmediate" }], false);
  expect(await wait([], false)).toBe("waited");
});

test("looks at real work every millisecond, up to the limit", async () => {
  const { wait } = detector({ realWorkMs: 1 });
  const look = () => wait([{ name: "crypto" }, { name: "fs" }], false);
  expect(await look()).toBe("waited");
  expect(await look()).toContain("1ms of real time for real work (crypto, fs).");
});

test("blames a hold when it has waited its limit for nothing that it can see", async () => {
  expect(await detector({ realWorkMs: 0 }).wait([], false)).toContain("(a hold)");
});

test("gives up on immediates only after 200,000 in a row", () => {
  const { stalls } = detector({});
  const complaints = Array.from({ length: 200_001 }, () => stalls.wait([{ name: "setImmediate" }], false));
  expect(complaints.findIndex(Boolean)).toBe(200_000);
});

test("is never stuck while real work is busy, or something is expected", async () => {
  const { wait } = detector({ stuckMs: 1 });
  await wait([], false);
  expect([await wait([{ name: "fs" }], false), await wait([], true)]).toEqual(["waited", "waited"]);
});

test("counts silence from the last sign of life", async () => {
  const { stalls, wait } = detector({});
  await wait([{ name: "a reply", events: 1 }], false);
  stalls.wait([{ name: "a reply", events: 1 }], false);
  expect(stalls.silentMs).toBeGreaterThanOrEqual(1);
  stalls.wait([{ name: "a reply", events: 2 }], false);
  expect(stalls.silentMs).toBe(0);
  stalls.reset();
});
