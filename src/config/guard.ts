// The last setup file of each test file that shares a worker. Vitest runs it afresh each time, so the work is kept elsewhere.
const GUARD = Symbol.for("stillport.guard");
const worker = globalThis as { [GUARD]?: () => void };

(worker[GUARD] ??= (await import("./clear-up.js")).guardFile)();

// oxlint-disable-next-line unicorn/require-module-specifiers -- a module, so that it may await
export {};
