import type { Run, WorkflowReadableStream } from "workflow/api";
import { stepProblemsOf } from "../step-problems.js";
import { asRuntime, usersScope } from "./scope.js";
import { currentWorld } from "./world.js";

const adapted = new WeakSet<object>();

/** The SDK opens a run's stream at its first read, so each read is made as the runtime. */
function readAsRuntime<Chunk>(stream: WorkflowReadableStream<Chunk>): WorkflowReadableStream<Chunk> {
  const scope = usersScope();
  const problems = stepProblemsOf(currentWorld().engine);
  const reader = stream.getReader();
  const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
    const { done, value } = await problems.unlessFailed(asRuntime(() => reader.read(), scope));
    if (done) controller.close();
    else controller.enqueue(value);
  };
  const copy = new ReadableStream({ pull, cancel: (reason) => reader.cancel(reason) }, { highWaterMark: 0 });
  return Object.assign(copy, { getTailIndex: stream.getTailIndex });
}

/** Makes `returnValue` wait for the end of a run where it would poll, and a run's streams the runtime's own work. */
export function adaptRun({ prototype }: typeof Run): void {
  if (adapted.has(prototype)) return;
  adapted.add(prototype);
  const { get: returnValue } = Object.getOwnPropertyDescriptor(prototype, "returnValue")!;
  Object.defineProperty(prototype, "returnValue", {
    async get(this: Run<unknown>): Promise<unknown> {
      await currentWorld().untilEnded(this.runId);
      return asRuntime(() => returnValue!.call(this));
    },
  });
  const { getReadable, getWritable } = prototype;
  prototype.getReadable = function <Chunk>(options?: object) {
    return readAsRuntime(asRuntime(() => (getReadable<Chunk>).call(this, options)));
  };
  if (!("getWritable" in (prototype as object))) return;
  prototype.getWritable = function (options) {
    return asRuntime(() => getWritable.call(this, options));
  };
}
