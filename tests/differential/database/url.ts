import { requireLocalDatabase } from "stillport/harness";

export const DATABASE_URL: string = process.env.TEST_DATABASE_URL ?? "";
requireLocalDatabase(DATABASE_URL);
