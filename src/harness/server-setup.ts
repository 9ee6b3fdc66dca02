import { checkOptions, NAME, type ServerOptions } from "./server-options.js";
import { startServer } from "./server.js";

declare module "vitest" {
  interface ProvidedContext {
    /** The URL of the server that `serverSetup` started. */
    serverUrl: string;
  }
}

/** How to start a server for a whole test run. */
export interface ServerSetupOptions extends ServerOptions {
  /** The key under which tests `inject` the URL. Default `serverUrl`. */
  readonly provide?: string | undefined;
}

/** What a global setup needs of Vitest's project. */
interface Project {
  provide(key: never, value: never): void;
}

/**
 * Makes a Vitest `globalSetup`, for a file's default export. It starts the server before the tests, gives them
 * its URL as `inject("serverUrl")`, and stops it after them.
 */
export function serverSetup(options: ServerSetupOptions): (project: Project) => Promise<() => Promise<void>> {
  checkOptions("serverSetup", options, { provide: NAME });
  const { provide: key = "serverUrl", ...serverOptions } = options;
  return async (project) => {
    const { url, stop } = await startServer(serverOptions);
    project.provide(key as never, url as never);
    return stop;
  };
}
