import { inject, type TestContext } from "vitest";
import { createFakePorts, type FakePorts, type FakePortsOptions } from "../fakes/index.js";
import { verifyAfterTest } from "./verify-after-test.js";
import { tempDir } from "./temp-dir.js";

/** What a test can ask for by name. */
export interface StillportFixtures extends FakePorts {
  /** Fresh fakes for this test. Their problems fail it. */
  readonly ports: FakePorts;
  /** The options that `ports` is made with. Override it with `test.extend`. */
  readonly portOptions: FakePortsOptions;
  /** A real, empty directory that is removed when the test ends. */
  readonly tempDir: string;
}

type Fixture<K extends keyof StillportFixtures> = (
  context: Omit<StillportFixtures, K> & TestContext,
  use: (value: StillportFixtures[K]) => Promise<void>,
) => Promise<void>;

/** Each fixture's definition, as `test.extend` takes it. */
export type FixtureDefinitions = {
  [K in keyof StillportFixtures]: K extends "ports" ? [Fixture<K>, { auto: true }] : Fixture<K>;
};

/** Stillport's fixtures, for a team's own `test`: `base.extend<StillportFixtures>(fixtures)`. */
export const fixtures: FixtureDefinitions = {
  // Vitest finds a fixture's dependencies by reading its parameter list, so each is written out.
  portOptions: ({ task: _task }, use) => use({}),
  ports: [
    ({ portOptions, task, onTestFinished, onTestFailed }, use) => {
      // `testProjects()` provides this for integration and end-to-end projects.
      const real = portOptions.real ?? inject("stillport:real" as never) === true;
      const ports = createFakePorts({ ...portOptions, real });
      verifyAfterTest(ports.journal, real, { task, onTestFinished, onTestFailed });
      return use(ports);
    },
    // A test that names no fixture is in a scope all the same.
    { auto: true },
  ],
  ai: ({ ports }, use) => use(ports.ai),
  clock: ({ ports }, use) => use(ports.clock),
  email: ({ ports }, use) => use(ports.email),
  env: ({ ports }, use) => use(ports.env),
  fs: ({ ports }, use) => use(ports.fs),
  http: ({ ports }, use) => use(ports.http),
  logger: ({ ports }, use) => use(ports.logger),
  random: ({ ports }, use) => use(ports.random),
  subprocess: ({ ports }, use) => use(ports.subprocess),
  workflow: ({ ports }, use) => use(ports.workflow),
  journal: ({ ports }, use) => use(ports.journal),
  tempDir: ({ task: _task }, use) => tempDir(use),
};
