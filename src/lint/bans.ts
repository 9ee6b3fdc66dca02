// What the preset forbids, and what to use in its place. Both oxlint's rules and the plugin read these.

/** Advice by name. */
export type Bans = Readonly<Record<string, string>>;

const ban = (names: string, advice: string): Bans =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, advice]),
  );
const withNodePrefix = (bans: Bans): Bans =>
  Object.fromEntries(Object.entries(bans).flatMap((entry) => [entry, [`node:${entry[0]}`, entry[1]]]));

/** Advice that more than one rule gives. */
export const ADVICE = {
  now: "Take the clock port and use clock.now(), or new Date(clock.now()).",
  timers: "Take the clock port and use clock.sleep(), clock.setTimeout() or clock.setInterval().",
  fetch: "Take the http port and use http.fetch().",
  fakeTime: "Use the clock fixture: clock.run(), clock.advance() or clock.set().",
  fakeEnv: "Pass the env port and use env.set({ variables }), or give the test project an `env`.",
  fakeCwd: "Pass the env port and use env.set({ cwd }), or give the path as an argument.",
  fakeGlobal: "Pass a port instead: http for fetch, clock for time, random for chance, logger for console.",
  dom: "Test the logic as plain functions on ports, and the page in a .browser.test or .e2e.test file.",
} as const;

/** Methods of `vi`. */
export const VI_METHODS: Bans = {
  ...ban(
    "mock doMock unmock doUnmock hoisted importActual importMock resetModules",
    "Pass the dependency as an argument, and give the test a fake port or journal.stub().",
  ),
  ...ban("spyOn", "Wrap the dependency with journal.record(), and script it with journal.on()."),
  ...ban("stubGlobal", ADVICE.fakeGlobal),
  ...ban("stubEnv", ADVICE.fakeEnv),
  ...ban(
    `useFakeTimers setSystemTime advanceTimersByTime advanceTimersByTimeAsync advanceTimersToNextTimer
     advanceTimersToNextTimerAsync runAllTimers runAllTimersAsync runOnlyPendingTimers runOnlyPendingTimersAsync`,
    ADVICE.fakeTime,
  ),
};

/** Packages that tests do not import, nor any path inside them. */
export const TEST_PACKAGES: Bans = {
  ...ban(
    `jsdom happy-dom global-jsdom jsdom-global @happy-dom/global-registrator @testing-library/dom
     @testing-library/react @testing-library/react-hooks @testing-library/react-native @testing-library/preact
     @testing-library/vue @testing-library/svelte @testing-library/angular @testing-library/user-event
     @solidjs/testing-library @vue/test-utils enzyme react-test-renderer react-shallow-renderer
     react-dom/test-utils react-dom/client ink-testing-library`,
    ADVICE.dom,
  ),
  ...ban(
    `msw @mswjs/interceptors nock fetch-mock @fetch-mock/vitest vitest-fetch-mock jest-fetch-mock
     axios-mock-adapter @pollyjs/core`,
    "Use the http fixture: http.get(), http.post() or http.serve().",
  ),
  ...ban("@sinonjs/fake-timers mockdate timekeeper", ADVICE.fakeTime),
  ...ban("mock-fs", "Use the fs fixture and fs.seed(), or the tempDir fixture."),
};

/** What intercepts requests in undici, which has other uses. */
export const UNDICI_MOCKS: readonly string[] = ["MockAgent", "MockClient", "MockPool", "setGlobalDispatcher"];

/** Modules that only adapters import. */
export const AMBIENT_MODULES: Bans = {
  ...withNodePrefix({
    ...ban("fs fs/promises", "Take the fs port, which has the same methods: fs.readFile() and the rest."),
    ...ban("child_process", "Take the subprocess port and use subprocess.run() or subprocess.spawn()."),
    ...ban("timers timers/promises", ADVICE.timers),
  }),
  ...ban("fs-extra graceful-fs", "Take the fs port and use fs.readFile(), fs.mkdir() and the rest."),
  ...ban("execa cross-spawn", "Take the subprocess port and use subprocess.run()."),
  ...ban("node-fetch cross-fetch", ADVICE.fetch),
};

/** Globals that only adapters use. */
export const AMBIENT_GLOBALS: Bans = {
  ...ban("fetch", ADVICE.fetch),
  ...ban("setTimeout setInterval", ADVICE.timers),
};

/** Members of globals and of Node's modules that only adapters use. */
export const AMBIENT_MEMBERS: Bans = {
  ...ban("Date.now Temporal.Now", ADVICE.now),
  ...ban("performance.now process.hrtime process.uptime", "Take the clock port and use clock.monotonic()."),
  ...ban("AbortSignal.timeout", "Take the clock port and use clock.timeout()."),
  ...ban("Math.random", "Take the random port and use random.float() or random.int()."),
  ...ban("crypto.randomUUID", "Take the random port and use random.uuid()."),
  ...ban("crypto.randomInt", "Take the random port and use random.int()."),
  ...ban(
    "crypto.randomBytes crypto.randomFill crypto.randomFillSync crypto.getRandomValues",
    "Take the random port and use random.bytes().",
  ),
  ...ban("process.cwd", "Take the env port and use env.cwd()."),
  ...ban("os.homedir", "Take the env port and use env.homedir()."),
  ...ban("process.env", "Take the env port and use env.get() or env.parse()."),
};

/** Those that are left to oxlint's own rule. It knows no scopes, so it gets no name that a parameter might have. */
export const RESTRICTED_PROPERTIES: Bans = Object.fromEntries(
  Object.entries(AMBIENT_MEMBERS).filter(([name]) => /^[A-Z]/.test(name)),
);

/** Exports of packages that only adapters use. */
export const AMBIENT_EXPORTS: Bans = {
  ...ban("uuid.v1 uuid.v4 uuid.v7 nanoid.nanoid", "Take the random port and use random.uuid()."),
  ...ban("undici.fetch", ADVICE.fetch),
};

/** Matchers, with their modifier, that pass for too many wrong values. */
export const WEAK_MATCHERS: Bans = {
  ...ban("toBeTruthy not.toBeFalsy", "Use toBe(true), or toEqual() with the value that you expect."),
  ...ban(
    "toBeFalsy not.toBeTruthy",
    "Use toBe(false), toBeNull(), toBeUndefined() or toBe() with the value.",
  ),
  ...ban(
    "toBeDefined not.toBeUndefined not.toBeNull not.toBeNullable",
    "Use toEqual() or toMatchObject() with the value that you expect.",
  ),
};
