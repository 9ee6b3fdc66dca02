import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { callSite, captureStack, framesOf, isFromLibrary, showCaller } from "./call-site.js";

const library = new URL("time.ts", import.meta.url);
const stack = (...frames: string[]) => ["Error", ...frames.map((frame) => `    at ${frame}`)].join("\n");

test.for([
  "poll (/app/job.ts:12:34)",
  "/app/job.ts:12:34",
  "async /app/job.ts:12:34",
  "async Job.poll [as run] (/app/job.ts:12:34)",
])("reads the frame %s", (frame) => {
  expect(callSite(stack(frame))).toBe("/app/job.ts:12:34");
});

test("passes over Node, packages and Stillport itself", () => {
  const frames = [
    "new Promise (<anonymous>)",
    "listOnTimeout (node:internal/timers:581:17)",
    "retry (/app/node_modules/p-retry/index.js:1:1)",
    `sleep (${library.href}:1:1)`,
    `sleep (${fileURLToPath(library)}:1:1)`,
  ];
  expect(callSite(stack(...frames))).toBe(undefined);
  expect(callSite(stack(...frames, "/app/first.ts:1:2", "/app/second.ts:3:4"))).toBe("/app/first.ts:1:2");
});

test("takes no place from an error's message", () => {
  const message = "Error: failed at /app/data.csv:1:2\n  at /app/data.csv:1:2 is a bad cell";
  expect(callSite(`${message}\n    at /app/job.ts:3:4`)).toBe("/app/job.ts:3:4");
});

test("a captured stack reaches deeper than Node's ten frames", () => {
  const dive = (depth: number): { stack?: string } => (depth > 0 ? dive(depth - 1) : captureStack({}));
  expect(dive(50).stack?.match(/at dive/g)).toHaveLength(30);
});

const [PACKAGE, USER] = ["/app/node_modules/pg/index.js:1:1", "/app/job.ts:3:4"];

test.for([
  [[PACKAGE, USER], `${PACKAGE}, called from ${USER}`, true],
  [[USER, PACKAGE], USER, false],
  [[PACKAGE], PACKAGE, true],
  [["node:net:1:1"], "", false],
] as const)("the caller of %j is %j, and a library: %s", ([frames, caller, isLibrary]) => {
  expect([showCaller(stack(...frames)), isFromLibrary(stack(...frames))]).toEqual([caller, isLibrary]);
});

test("a stack's frames leave out its message", () => {
  expect(framesOf(`Error: failed at once\n    at ${USER}\n    at async run`)).toEqual([
    `    at ${USER}`,
    "    at async run",
  ]);
  expect(framesOf(undefined)).toEqual([]);
});
