export { assertDeterministic, type DeterminismOptions } from "./deterministic.js";
export type { ExplorationResult } from "./exploration.js";
export { ExplorationError } from "./failure.js";
export { assertIdempotent } from "./idempotent.js";
export type { RunFacts, Scenario, ScenarioSteps } from "./scenario.js";
export { exploreSchedules, type ScheduleOptions } from "./schedules.js";
export { type CallFilter, sweepFaults, type SweepOptions } from "./sweep.js";
