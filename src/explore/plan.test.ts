import { expect, test } from "vitest";
import { parseReplay, printReplay, type Step } from "./plan.js";

const call = { label: "db.get", nth: 12, isAsync: true };

test.each<[string, Step[]]>([
  ["clean", []],
  ["db.get#12:lost%20commit", [{ ...call, kind: "fault", name: "lost commit" }]],
  [
    "my%20db@1:crash-before",
    [{ label: "my db", nth: 1, isAsync: false, kind: "crash", name: "crash-before" }],
  ],
  ["db.get#12:crash-after", [{ ...call, kind: "crash", name: "crash-after" }]],
  ["db.get#12:10.25ms+30.75ms", [{ ...call, kind: "latency", before: 10.25, after: 30.75 }]],
  [
    "db.get#12:5ms+70ticks db.get#12:50ms+7turns",
    [
      { ...call, kind: "overlap", wait: 5, lag: 70, unit: "ticks" },
      { ...call, kind: "overlap", wait: 50, lag: 7, unit: "turns" },
    ],
  ],
  ["db.get#12:a1ms%2B1ms", [{ ...call, kind: "fault", name: "a1ms+1ms" }]],
])("%s is read back as the steps that printed it", (replay, steps) => {
  expect(printReplay(steps)).toBe(replay);
  expect(parseReplay(replay)).toEqual(steps);
});

test.each(["a1ms+1ms", "1ms+1msa"])("%s is the name of a fault, and no latency", (name) => {
  expect(parseReplay(`db.get#12:${name}`)).toEqual([{ ...call, kind: "fault", name }]);
});

test.each(["", "a#0:x", "a#1:", "#1:x", "a#b#1:x", "a#1:100%", "a#1:%2", "a#1:x\ny"])(
  "%j is no replay",
  (replay) => {
    expect(() => parseReplay(replay)).toThrow("is not a replay. Paste the whole value");
  },
);
