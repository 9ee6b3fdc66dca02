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

const usePort = (port: string, methods: string): string =>
  `Use the ${port} port, from "stillport/context" or as a parameter: ${methods}.`;

/** Advice that more than one rule gives. */
export const ADVICE = {
  now: usePort("clock", "clock.now(), or new Date(clock.now())"),
  timers: usePort("clock", "clock.sleep(), clock.setTimeout() or clock.setInterval()"),
  fetch: usePort("http", "http.fetch()"),
  resolve: usePort("env", "path.resolve(env.cwd(), …)"),
  fakeTime: "Use the clock fixture: clock.run(), clock.advance() or clock.set().",
  fakeEnv:
    "Use the env port and env.set({ variables }), or make the settings a port with definePort() and change one with journal.provide().",
  fakeCwd: "Use the env port and env.set({ cwd }), or give the path as an argument.",
  fakeGlobal:
    'Pass a port instead, or import it from "stillport/context": http for fetch, clock for time, random for chance, logger for console.',
  dom: "Test the logic as plain functions on ports, and the page in a .browser.test or .e2e.test file.",
} as const;

/** Methods of `vi`. */
export const VI_METHODS: Bans = {
  ...ban(
    "mock doMock unmock doUnmock hoisted importActual importMock resetModules",
    'Make the dependency a port with definePort() from "stillport/context", and script it with journal.on() or journal.provide(). ' +
      "Or pass it as an argument, and give the test a journal.stub().",
  ),
  ...ban(
    "spyOn",
    "Wrap the dependency with definePort() or journal.record(), and script it with journal.on().",
  ),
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
    ...ban("fs fs/promises", usePort("fs", "fs.readFile() and the rest, as in Node")),
    ...ban("child_process", usePort("subprocess", "subprocess.run() or subprocess.spawn()")),
    ...ban("timers timers/promises", ADVICE.timers),
  }),
  ...ban("fs-extra graceful-fs", usePort("fs", "fs.readFile(), fs.mkdir() and the rest")),
  ...ban("execa cross-spawn", usePort("subprocess", "subprocess.run()")),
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
  ...ban("performance.now process.hrtime process.uptime", usePort("clock", "clock.monotonic()")),
  ...ban("AbortSignal.timeout", usePort("clock", "clock.timeout()")),
  ...ban("Math.random", usePort("random", "random.float() or random.int()")),
  ...ban("crypto.randomUUID", usePort("random", "random.uuid()")),
  ...ban("crypto.randomInt", usePort("random", "random.int()")),
  ...ban(
    "crypto.randomBytes crypto.randomFill crypto.randomFillSync crypto.getRandomValues",
    usePort("random", "random.bytes()"),
  ),
  ...ban("process.cwd", usePort("env", "env.cwd()")),
  ...ban("os.homedir", usePort("env", "env.homedir()")),
  ...ban("process.env", usePort("env", "env.get() or env.parse()")),
};

/** Those that are left to oxlint's own rule. It knows no scopes, so it gets no name that a parameter might have. */
export const RESTRICTED_PROPERTIES: Bans = Object.fromEntries(
  Object.entries(AMBIENT_MEMBERS).filter(([name]) => /^[A-Z]/.test(name)),
);

/** Exports of packages that only adapters use. */
export const AMBIENT_EXPORTS: Bans = {
  ...ban("uuid.v1 uuid.v4 uuid.v7 nanoid.nanoid", usePort("random", "random.uuid()")),
  ...ban("undici.fetch undici.request http.request http.get https.request https.get", ADVICE.fetch),
  ...ban(
    "ai.generateText ai.streamText ai.generateObject ai.streamObject ai.embed ai.embedMany",
    usePort("ai", "ai.generateText(), ai.streamText() or ai.embed()"),
  ),
  ...ban("nodemailer.createTransport", usePort("email", "email.send()")),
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
