import fc from "fast-check";
import { expect, test } from "vitest";
import { type Timer, TimerQueue } from "./timer-queue.js";

const timer = (due: number, id: number): Timer => ({
  source: "",
  ms: due,
  fire() {},
  due,
  id,
  repeats: false,
  origin: undefined,
  index: -1,
});

test("gives timers by due time and then by age, whichever were removed", () => {
  const dues = fc.array(fc.oneof(fc.nat(20), fc.constant(Infinity)), { maxLength: 80, size: "max" });
  fc.assert(
    fc.property(dues, fc.array(fc.nat(80), { maxLength: 40, size: "max" }), (times, removed) => {
      const queue = new TimerQueue();
      const timers = times.map(timer);
      for (const each of timers) queue.add(each);
      for (const id of removed) queue.remove(timers[id] ?? { ...timer(0, id), index: 0 });
      const expected = timers
        .filter(({ id }) => !removed.includes(id))
        .sort((a, b) => a.due - b.due || a.id - b.id);
      expect(queue.sorted()).toEqual(expected);
      const drained = Array.from({ length: queue.size }, () => {
        const first = queue.first()!;
        queue.remove(first);
        return first;
      });
      expect(drained).toEqual(expected);
    }),
    { seed: 1 },
  );
});
