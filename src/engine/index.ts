/**
 * The engine: the pipeline that every call goes down, the journal, and virtual time. It knows no port.
 * This file is its only door. Each folder imports only from those above it here.
 */

// values: snapshots, comparison and seeded values
export { CWD, METHOD, PORT } from "./values/brand.js";
export { withGetter } from "./values/getter.js";
export { privateFieldsOf } from "./values/inspector.js";
export * from "./values/match.js";
export * from "./values/objects.js";
export { Seeded } from "./values/seeded.js";
export * from "./values/shapes.js";
export { History, snapshot, valueOf } from "./values/snapshot.js";

// text: the printer and the redactor
export { callSite, captureStack, framesOf, showCaller } from "./text/call-site.js";
export { likenessTo } from "./text/likeness.js";
export * from "./text/print.js";
export { maskError } from "./text/mask-error.js";
export { MASK, Redactor } from "./text/redactor.js";
export { isSecret, isSecretName, nameBefore, nameOfField, secretInWord } from "./text/secret-names.js";
export { count, duration } from "./text/words.js";

// time: virtual time, and the real things that it waits for
export { waitForRealWork } from "./time/children.js";
export { housekeeping, queueImmediates, startRealTimer } from "./time/own-timers.js";
export type { Timer } from "./time/timer-queue.js";
export { StalledError, type VirtualTime } from "./time/virtual-time.js";

// pipeline: calls, gates, scripts and routes
export { unlessAborted } from "./pipeline/abort.js";
export type { Call, Entry, Outcome } from "./pipeline/call.js";
export { Engine, type EngineHooks } from "./pipeline/engine.js";
export { failsAfter, failsBefore } from "./pipeline/faults.js";
export type { Limits } from "./pipeline/limits.js";
export { type Effect, Method, StoppedError, type Timing } from "./pipeline/method.js";
export { showTimer } from "./pipeline/pending.js";
export {
  type Fault,
  type Gate,
  methodOf,
  Port,
  portOf,
  type PortTraits,
  type Proceed,
} from "./pipeline/port.js";
export { describeProblems, Problem, type ProblemKind } from "./pipeline/problems.js";
export { MOCK_PROTOCOL, recordedFunction } from "./pipeline/recorded-function.js";
export { type Route, type RouteRule, RouteTable } from "./pipeline/route-table.js";
export { isThisMachine, sendInMemory } from "./pipeline/seal-rules.js";
export type { Script } from "./pipeline/script.js";
export { showCall } from "./pipeline/show-call.js";
export { delayGate, type Held } from "./pipeline/waits.js";

// journal: recording, stubs, controls and the timeline
export type { CallOf, Controls, Times } from "./journal/controls.js";
export { targetOf } from "./journal/forwarding.js";
export type { Given } from "./journal/given.js";
export {
  createJournal,
  createPort,
  engineOf,
  type Journal,
  type RecordOptions,
  type StubOptions,
} from "./journal/journal.js";
export { describeState, learnFromCalls, timeline } from "./journal/timeline.js";
