import { fileURLToPath } from "node:url";

/** For Drizzle's `migrate`. drizzle-kit generates the folder from schema.ts. */
export const migrations = {
  migrationsFolder: fileURLToPath(new URL("drizzle", import.meta.url)),
  // Drizzle skips any migration older than the last in this table, so no other application may share it.
  migrationsTable: "digest_migrations",
};
