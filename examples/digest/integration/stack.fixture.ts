import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireLocalDatabase, startServer } from "stillport/harness";
import { test as base, expect } from "vitest";
import { type StandIns, startStandIns } from "../stand-ins/servers.js";
import { connectPostgres } from "../wiring.js";

const TOKEN = randomUUID();
const AUTHORISED = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
const NITRO = fileURLToPath(new URL("dist/cli/index.mjs", import.meta.resolve("nitro/package.json")));

const databaseUrl = (): string => requireLocalDatabase(process.env.TEST_DATABASE_URL);

/** An event that no earlier test has used, so that nothing in the database need be deleted. */
export const freshEvent = (kind: string): string => `${kind}-${randomUUID()}`;

interface App {
  readonly url: string;
  post(body: object): Promise<Response>;
  /** Starts a run over HTTP, and gives what the server says of it once it has ended. */
  run(eventId: string): Promise<unknown>;
}

function appAt(url: string): App {
  const post: App["post"] = (body) =>
    fetch(`${url}/runs`, { method: "POST", headers: AUTHORISED, body: JSON.stringify(body) });
  return {
    url,
    post,
    async run(eventId) {
      const started = await post({ eventId });
      expect(started.status).toBe(202);
      const { runId } = (await started.json()) as { runId: string };
      const read = async (): Promise<unknown> =>
        (await fetch(`${url}/runs/${runId}`, { headers: AUTHORISED })).json();
      await expect
        .poll(read, { timeout: 100_000, interval: 200 })
        .toMatchObject({ status: expect.stringMatching(/^(completed|failed)$/) });
      return read();
    },
  };
}

interface Stack {
  db: ReturnType<typeof connectPostgres>;
  directory: string;
  standIns: StandIns;
  app: App;
}

/** Each of these starts when a test first asks for it, and stops at the end of the file. */
export const test = base.extend<Stack>({
  db: [
    async ({}, use) => {
      const db = connectPostgres(databaseUrl());
      await use(db);
      await db.$client.end();
    },
    { scope: "file" },
  ],
  directory: [
    async ({}, use) => {
      const directory = await mkdtemp(join(tmpdir(), "digest-"));
      await use(directory);
      await rm(directory, { recursive: true });
    },
    { scope: "file" },
  ],
  standIns: [
    async ({}, use) => {
      const standIns = await startStandIns();
      await use(standIns);
      await standIns.close();
    },
    { scope: "file" },
  ],
  app: [
    async ({ directory, standIns }, use) => {
      const server = await startServer({
        command: process.execPath,
        args: ({ port }) => [NITRO, "dev", "--host", "localhost", "--port", String(port)],
        cwd: fileURLToPath(new URL("..", import.meta.url)),
        env: ({ url }) => ({
          ...standIns.variables,
          DIGEST_API_TOKEN: TOKEN,
          DIGEST_DATABASE_URL: databaseUrl(),
          DIGEST_MODEL_API_KEY: "",
          DIGEST_REPORT_DIRECTORY: directory,
          WORKFLOW_TARGET_WORLD: "local",
          WORKFLOW_LOCAL_BASE_URL: url,
          WORKFLOW_LOCAL_DATA_DIR: join(directory, "workflow-data"),
        }),
        // By GET: Nitro prints a stack trace for each POST that is given up while it builds.
        ready: { path: "/.well-known/workflow/v1/flow?__health", predicate: ({ ok }) => ok },
        timeoutMs: 150_000,
      });
      await use(appAt(server.url));
      await server.stop();
    },
    { scope: "file" },
  ],
});
