import { migrate } from "drizzle-orm/node-postgres/migrator";
import { requireLocalDatabase } from "stillport/harness";
import { migrations } from "../store/migrations.js";
import { connectPostgres } from "../wiring.js";

/** Brings the test database's tables up to date, before any test runs. */
export default async function setup(): Promise<void> {
  const db = connectPostgres(requireLocalDatabase(process.env.TEST_DATABASE_URL));
  try {
    await migrate(db, migrations);
  } finally {
    await db.$client.end();
  }
}
