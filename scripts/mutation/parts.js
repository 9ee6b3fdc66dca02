// What `npm run mutation` mutates, in parts, and the folders whose unit tests must notice.
// Only tests that stay in memory belong here, because mutated code must never reach a real file or process.

const PORTS = ["ai", "clock", "email", "env", "fs", "http", "logger", "random", "subprocess", "workflow"];

const part = (path, ...tested) => ({
  folder: path.split("/")[0],
  mutate: `src/${path}/${path === "engine" ? "**/" : ""}*.ts`,
  tests: [path, ...tested].map((folder) => `src/${folder}/*.test.ts`),
});

export const PARTS = {
  engine: part("engine", "engine/*", "fakes", "fakes/clock", "vitest"),
  assertions: part("assertions", "vitest"),
  wiring: part("fakes", "fakes/*"),
  ...Object.fromEntries(PORTS.map((port) => [port, part(`fakes/${port}`)])),
  "port-logic": part("port-logic", "fakes/{email,env,random,subprocess}"),
};

/** These take most of a second, so they run only for a mutant that no other test reaches. */
export const SLOW_TESTS = /100,000|megabytes|a poll on setImmediate|loop twice|the contract fails/;
