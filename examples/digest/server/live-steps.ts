import { createNodePorts } from "stillport/adapters";
import type { Steps } from "../app/orchestration.js";
import { createSteps } from "../app/steps.js";
import { serverSchema } from "../config.js";
import { connectPostgres, wire } from "../wiring.js";

let steps: Steps | undefined;

/** The steps on real services. They are made on first use, and share one pool. */
export function liveSteps(): Steps {
  if (steps) return steps;
  const { env, logger } = createNodePorts();
  const config = env.parse(serverSchema);
  const { ports, settings } = wire(config, connectPostgres(config.DIGEST_DATABASE_URL, logger));
  return (steps = createSteps(ports, settings));
}
