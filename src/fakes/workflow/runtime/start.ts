import * as api from "workflow/api";
import { sdk } from "../sdk.js";
import type { EventRequest, Fields } from "./records.js";
import { asRuntime } from "./scope.js";
import { worldApi } from "./world-api.js";
import { currentWorld } from "./world.js";

type Start = (workflow: unknown, argsOrOptions?: unknown, options?: Fields) => Promise<api.Run<unknown>>;

/**
 * Version 4 makes a run's id from a counter of the process, and the ids of its steps from that. Explorers need
 * the same ids each time, so `start` is given a World that keeps the run under an id from the test's seed.
 */
const startOn4: Start = async (workflow, argsOrOptions, options) => {
  const args = Array.isArray(argsOrOptions) ? argsOrOptions : [];
  const given = Array.isArray(argsOrOptions) ? options : ((argsOrOptions as Fields | undefined) ?? options);
  if (given?.world) return (api.start as Start)(workflow, args, given);
  const runId = `wrun_${currentWorld().newRunId()}`;
  const create = async (asked: string, request: EventRequest): Promise<object> => {
    await worldApi.events.create(runId, request);
    return { run: { runId: asked } };
  };
  const queue = (name: string, payload: Fields): Promise<unknown> =>
    worldApi.queue(name, { ...payload, runId });
  await (api.start as Start)(workflow, args, { ...given, world: { ...worldApi, events: { create }, queue } });
  return api.getRun(runId);
};

/** The SDK's `start`, as the runtime's own work. */
export const start: Start = (...args) =>
  asRuntime(() => (sdk().major === 4 ? startOn4 : (api.start as Start))(...args));
