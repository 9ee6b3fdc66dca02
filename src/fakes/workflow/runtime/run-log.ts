import { sdk } from "../sdk.js";
import type { Hooks } from "./hooks.js";
import { changeAttributes, errors, specVersion } from "./internals.js";
import {
  type Event,
  type EventRequest,
  type Fields,
  hasEnded,
  type HookRecord,
  page,
  type RunRecord,
  type StepRecord,
} from "./records.js";

const { EntityConflictError, RunExpiredError, TooEarlyError, WorkflowWorldError } = errors;

/** What the runtime may ask to be told along with a new event. */
export interface CreateParams {
  readonly sinceCursor?: string;
  /** How many events the writer has seen. */
  readonly eventCount?: number;
  readonly skipPreload?: boolean;
}

/** What a run needs of the World around it. */
export interface Surroundings {
  readonly hooks: Hooks;
  logOf(runId: string): RunLog;
  /** Hears that a sleep has begun. What it gives is called when the sleep is over. */
  onSleep(until: Date): () => void;
  onEnd(runId: string): void;
}

/** Version 5 keeps an error as the runtime serialized it. Version 4 keeps its words. */
function storedError({ error, stack, errorCode }: Fields): unknown {
  if (sdk().major === 5) return error;
  const given = typeof error === "string" ? { message: error, stack } : (error as Fields);
  return { message: given.message, stack: given.stack, code: errorCode };
}

/** One run: its events, and the state that they add up to. It refuses what the SDK's local World refuses. */
export class RunLog {
  readonly run: RunRecord;
  readonly events: Event[] = [];
  readonly steps = new Map<string, StepRecord>();
  /** The sleeps that are open. */
  readonly sleeps = new Map<string, { readonly until: Date; wake(): void }>();
  /** Resolves when the run ends. */
  readonly ended: Promise<void>;
  readonly #hooks: HookRecord[] = [];
  /** The type and subject of each event that may happen only once. */
  readonly #happened = new Set<string>();
  readonly #world: Surroundings;
  #markEnded!: () => void;

