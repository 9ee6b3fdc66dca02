export type {
  Call,
  Controls,
  Fault,
  Held,
  Journal,
  Limits,
  Outcome,
  Problem,
  RecordOptions,
} from "../engine/index.js";
export { failsAfter, failsBefore } from "../engine/index.js";
export { createFakePorts, type FakePorts, type FakePortsOptions } from "./ports.js";
export * from "./ai/public.js";
export * from "./clock/public.js";
export * from "./email/public.js";
export * from "./env/public.js";
export * from "./fs/public.js";
export * from "./http/public.js";
export * from "./logger/public.js";
export * from "./random/public.js";
export * from "./subprocess/public.js";
export * from "./workflow/public.js";
