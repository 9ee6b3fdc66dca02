import { pbkdf2, pbkdf2Sync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { createGunzip, createGzip, gzip, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { runInScope } from "../../scope/storage.js";
import { openRealTimer } from "./real-timer.fixture.js";
import { queueImmediates, startRealTimer } from "./own-timers.js";
import { RealWork } from "./real-work.js";

function watcher() {
  const host = { ports: {} };
  const scope = <T>(fn: () => T) => runInScope({ parent: undefined, host, isReal: false }, fn);
  const work = Object.assign(new RealWork(host, 1000), { scope });
  work.noteCaller();
  return work;
}
function openIn(work: RealWork) {
  const { busy, timers } = work.look();
  return [...new Set(busy.map(({ name }) => name)), ...timers.map(() => "real timer")];
}
const ignore = () => {};

describe.for<[string, () => Promise<unknown>]>([
  ["setImmediate", () => setImmediate().then(() => setImmediate())],
  ["crypto", () => promisify(pbkdf2)("a", "b", 10, 8, "sha256")],
  ["crypto", () => promisify(randomBytes)(8)],
  ["zlib", () => promisify(gzip)("text")],
])("%s work %#", ([name, start]) => {
  test("is open until it ends", async () => {
    const work = watcher();
    const working = start();
    expect(openIn(work)).toEqual([name]);
    await working;
    await undefined;
    expect(openIn(work).filter((open) => open !== "setImmediate")).toEqual([]);
  });

  test("ends before virtual time moves", async () => {
    const { clock } = createFakePorts();
    expect(await clock.run(() => Promise.race([start().then(() => "work"), clock.sleep(1)]))).toBe("work");
    await clock.advance(5);
    expect(clock.monotonic()).toBe(5);
  });
});

test("synchronous crypto and zlib are never open", () => {
  const work = watcher();
  pbkdf2Sync("a", "b", 1, 8, "sha256");
  gzipSync("text");
  expect(openIn(work)).toEqual([]);
});

test("a zlib stream is open for each write, and not between them", async () => {
  const work = watcher();
  const stream = createGzip().resume();
  const write = promisify(stream.write.bind(stream) as (text: string, done: () => void) => void);
  await write("first");
  expect(openIn(work)).toEqual([]);
  const writing = write("second");
  expect(openIn(work)).toEqual(["zlib"]);
  await writing;
  stream.destroy();
});

test("a zlib stream that is destroyed in the middle of a write is over", () => {
  const work = watcher();
  const stream = createGzip();
  stream.write("text");
  stream.destroy();
  expect(openIn(work)).toEqual([]);
});

test("a zlib stream that waits for its reader lets time move", async () => {
  const { clock } = createFakePorts({ limits: { realWorkMs: 20_000 } });
  const stream = createGunzip().end(gzipSync(Buffer.alloc(300_000)));
  await once(stream, "readable");
  await clock.advance(1);
  expect(stream.readableEnded).toBe(false);
  stream.destroy();
});

test("work belongs to its scope, or else to every watcher made before it began", () => {
  const [early, owner] = [watcher(), watcher()];
  void owner.scope(() => setImmediate());
  expect([openIn(early), openIn(owner)]).toEqual([[], ["setImmediate"]]);
  void setImmediate();
  const late = watcher();
  expect([openIn(early), openIn(late)]).toEqual([["setImmediate"], []]);
});

test("a real timer is open if it is younger than the watcher, and until it is cleared", () => {
  const clearOutside = openRealTimer();
  const work = watcher();
  expect(openIn(work)).toEqual([]);
  const clearInside = work.scope(openRealTimer);
  expect(openIn(work)).toEqual(["real timer"]);
  clearOutside();
  clearInside();
  expect(openIn(work)).toEqual([]);
});

test("the engine's own immediates and timers are not work, and what follows them is", () => {
  const work = watcher();
  const cancel = work.scope(() => {
    queueImmediates(ignore, 1);
    return startRealTimer(ignore, 60_000);
  });
  expect(openIn(work)).toEqual([]);
  void setImmediate();
  expect(openIn(work)).toEqual(["setImmediate"]);
  cancel();
});

test("the engine's timer keeps the process alive unless told not to, and until it is cancelled", () => {
  const timers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
  const before = timers();
  const cancels = [startRealTimer(ignore, 60_000), startRealTimer(ignore, 60_000)];
  cancels.push(startRealTimer(ignore, 60_000, false));
  expect(timers()).toBe(before + 2);
  for (const cancel of cancels) cancel();
  expect(timers()).toBe(before);
});

test("open work is not lost among hundreds of pieces that have ended", () => {
  const work = watcher();
  void setImmediate();
  for (let n = 0; n < 600; n++) work.scope(openRealTimer)();
  expect(openIn(work)).toEqual(["setImmediate"]);
});

describe("among tests that run at once", () => {
  /** Runs `fn` as a test of its own, in an async flow that ends with it. */
  const inTest = <T>(fn: () => T) =>
    Promise.resolve(runInScope({ parent: undefined, host: undefined, isReal: false }, fn));

  test("a clock waits for its own test's work, and not for another's", async () => {
    const work = watcher();
    await inTest(() => void setImmediate());
    const seen = await inTest(() => {
      work.noteCaller();
      const others = openIn(work);
      void setImmediate();
      return [others, openIn(work)];
    });
    expect(seen).toEqual([[], ["setImmediate"]]);
  });

  test("another test's immediates do not hold an advance", async () => {
    const { clock } = createFakePorts();
    let turns = 0;
    const busy = inTest(async () => {
      while (turns++ < 20) await setImmediate();
    });
    await inTest(() => clock.advance(1));
    expect(turns).toBeLessThan(20);
    await busy;
  });
});
