// The only place that knows which adapter stands behind each port.
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import { createTransport } from "nodemailer";
import { Pool } from "pg";
import type { Ports } from "stillport";
import { createSdkAi } from "stillport/adapters/ai";
import { createNodemailerEmail } from "stillport/adapters/email";
import { logger } from "stillport/context";
import type { Services } from "./config.js";
import { createDrizzleStore, type Database } from "./store/store.drizzle.js";
import type { DigestStore } from "./store/store.js";

/** A pool whose every wait has a limit, so that a silent database is an error and not a hang. */
export function connectPostgres(url: string): NodePgDatabase & { $client: Pool } {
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

/** The adapters of the ports that have no default. */
export function adaptersFor(
  services: Services,
  db: Database,
): Pick<Ports, "ai" | "email"> & { store: DigestStore } {
  return {
    ai: createSdkAi(),
    email: createNodemailerEmail(createTransport(services.DIGEST_SMTP_URL)),
    store: createDrizzleStore(db),
  };
}
