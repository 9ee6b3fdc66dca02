import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { format } from "node:util";
import { PGlite } from "@electric-sql/pglite";
import { migrate as migratePostgres } from "drizzle-orm/node-postgres/migrator";
import { drizzle } from "drizzle-orm/pglite";
import { migrate as migratePglite } from "drizzle-orm/pglite/migrator";
import type { Logger } from "stillport";
import { createNodePorts } from "stillport/adapters";
import { withPorts } from "stillport/context";
import { z } from "zod";
import { EVENT_ID } from "../app/digest.js";
import type { RunResult } from "../app/workflow.js";
import { runDigest } from "../app/world.fixture.js";
import { servicesSchema } from "../config.js";
import { startStandIns } from "../stand-ins/servers.js";
import { migrations } from "../store/migrations.js";
import type { Database } from "../store/store.drizzle.js";
import { adaptersFor, connectPostgres } from "../wiring.js";
import { say } from "./print.js";

const node = createNodePorts();
const { env, fs } = node;

const demoSchema = servicesSchema.extend({
  DIGEST_DATABASE_URL: z.string().min(1).optional(),
  DIGEST_DEMO_EVENT: z.string().regex(EVENT_ID).default("comet"),
  DIGEST_DEMO_TO: z.email().default("ada@example.com"),
});

const log = (...args: unknown[]): void => say(`log    ${format(...args)}`, 2);
const logger: Logger = { debug: log, info: log, warn: log, error: log };

const isSet = (variable: string): boolean => Boolean(env.get(variable));

type Defer = (cleanUp: () => Promise<void>) => void;

async function openDatabase(url: string | undefined, defer: Defer): Promise<Database> {
  if (url) {
    const db = connectPostgres(url);
    defer(() => db.$client.end());
    await migratePostgres(db, migrations);
    return db;
  }
  const db = drizzle(new PGlite());
  defer(() => db.$client.close());
  await migratePglite(db, migrations);
  return db;
}

/** A stand-in's work must not be recorded as the real thing, nor a made-up address be mailed. */
function refuseMixtures(): void {
  const needs = (given: string[], needed: string[]): void => {
    if (given.every(isSet) && !needed.every(isSet)) {
      throw new Error(`With ${given.join(" and ")}, also set ${needed.join(" and ")}.`);
    }
  };
  needs(["DIGEST_DATABASE_URL", "DIGEST_DEMO_EVENT"], ["DIGEST_MODEL_URL", "DIGEST_SMTP_URL"]);
  needs(["DIGEST_SMTP_URL"], ["DIGEST_FROM", "DIGEST_DEMO_TO"]);
}

function introduce(): void {
  const services = [
    ["Database", "DIGEST_DATABASE_URL", "PGlite: real Postgres, in this process"],
    ["News", "DIGEST_NEWS_URL", "an HTTP server on loopback, with made-up articles"],
    [
      "Model",
      "DIGEST_MODEL_URL",
      "A STAND-IN, not a model: an OpenAI-compatible endpoint that copies first sentences",
    ],
    ["Mail", "DIGEST_SMTP_URL", "an SMTP server on loopback, which passes nothing on"],
    ["Reports", "DIGEST_REPORT_DIRECTORY", "a temporary directory"],
  ] as const;
  for (const [name, variable, local] of services)
    say(name.padEnd(10) + (isSet(variable) ? `yours, from ${variable}` : local));
  say("Steps     the Workflow runtime, with its runs in memory and its waits in real time");
  say("\nEnvironment variables point the same wiring at real services: see examples/README.md.");
}

function tell(result: RunResult): void {
  const fates = result.status === "ready" ? Object.entries(result.mail) : [];
  say(
    `done   ${result.status}; mail: ${fates.map(([fate, count]) => `${count} ${fate}`).join(", ") || "none"}`,
    2,
  );
}

async function runTwice(defer: Defer): Promise<void> {
  const standIns = await startStandIns((line) =>
    say(
      line.replace(/^\w+ /, (name) => name.padEnd(7)),
      2,
    ),
  );
  defer(standIns.close);
  const directory = await fs.mkdtemp(join(tmpdir(), "digest-"));
  defer(() => fs.rm(directory, { recursive: true }));

  const defaults = { ...standIns.variables, DIGEST_REPORT_DIRECTORY: directory };
  // oxlint-disable-next-line stillport/no-ambient-access -- the steps read the real environment
  Object.assign(process.env, { ...defaults, ...process.env });
  const config = env.parse(demoSchema);
  const ports = {
    ...node,
    ...adaptersFor(config, await openDatabase(config.DIGEST_DATABASE_URL, defer)),
    logger,
  };
  const eventId = config.DIGEST_DEMO_EVENT;
  const run = (): Promise<RunResult> => withPorts(ports, () => runDigest(eventId));
  await ports.store.subscribe(eventId, config.DIGEST_DEMO_TO);

  say(`\nThe first run, on the event "${eventId}":`);
  const first = await run();
  tell(first);
  assert.equal(first.status, "ready", "No article could be read");
  assert.deepEqual(
    Object.keys(first.mail).filter((fate) => !fate.endsWith("sent")),
    [],
    "A mail did not go",
  );
  say("\nThe report that it saved and mailed:\n");
  say((await fs.readFile(first.report, "utf8")).trimEnd().replaceAll(/^/gm, "│ ").replaceAll(/ $/gm, ""), 2);

  say("\nThe second run:");
  const [stored, requests] = [await ports.store.find(eventId), standIns.traffic.length];
  const second = await run();
  tell(second);
  assert.deepEqual(await ports.store.find(eventId), stored);
  assert.deepEqual(second.status === "ready" && Object.keys(second.mail), ["already-sent"]);
  assert.equal(standIns.traffic.length, requests);
  say("\n✓ The same rows, and no second mail.");
}

/** Runs the digest twice on the production adapters, and cleans up. */
export async function inProduction(): Promise<void> {
  refuseMixtures();
  introduce();
  const cleanUps: (() => Promise<void>)[] = [];
  try {
    await runTwice((cleanUp) => cleanUps.push(cleanUp));
  } finally {
    await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  }
}
