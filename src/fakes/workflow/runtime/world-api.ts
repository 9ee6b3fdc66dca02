/** The one World that the SDK is given, in the shapes of both majors. Each call goes to the caller's own. */
import { sdk } from "../sdk.js";
import { createQueueHandler } from "./delivery.js";
import { changeAttributes, errors, specVersion } from "./internals.js";
import { pollSoon } from "./timers.js";
import type { QueueOptions } from "./queue.js";
import { type EventRequest, type Fields, page, type Pagination } from "./records.js";
import type { CreateParams } from "./run-log.js";
import { currentWorld, type World } from "./world.js";

interface Query {
  readonly runId: string;
  readonly workflowName?: string;
  readonly status?: string;
  readonly correlationId?: string;
  readonly pagination?: Pagination;
}

type Chunk = string | Uint8Array;

/** A program that has crashed, or whose test is over, gets no answer. */
function method<Args extends unknown[]>(
  effect: (world: World, ...args: Args) => unknown,
): (...args: Args) => Promise<unknown> {
  return async (...args) => {
    const world = currentWorld();
    return world.refusesCaller() ? new Promise(() => {}) : effect(world, ...args);
  };
}

function copyOf(record: object | undefined, what: string): object {
  if (!record) throw new errors.WorkflowWorldError(`${what} not found`, { status: 404 });
  return { ...record };
}

const fits = (wanted: unknown, value: unknown): boolean => wanted === undefined || wanted === value;

const runs = {
  get: method((world, id: string) => ({ ...world.logOf(id).run })),
  waitForTerminalStatus: method(async (world, id: string) => {
    await world.untilEnded(id);
    return { ...world.logOf(id).run };
  }),
  list: method((world, { workflowName, status, pagination }: Partial<Query> = {}) => {
    const all = [...world.logs.values()].map(({ run }) => run);
    return page(
      all.filter((run) => fits(workflowName, run.workflowName) && fits(status, run.status)),
      pagination,
    );
  }),
  experimentalSetAttributes: method((world, id: string, changes: unknown, options?: Fields) => {
    const { run } = world.logOf(id);
    run.attributes = changeAttributes(run.attributes, changes, options?.allowReservedAttributes);
    return { attributes: run.attributes };
  }),
};

const steps = {
  get: method((world, runId: string, id: string) => copyOf(world.logOf(runId).steps.get(id), `Step ${id}`)),
  list: method((world, { runId, pagination }: Query) =>
    page([...world.logOf(runId).steps.values()], pagination),
  ),
};

const events = {
  create: method((world, runId: string, request: EventRequest, params?: CreateParams) =>
    world.createEvent(runId, request, params),
  ),
  get: method((world, runId: string, id: string) =>
    copyOf(
      world.logOf(runId).events.find(({ eventId }) => eventId === id),
      `Event ${id}`,
    ),
  ),
  list: method((world, { runId, pagination }: Query) =>
    page(world.logs.get(runId)?.events ?? [], pagination, "asc"),
  ),
  listByCorrelationId: method((world, { runId, correlationId, pagination }: Query) => {
    const logs = runId === undefined ? [...world.logs.values()] : [world.logOf(runId)];
    const found = logs.flatMap((log) => log.events.filter((event) => event.correlationId === correlationId));
    return page(found, pagination, "asc");
  }),
};

const hooks = {
  get: method((world, id: string) => ({ ...world.hooks.get(id) })),
  getByToken: method((world, token: string) => ({ ...world.hooks.getByToken(token) })),
  list: method((world, { runId, pagination }: Partial<Query> = {}) => {
    const found = world.hooks.all().filter((hook) => fits(runId, hook.runId));
    return page(found, pagination, "asc");
  }),
};

const streams = {
  write: method(async (world, runId: string, name: string, chunk: Chunk) => {
    world.streams.write(await runId, name, chunk);
    pollSoon(world.engine);
  }),
  close: method(async (world, runId: string, name: string) => world.streams.close(await runId, name)),
  get: method((world, _runId: string, name: string, start?: number) => world.streams.read(name, start)),
  list: method((world, runId: string) => world.streams.namesOf(runId)),
  getChunks: method((world, _runId: string, name: string, from?: Pagination) =>
    world.streams.chunks(name, from),
  ),
  getInfo: method((world, _runId: string, name: string) => world.streams.info(name)),
};

const streamsOn4 = {
  writeToStream: (name: string, runId: string, chunk: Chunk) => streams.write(runId, name, chunk),
  closeStream: (name: string, runId: string) => streams.close(runId, name),
  readFromStream: (name: string, start?: number) => streams.get("", name, start),
  listStreamsByRunId: streams.list,
  getStreamChunks: (name: string, runId: string, from?: Pagination) => streams.getChunks(runId, name, from),
  getStreamInfo: (name: string, runId: string) => streams.getInfo(runId, name),
};

export const worldApi = {
  specVersion,
  capabilities: { hookRetention: { active: true }, hookForceClaim: true, dynamicWorkflowCode: false },
  streamFlushIntervalMs: 0,
  runs,
  steps,
  events,
  hooks,
  ...(sdk().major === 4 ? streamsOn4 : { streams }),
  queue: method((world, name: string, payload: Fields, options?: QueueOptions) =>
    world.queue.send(name, payload, options),
  ),
  createQueueHandler,
  createRunId: () => currentWorld().newRunId(),
  getDeploymentId: async () => "dpl_stillport",
};
