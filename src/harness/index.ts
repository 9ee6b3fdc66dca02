export { type LocalDatabaseOptions, requireLocalDatabase } from "./local-database.js";
export type { ServerOptions } from "./server-options.js";
export { seedEnv, type SeedEnvOptions } from "./seed-env.js";
export { serverSetup, type ServerSetupOptions } from "./server-setup.js";
export { type RunningServer, startServer } from "./server.js";
