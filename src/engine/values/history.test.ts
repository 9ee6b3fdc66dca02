import fc from "fast-check";
import { createFakePorts } from "../../fakes/index.js";
import { expect, test } from "../../vitest/index.js";
import { History, valueOf } from "./snapshot.js";

class Order {
  status = "new";
  readonly lines = [{ count: 1 }];
}

test("an instance comes back as itself until it changes, and then as it was", () => {
  const order = new Order();
  const kept = new History(true).keep({ order });
  expect(valueOf(kept).order).toBe(order);
  order.lines[0]!.count = 2;
  expect(valueOf(kept).order).toStrictEqual(new Order());
});

test("a call's instance is kept as it was, for Vitest's matchers too", ({ journal }) => {
  const save = journal.record("save", (_order: Order) => {});
  const order = new Order();
  save(order);
  order.status = "paid";
  expect(save).toHaveBeenCalledWith(expect.objectContaining({ status: "new" }));
});

test("every version of a value that keeps changing can be read back", () => {
  const setUp = () => ({
    list: [] as unknown[],
    map: new Map<number, unknown>(),
    set: new Set<number>(),
    fields: {} as Record<string, unknown>,
    bytes: new Uint8Array(3),
    date: new Date(0),
  });
  const CHANGES: ((value: ReturnType<typeof setUp>, n: number) => unknown)[] = [
    ({ list }, n) => list.push({ n }),
    ({ list }, n) => list.splice(n, 2, n),
    ({ list }, n) => list.unshift(n),
    ({ list }) => list.reverse(),
    ({ list }, n) => (list.length = n),
    ({ list }, n) => Object.assign(Object(list[n]), { n: -n }),
    ({ map, list }, n) => map.set(n, list[0]),
    ({ map }, n) => map.delete(n),
    ({ set }, n) => set.delete(n) || set.add(n),
    (value, n) => (value.fields[`k${n}`] = value),
    ({ fields }, n) => delete fields[`k${n}`],
    ({ bytes }, n) => bytes.fill(n),
    ({ date }, n) => date.setTime(n),
  ];
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...CHANGES), fc.nat(4)), { maxLength: 30, size: "max" }),
      (changes) => {
        const [history, value] = [new History(true), setUp()];
        const versions = changes.map(
          ([change, n]) => (change(value, n), [history.keep(value), structuredClone(value)]),
        );
        for (const [kept, expected] of versions) expect(valueOf(kept)).toEqual(expected);
      },
    ),
    { seed: 12, numRuns: 100 },
  );
});

test("bytes are kept once, and again only where they change", () => {
  const [history, bytes] = [new History(true), Buffer.alloc(1_000_000)];
  const first = history.keep(bytes);
  history.keep(bytes);
  bytes[500_000] = 1;
  history.keep(bytes);
  expect([history.bytes, valueOf(first).includes(1)]).toEqual([1_000_000 + 65_536, false]);
});

test("bytes count towards the heap limit, however few the calls", () => {
  const { journal } = createFakePorts({ limits: { heap: 1e-9 } });
  const upload = journal.record("upload", (_bytes: Buffer) => {});
  upload(Buffer.alloc(8_000_000));
  expect(() => upload(Buffer.alloc(8_000_000))).toThrow("the heap is nearly full");
});