  constructor(runId: string, request: EventRequest, world: Surroundings) {
    const { attributes = {}, ...data } = request.eventData!;
    const now = new Date();
    this.run = {
      ...(data as { workflowName: string }),
      runId,
      status: "pending",
      specVersion: request.specVersion ?? specVersion,
      attributes: attributes as object,
      createdAt: now,
      updatedAt: now,
    };
    this.#world = world;
    this.ended = new Promise((resolve) => (this.#markEnded = resolve));
    this.#append({ ...request, eventType: "run_created" });
  }

  /** Applies an event, and gives what the runtime expects to hear of it. */
  create(request: EventRequest, { sinceCursor, eventCount, skipPreload }: CreateParams): Fields {
    const before = this.events.length;
    const result = this.#apply(request);
    const cursor = request.eventType === "run_started" && !skipPreload ? "0" : undefined;
    if ((sinceCursor ?? cursor) !== undefined) {
      const { data, ...rest } = page(this.events, { cursor: sinceCursor ?? cursor }, "asc");
      return { ...result, events: data, ...rest };
    }
    // A writer is told of the events that came between those it had seen and its own.
    const skipped = eventCount && this.events.length > before ? this.events.slice(eventCount, -1) : [];
    return skipped.length > 0 ? { ...result, events: skipped, cursor: null, hasMore: false } : result;
  }

  #apply(request: EventRequest): Fields {
    const { eventType, correlationId: id = "", eventData: data = {} } = request;
    switch (eventType) {
      case "run_started":
        return this.#start(request);
      case "run_completed":
        return this.#end(request, { status: "completed", output: data.output });
      case "run_failed":
        return this.#end(request, { status: "failed", error: storedError(data), errorCode: data.errorCode });
      case "run_cancelled":
        if (this.run.status === "cancelled") return this.#changeRun(request, {});
        return this.#end(request, { status: "cancelled" });
      case "attr_set": {
        const attributes = changeAttributes(this.run.attributes, data.changes, data.allowReservedAttributes);
        if (id && (data.writer as Fields).type === "workflow") this.#once(request);
        else this.#refuseIfEnded();
        return this.#changeRun(request, { attributes });
      }
      case "step_created":
        return this.#createStep(request);
      case "step_started":
        return this.#startStep(request);
      case "step_completed":
        return this.#changeStep(request, {
          status: "completed",
          output: data.result,
          completedAt: new Date(),
        });
      case "step_failed":
        return this.#changeStep(request, {
          status: "failed",
          error: storedError(data),
          completedAt: new Date(),
        });
      case "step_retrying": {
        const retryAfter = data.retryAfter as Date | undefined;
        return this.#changeStep(request, { status: "pending", error: storedError(data), retryAfter });
      }
      case "hook_created":
        return this.#createHook(request);
      case "hook_received":
        this.#world.hooks.get(id);
        if (hasEnded(this.run)) throw this.#expired();
        return { event: this.#append(request) };
      case "hook_disposed":
        this.#world.hooks.remove(this.#world.hooks.get(id));
        return { event: this.#append(request) };
      case "wait_created": {
        this.#once(request);
        const until = data.resumeAt as Date;
        this.sleeps.set(id, { until, wake: this.#world.onSleep(until) });
        return { event: this.#append(request) };
      }
      case "wait_completed":
        this.sleeps.get(id)?.wake();
        if (!this.sleeps.delete(id)) throw new EntityConflictError(`Wait "${id}" already completed`);
        return { event: this.#append(request) };
      default:
        throw new WorkflowWorldError(`Stillport's World does not know the event ${eventType}.`);
    }
  }

  /** An event's id is its place in the log. It is frozen so that it can be shared: each step of a fan-out reads the whole log. */
  #append(request: EventRequest): Event {
    const eventId = `evnt_${String(this.events.length + 1).padStart(26, "0")}`;
    const event = { specVersion, ...request, runId: this.run.runId, eventId, createdAt: new Date() };
    this.events.push(Object.freeze(event));
    return event;
  }

  #expired(): Error {
    const { runId, status } = this.run;
    return new RunExpiredError(`Workflow run "${runId}" is already in terminal state "${status}"`);
  }

  #refuseIfEnded(): void {
    if (hasEnded(this.run))
      throw new EntityConflictError(`Cannot transition run from terminal state "${this.run.status}"`);
  }

  #once({ eventType, correlationId }: EventRequest): void {
    this.#refuseIfEnded();
    const key = `${eventType} ${correlationId}`;
    if (this.#happened.has(key)) throw new EntityConflictError(`The event ${key} already exists`);
    this.#happened.add(key);
  }

  #changeRun(request: EventRequest, changes: Partial<RunRecord>): Fields {
    Object.assign(this.run, changes, { updatedAt: new Date() });
    return { event: this.#append(request), run: { ...this.run } };
  }

  #start({ eventData: _input, ...request }: EventRequest): Fields {
    if (hasEnded(this.run)) throw this.#expired();
    if (this.run.status === "running") return { run: { ...this.run } };
    return this.#changeRun(request, { status: "running", startedAt: new Date() });
  }

  #end(request: EventRequest, changes: Partial<RunRecord>): Fields {
    this.#refuseIfEnded();
    this.sleeps.clear();
    for (const hook of this.#hooks) this.#world.hooks.end(hook);
    this.#world.onEnd(this.run.runId);
    this.#markEnded();
    return this.#changeRun(request, { ...changes, completedAt: new Date() });
  }

  #createStep(request: EventRequest): Fields {
    this.#once(request);
    const { stepName, input } = request.eventData!;
    const { runId } = this.run;
    const stepId = request.correlationId!;
    const createdAt = new Date();
    this.steps.set(stepId, { runId, stepId, stepName, input, status: "pending", attempt: 0, createdAt });
    return this.#changeStep(request, { specVersion });
  }

  #startStep(request: EventRequest): Fields {
    const { input, ...eventData } = request.eventData ?? {};
    // On 5, a start that brings the step's input also creates the step.
    if (input !== undefined)
      this.#createStep({
        ...request,
        eventType: "step_created",
        eventData: { stepName: eventData.stepName, input },
      });
    const step = this.#openStep(request);
    if (hasEnded(this.run)) throw this.#expired();
    const early = Number(step.retryAfter) - Date.now();
    if (early > 0)
      throw new TooEarlyError("The step is not due yet", { retryAfter: Math.ceil(early / 1000) });
    const startedAt = step.startedAt ?? new Date();
    const changes = {
      status: "running",
      startedAt,
      attempt: step.attempt + 1,
      retryAfter: undefined,
    } as const;
    const result = this.#changeStep({ ...request, eventData }, changes);
    return input === undefined ? result : { ...result, stepCreated: true };
  }

  #openStep({ correlationId }: EventRequest): StepRecord {
    const step = this.steps.get(correlationId!);
    if (!step) throw new WorkflowWorldError(`Step "${correlationId}" not found`);
    if (hasEnded(step))
      throw new EntityConflictError(`Cannot modify step in terminal state "${step.status}"`);
    return step;
  }

  #changeStep(request: EventRequest, changes: Partial<StepRecord>): Fields {
    const step = Object.assign(this.#openStep(request), changes, { updatedAt: new Date() });
    return { event: this.#append(request), step: { ...step } };
  }

  #createHook(request: EventRequest): Fields {
    this.#once(request);
    const { force, ...data } = request.eventData as HookRecord;
    const { token } = data;
    const mine = { runId: this.run.runId, hookId: request.correlationId! };
    const owner = this.#world.hooks.ownerOf(token);
    if (owner && !force) {
      const eventData = { token, conflictingRunId: owner.runId };
      return { event: this.#append({ ...request, eventType: "hook_conflict", eventData }) };
    }
    const claimedFrom = owner && this.#world.logOf(owner.runId).#giveUp(owner, mine);
    const place = { ownerId: "local-owner", projectId: "local-project", environment: "local" };
    const kind = { isWebhook: data.isWebhook ?? false, isSystem: data.isSystem ?? false };
    const hook = { ...data, ...mine, ...place, ...kind, claimedFrom, specVersion, createdAt: new Date() };
    this.#hooks.push(hook);
    this.#world.hooks.add(hook);
    const eventData = { ...request.eventData, ...(claimedFrom && { forceClaimedFrom: claimedFrom }) };
    return { event: this.#append({ ...request, eventData }), hook: { ...hook } };
  }

  /** Loses a hook to a run that took its token by force, and gives what that run needs to wake this one. */
  #giveUp(hook: HookRecord, forceClaimedBy: object): object {
    const { runId, hookId, token } = hook;
    this.#world.hooks.remove(hook);
    if (hasEnded(this.run)) return { runId, hookId };
    this.#append({ eventType: "hook_disposed", correlationId: hookId, eventData: { token, forceClaimedBy } });
    const { workflowName, deploymentId, specVersion: runSpecVersion } = this.run;
    return { runId, hookId, workflowName, deploymentId, runSpecVersion };
  }
}
