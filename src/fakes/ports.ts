import { createJournal, Engine, type Journal, type Limits } from "../engine/index.js";
import { ANYTHING, checkFields, each, FLAG } from "../options/index.js";
import type { Ports } from "../ports/index.js";
import { createFakeAi, type FakeAi } from "./ai/index.js";
import { createFakeClock, type FakeClock, type Moment, toEpoch } from "./clock/index.js";
import { createFakeEmail, type FakeEmail } from "./email/index.js";
import { createFakeEnv, type FakeEnv } from "./env/index.js";
import { createFakeFs, type FakeFileSystem, type Files } from "./fs/index.js";
import { createFakeHttp, type FakeHttp } from "./http/index.js";
import { createFakeLogger, type FakeLogger } from "./logger/index.js";
import { createFakeRandom, type FakeRandom } from "./random/index.js";
import { createFakeSubprocess, type FakeSubprocess } from "./subprocess/index.js";
import { createFakeWorkflow, type FakeWorkflow } from "./workflow/index.js";

const DEFAULT_NOW = Date.UTC(2030, 0, 1);

/** The options of `createFakePorts`. Those that take anything here are checked by the fake that uses them. */
export const PORT_OPTIONS = { ...each(["now", "seed", "files", "env", "limits"], ANYTHING), real: FLAG };

/** How a set of fakes starts. */
export interface FakePortsOptions {
  /** The wall clock at the start. Default 2030-01-01T00:00:00Z. */
  readonly now?: Moment;
  /** Decides every random value and generated name. Default 1. */
  readonly seed?: number | string;
  /** The files that exist at the start, as for `fs.seed`. */
  readonly files?: Files;
  /** The environment variables. By default there are none. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Where code counts as runaway or stuck. */
  readonly limits?: Limits;
  /** The whole test is on real things, so its connections may leave the machine. */
  readonly real?: boolean;
}

/** Every fake, and the journal that they share. */
export interface FakePorts extends Ports {
  readonly ai: FakeAi;
  readonly clock: FakeClock;
  readonly email: FakeEmail;
  readonly env: FakeEnv;
  readonly fs: FakeFileSystem;
  readonly http: FakeHttp;
  readonly logger: FakeLogger;
  readonly random: FakeRandom;
  readonly subprocess: FakeSubprocess;
  readonly workflow: FakeWorkflow;
  readonly journal: Journal;
}

/** A fresh outside world in memory. It shares nothing with any other, and replaces no global. */
export function createFakePorts(options: FakePortsOptions = {}): FakePorts {
  checkFields("The options of createFakePorts", options, PORT_OPTIONS);
  const { now = DEFAULT_NOW, seed = 1, files = {}, env: variables = {}, limits } = options;
  const engine = new Engine({ now: toEpoch(now, "The option `now`"), seed, limits, isReal: options.real });
  const { env, cwd, homedir, tmpdir } = createFakeEnv(engine, variables);
  return engine.host({
    ai: createFakeAi(engine),
    clock: createFakeClock(engine),
    email: createFakeEmail(engine),
    env,
    fs: createFakeFs(engine, cwd, files, homedir, tmpdir),
    http: createFakeHttp(engine),
    logger: createFakeLogger(engine),
    random: createFakeRandom(engine),
    subprocess: createFakeSubprocess(engine, cwd),
    workflow: createFakeWorkflow(engine),
    journal: createJournal(engine),
  });
}
