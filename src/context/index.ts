/**
 * Ports by context: code imports a port, and each test's scope leads it to that test's fakes.
 * This is production code, and loads no test code. Runtimes other than Node get `portable.ts`.
 */
import { createNodeEnv } from "../adapters/env.js";
import { createNodeFs } from "../adapters/fs.js";
import { createCryptoRandom } from "../adapters/random.js";
import { createNodeSubprocess } from "../adapters/subprocess.js";
import type { Env, FileSystem, Random, Subprocess } from "../ports/index.js";
import { builtIn } from "./define.js";

export * from "./common.js";

/** Environment variables and directories: the process's, or the test's. */
export const env: Env = /* @__PURE__ */ builtIn("env", createNodeEnv);
/** Files: the disk, or the test's in memory. */
export const fs: FileSystem = /* @__PURE__ */ builtIn("fs", createNodeFs);
/** Chance: cryptographically strong, or from the test's seed. */
export const random: Random = /* @__PURE__ */ builtIn("random", createCryptoRandom);
/** Other programs: real ones, or the test's scripts. */
export const subprocess: Subprocess = /* @__PURE__ */ builtIn("subprocess", createNodeSubprocess);
