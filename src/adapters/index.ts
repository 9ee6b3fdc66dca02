/**
 * The production adapters. None imports a Node module: each asks for its own when it is used, so a
 * bundle for an edge runtime can take the clock, the logger and HTTP from here.
 */
import type { Ports } from "../ports/index.js";
import { createSystemClock } from "./clock.js";
import { createNodeEnv } from "./env.js";
import { createNodeFs } from "./fs.js";
import { createNodeHttp } from "./http.js";
import { createConsoleLogger } from "./logger.js";
import { createCryptoRandom } from "./random.js";
import { createNodeSubprocess } from "./subprocess.js";

export {
  createSystemClock,
  createNodeEnv,
  createNodeFs,
  createNodeHttp,
  createConsoleLogger,
  createCryptoRandom,
  createNodeSubprocess,
};

export { type NodeFs, toNodeFs } from "./fs-to-node.js";

/** The ports that Node itself can serve. */
export type NodePorts = Omit<Ports, "ai" | "email" | "workflow">;

/** Production adapters for every port that needs no other package. */
export function createNodePorts(): NodePorts {
  return {
    clock: createSystemClock(),
    env: createNodeEnv(),
    fs: createNodeFs(),
    http: createNodeHttp(),
    logger: createConsoleLogger(),
    random: createCryptoRandom(),
    subprocess: createNodeSubprocess(),
  };
}
