// The only place that knows which adapter stands behind each port.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import { createTransport } from "nodemailer";
import { Pool } from "pg";
import type { Logger } from "stillport";
import { createNodePorts } from "stillport/adapters";
import { createSdkAi } from "stillport/adapters/ai";
import { createNodemailerEmail } from "stillport/adapters/email";
import { createSdkWorkflow } from "stillport/adapters/workflow";
import type { DigestPorts, Settings } from "./app/steps.js";
import type { Services } from "./config.js";
import { createDrizzleStore, type Database } from "./store/store.drizzle.js";

/** A pool whose every wait has a limit, so that a silent database is an error and not a hang. */
export function connectPostgres(url: string, logger: Logger): NodePgDatabase & { $client: Pool } {
  const pool = new Pool({
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    statement_timeout: 20_000,
    query_timeout: 30_000,
  });
  // With no listener, a connection that breaks would end the process. A query that was on it rejects by itself.
  pool.on("connect", (client) => client.on("error", () => {}));
  pool.on("error", ({ message }) => logger.warn("An idle database connection broke: %s", message));
  return drizzle(pool);
}

/** The production adapters, and the settings that go with them. */
export function wire(services: Services, db: Database): { ports: DigestPorts; settings: Settings } {
  const node = createNodePorts();
  const provider = createOpenAICompatible({
    name: "digest",
    baseURL: services.DIGEST_MODEL_URL,
    apiKey: services.DIGEST_MODEL_API_KEY,
    supportsStructuredOutputs: true,
  });
  return {
    ports: {
      ...node,
      ai: createSdkAi(),
      model: provider(services.DIGEST_MODEL_ID),
      email: createNodemailerEmail(createTransport(services.DIGEST_SMTP_URL)),
      workflow: createSdkWorkflow(),
      store: createDrizzleStore(db),
    },
    settings: {
      newsUrl: services.DIGEST_NEWS_URL,
      reportDirectory: services.DIGEST_REPORT_DIRECTORY,
      from: services.DIGEST_FROM,
    },
  };
}
