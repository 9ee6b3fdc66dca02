// What `npm run mutation -- <part>` mutates, and the unit tests that must notice.
// Only tests that stay in memory belong here, because mutated code must never reach a real file or process.

const PORTS = ["ai", "clock", "email", "env", "fs", "http", "logger", "random", "subprocess", "workflow"];

const part = (mutate, ...tests) => ({ mutate, tests: tests.map((folder) => `src/${folder}/*.test.ts`) });

export const PARTS = {
  engine: part("src/engine/*.ts", "engine", "fakes", "fakes/clock", "vitest"),
  assertions: part("src/assertions/*.ts", "assertions", "vitest"),
  fakes: part("src/fakes/*.ts", "fakes", "fakes/*"),
  ...Object.fromEntries(PORTS.map((port) => [port, part(`src/fakes/${port}/*.ts`, `fakes/${port}`)])),
  rules: part("src/rules/*.ts", "rules", "fakes/{email,env,random,subprocess}"),
};

/** Tests of scale take most of a second, so they run only for a mutant that no other test reaches. */
export const SLOW_TESTS = /100,000|megabytes|a poll on setImmediate|loop twice|the contract fails/;
