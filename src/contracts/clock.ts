import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import type { Clock } from "../ports/clock.js";
import { type Contract, defineContract } from "./contract.js";

const THIRTY_DAYS = 30 * 86_400_000;

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => signal.addEventListener("abort", resolve));

/**
 * What every clock does. Run a fake's cases under `clock.run`. No case sets an upper bound on real
 * time, so a busy machine cannot fail one.
 */
export const clockContract: Contract<Clock> = defineContract<Clock>({
  "now gives whole epoch milliseconds": (clock) => {
    assert.ok(Number.isSafeInteger(clock.now()));
  },

  "a sleep lets its time pass on both clocks": async (clock) => {
    const [wall, monotonic] = [clock.now(), clock.monotonic()];
    assert.equal(await clock.sleep(20), undefined);
    // Node's timers count in whole milliseconds of their own, so one can seem a little early.
    assert.ok(clock.now() - wall >= 18, "the wall clock moved too little");
    assert.ok(clock.monotonic() - monotonic >= 18, "the monotonic clock moved too little");
  },

  "timers fire by delay, and ties in the order of making": async (clock) => {
    const fired: string[] = [];
    clock.setTimeout(() => fired.push("first"), 2);
    clock.setTimeout(() => fired.push("second"), 2.9);
    clock.setTimeout(() => fired.push("late"), 10);
    await clock.sleep(10);
    assert.deepEqual(fired, ["first", "second", "late"]);
  },

  "a timer's delay of 0, below 0, NaN or 2^31 is 1 ms": async (clock) => {
    const delays = [1, 0, -5, Number.NaN, 2 ** 31];
    const fired: number[] = [];
    for (const ms of delays) clock.setTimeout(() => fired.push(ms), ms);
    await clock.sleep(1);
    assert.deepEqual(fired, delays);
  },

  "ticks and then microtasks run between two timers": async (clock) => {
    const order: string[] = [];
    clock.setTimeout(() => {
      queueMicrotask(() => order.push("microtask"));
      process.nextTick(() => order.push("tick"));
    }, 1);
    clock.setTimeout(() => order.push("next timer"), 1);
    await clock.sleep(1);
    assert.deepEqual(order, ["tick", "microtask", "next timer"]);
  },

  "a callback gets its arguments and its async context": async (clock) => {
    const storage = new AsyncLocalStorage<string>();
    const seen = await new Promise((resolve) => {
      storage.run("context", () =>
        clock.setTimeout((a, b) => resolve([a, b, storage.getStore()]), 1, "a", 2),
      );
    });
    assert.deepEqual(seen, ["a", 2, "context"]);
  },

  "a callback that is not a function is refused": (clock) => {
    assert.throws(() => clock.setTimeout("code" as never, 1), {
      name: "TypeError",
      code: "ERR_INVALID_ARG_TYPE",
    });
  },

  "a cleared timer never fires, even if it is refreshed": async (clock) => {
    const fired: string[] = [];
    const timer = clock.setTimeout(() => fired.push("timeout"), 1);
    clock.clearTimeout(timer);
    timer.refresh();
    clock.clearInterval(clock.setInterval(() => fired.push("interval"), 1));
    clock.clearTimeout(+clock.setTimeout(() => fired.push("by id"), 1));
    clock.clearTimeout(undefined);
    await clock.sleep(5);
    assert.deepEqual(fired, []);
  },

  "an interval repeats until it clears itself": async (clock) => {
    let firings = 0;
    await new Promise<void>((resolve) => {
      const timer = clock.setInterval(() => {
        if (++firings < 3) return;
        clock.clearInterval(timer);
        resolve();
      }, 2);
    });
    await clock.sleep(10);
    assert.equal(firings, 3);
  },

  "refresh starts a timer again, and unref does not stop it": async (clock) => {
    let firings = 0;
    const timer = clock.setTimeout(() => firings++, 2);
    assert.deepEqual([timer.hasRef(), timer.unref().hasRef()], [true, false]);
    await clock.sleep(2);
    assert.equal(timer.refresh().ref().hasRef(), true);
    await clock.sleep(2);
    assert.equal(firings, 2);
  },

  "an aborted sleep rejects with an AbortError that has the reason as its cause": async (clock) => {
    const controller = new AbortController();
    const expected = {
      name: "AbortError",
      code: "ABORT_ERR",
      message: "The operation was aborted",
      cause: "stop",
    };
    const during = clock.sleep(60_000, { signal: controller.signal });
    controller.abort("stop");
    await assert.rejects(during, expected);
    await assert.rejects(clock.sleep(60_000, { signal: controller.signal }), expected);
  },

  "a timeout signal aborts with a TimeoutError": async (clock) => {
    const signal = clock.timeout(2.5);
    assert.equal(signal.aborted, false);
    await Promise.all([aborted(signal), clock.sleep(5)]);
    assert.ok(signal.reason instanceof DOMException);
    assert.deepEqual(
      [signal.reason.name, signal.reason.message],
      ["TimeoutError", "The operation was aborted due to timeout"],
    );
  },

  "a sleep or timeout of 30 days, or for ever, does not end early": async (clock) => {
    const controller = new AbortController();
    const { signal } = controller;
    const timeouts = [clock.timeout(THIRTY_DAYS), clock.timeout(Infinity)];
    const sleeps = Promise.allSettled([
      clock.sleep(THIRTY_DAYS, { signal }),
      clock.sleep(Infinity, { signal }),
    ]);
    await clock.sleep(10);
    controller.abort();
    assert.deepEqual(
      (await sleeps).map(({ status }) => status),
      ["rejected", "rejected"],
    );
    assert.deepEqual(
      timeouts.map((timeout) => timeout.aborted),
      [false, false],
    );
  },

  "every method works detached": async ({ now, monotonic, sleep, setTimeout, clearTimeout }) => {
    clearTimeout(setTimeout(() => {}, 1));
    await sleep(1);
    assert.deepEqual([typeof now(), typeof monotonic()], ["number", "number"]);
  },
});
