/** A World is the SDK's name for where runs, queues and streams are kept. Each set of fakes has its own. */
import { duration, type Engine, type Seeded } from "../../../engine/index.js";
import { currentScope, runningHosts } from "../../../scope/index.js";
import { ulid } from "../metadata.js";
import { openHooksOf } from "../open-hooks.js";
import { Hooks } from "./hooks.js";
import { errors } from "./internals.js";
import { Queue } from "./queue.js";
import { type EventRequest, type Fields, hasEnded, nameIn } from "./records.js";
import { type CreateParams, RunLog } from "./run-log.js";
import { currentEngine } from "./scope.js";
import { journalSleep } from "./sleeps.js";
import { Streams } from "./streams.js";

export class World {
  readonly engine: Engine;
  readonly logs = new Map<string, RunLog>();
  readonly streams = new Streams();
  readonly hooks: Hooks;
  readonly queue: Queue;
  readonly #ids: Seeded;
  readonly #isOfTest: boolean;

  constructor(engine: Engine) {
    this.engine = engine;
    this.#isOfTest = runningHosts().has(engine);
    let scope = currentScope();
    while (scope && !scope.test) scope = scope.parent;
    // Ids are the same each time a test runs, and no two tests share one. On real things, no two runs do.
    this.#ids = engine.seeded(`workflow ${scope?.isReal ? Math.random() : scope?.test?.id}`);
    this.hooks = new Hooks(openHooksOf(engine));
    this.queue = new Queue(engine);
    engine.addWaits(() => [...this.streams.describe(), ...this.#describeRuns()]);
  }

  /** Whether the caller has crashed, or its test is over. Runs stop there, and do not go on behind later tests. */
  refusesCaller(): boolean {
    return this.engine.refusesCaller() || (this.#isOfTest && !runningHosts().has(this.engine));
  }

  newRunId(): string {
    return ulid(Date.now(), () => this.#ids.float());
  }

  logOf(runId: string): RunLog {
    const log = this.logs.get(runId);
    if (!log) throw new errors.WorkflowRunNotFoundError(runId);
    return log;
  }

  createEvent(runId: string, request: EventRequest, params: CreateParams = {}): Fields {
    // The runtime writes a run and queues it at once, so either may bring its input first.
    const isFirst = request.eventType === "run_created" || request.eventData?.deploymentId !== undefined;
    if (isFirst && !this.logs.has(runId)) {
      const log = new RunLog(runId, request, this);
      this.logs.set(runId, log);
      if (request.eventType === "run_created") return { event: log.events[0], run: { ...log.run } };
    }
    if (request.eventType === "run_created")
      throw new errors.EntityConflictError(`Workflow run "${runId}" already exists`);
    return this.logOf(runId).create(request, params);
  }

  onSleep(until: Date): () => void {
    return journalSleep(this.engine, until);
  }

  onEnd(runId: string): void {
    this.queue.dropWaiting(runId);
  }

  /** Resolves when a run has ended. After a crash, waiting for a run is what brings the queue back. */
  untilEnded(runId: string): Promise<void> | undefined {
    this.queue.recover(runId);
    return this.logs.get(runId)?.ended;
  }

  #describeRuns(): string[] {
    return [...this.logs.values()]
      .filter(({ run }) => !hasEnded(run))
      .map(({ run, steps, sleeps }) => {
        const open = [
          ...[...steps.values()]
            .filter((step) => !hasEnded(step))
            .map(({ stepName }) => `, in step ${nameIn(stepName as string)}`),
          ...[...sleeps.values()].map(
            ({ until }) => `, asleep for ${duration(Math.max(0, +until - Date.now()))} more`,
          ),
        ];
        return `a run of ${nameIn(run.workflowName)}${open.slice(0, 3).join("")}`;
      });
  }
}

const worlds = new WeakMap<Engine, World>();

/** The World of the test that is calling. */
export function currentWorld(): World {
  const engine = currentEngine();
  if (!engine)
    throw new Error(
      'With stillport({ workflows: true }), each test has its own workflow runs, and this call is outside any. Make it in a test from "stillport/vitest", or under clock.run.',
    );
  return worlds.get(engine) ?? worlds.set(engine, new World(engine)).get(engine)!;
}
