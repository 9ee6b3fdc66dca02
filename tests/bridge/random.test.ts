import "stillport/bridge";
import { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { createFakePorts } from "stillport/fakes";
import { expect, test } from "stillport/vitest";

const DRAWS: Record<string, () => unknown> = {
  "Math.random": () => Math.random(),
  randomUUID: () => randomUUID(),
  "crypto.randomUUID": () => crypto.randomUUID(),
  randomBytes: () => randomBytes(9),
  "randomBytes with a callback": () => promisify(randomBytes)(9),
  randomInt: () => randomInt(2 ** 40),
  "randomInt with a callback": () => new Promise((done) => randomInt(5, 2 ** 40, (_error, n) => done(n))),
  randomFill: () => promisify(randomFill)(Buffer.alloc(9)),
  randomFillSync: () => randomFillSync(new DataView(new ArrayBuffer(9))).getBigInt64(0),
  getRandomValues: () => getRandomValues(new Uint32Array(3)),
  "crypto.getRandomValues": () => crypto.getRandomValues(new Uint8Array(9)),
};

test.for(Object.entries(DRAWS))(
  "the seed decides %s, which is not journaled",
  async ([, draw], { journal }) => {
    const drawWith = (seed: number) => createFakePorts({ seed }).clock.run(draw);
    expect(await drawWith(1)).toEqual(await drawWith(1));
    expect(await drawWith(1)).not.toEqual(await drawWith(2));
    expect(await draw()).not.toEqual(await draw());
    expect(journal.calls).toEqual([]);
  },
);

const drawn = new Set<string>();

test.for([1, 2, 3])("no two tests draw one UUID, nor the port's own (%i)", (_nth, { random }) => {
  const uuid = randomUUID();
  expect([drawn.has(uuid), uuid === random.uuid()]).toEqual([false, false]);
  drawn.add(uuid);
});

test("only the part that was asked for is filled", () => {
  const whole = new Uint32Array(6);
  randomFillSync(whole.subarray(1), 1, 2);
  expect(Array.from(whole, Boolean)).toEqual([false, false, true, true, false, false]);
});

test("a script on the port answers for the platform", ({ journal, random }) => {
  journal.on(random.float).returns(0.5);
  journal.on(random.uuid).returns("0-0-0-0-0");
  expect([Math.random(), crypto.randomUUID()]).toEqual([0.5, "0-0-0-0-0"]);
});

test("bad arguments fail as in Node", () => {
  expect(() => randomBytes(-1)).toThrow('"size" is out of range');
  expect(() => randomInt(3, 3)).toThrow('"max" is out of range');
  expect(() => crypto.getRandomValues(new Uint8Array(65_537))).toThrow("65,536 bytes");
});
