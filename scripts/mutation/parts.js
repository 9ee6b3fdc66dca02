// What `npm run mutation` mutates, in parts, and the folders whose unit tests must notice.

const PORTS = ["ai", "clock", "email", "env", "fs", "http", "logger", "random", "subprocess", "workflow"];

const part = (path, ...tested) => ({
  folder: path.split("/")[0],
  // Each folder of `fakes` is a part of its own.
  mutate: `src/${path}/${path === "fakes" ? "" : "**/"}*.ts`,
  tests: [`${path}/**`, ...tested].map((folder) => `src/${folder}/*.test.ts`),
});

const engine = part("engine", "{assertions,context,explore,vitest}", "fakes/**");

export const PARTS = {
  // Everything else is built on it, so much of it is tested through its users.
  engine: { ...engine, tests: [...engine.tests, "tests/differential/{http,recorded}-clients.test.ts"] },
  assertions: part("assertions", "vitest"),
  wiring: part("fakes"),
  ...Object.fromEntries(PORTS.map((port) => [port, part(`fakes/${port}`)])),
  "port-logic": part("port-logic", "fakes/{email,env,fs,random,subprocess}"),
  explore: part("explore"),
  config: part("config"),
  harness: part("harness"),
  context: part("context"),
  // It patches the platform as it loads, which cannot be undone, so each mutant gets a worker of its own.
  bridge: {
    ...part("bridge"),
    tests: ["tests/bridge/{http,random,timers,undici}.test.ts"],
    needsNewWorker: true,
  },
};

/** The part that this process works on. */
export const currentPart = () => PARTS[process.env.MUTATION_PART];

/** Code whose job is to work on real files, processes, sockets or timers. It is not mutated; tests/ covers it. */
export const REAL_CODE = [
  "src/harness/{port,probe,process-group,seed-env,server,server-setup}.ts",
  "src/config/{unit,workflows,workflow-cache,workflow-compiler}.ts",
  "src/engine/time/{children,connections}.ts",
  "src/engine/pipeline/{forgotten-time,seal}.ts",
];

/** These take most of a second, so they run only for a mutant that no other test reaches. */
export const SLOW_TESTS = /100,000|megabytes|a poll on setImmediate|loop twice|the contract fails/;
