import { types } from "node:util";
import type { Engine, Seeded } from "../../engine/index.js";
import { checkFields, type FieldRule, FLAG, RECORD, TEXT, wholeNumberFrom } from "../../options/index.js";
import type { StepMetadata, WorkflowMetadata } from "../../ports/workflow.js";
import { sdk } from "./sdk.js";

const BASE32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const DATE: FieldRule = ["a valid Date", (value) => types.isDate(value) && !Number.isNaN(value.getTime())];
const STEP_FIELDS = { stepName: TEXT, stepId: TEXT, stepStartedAt: DATE, attempt: wholeNumberFrom(1) };
const WORKFLOW_FIELDS = { workflowName: TEXT, workflowRunId: TEXT, workflowStartedAt: DATE, url: TEXT };

/** A ULID: ten characters of time, and sixteen random ones. */
export function ulid(time: number, random: () => number): string {
  const digits = Math.max(0, Math.floor(time)).toString(32).padStart(10, "0");
  const tail = Array.from({ length: 16 }, () => BASE32[Math.floor(random() * 32)]).join("");
  return digits.replace(/./g, (digit) => BASE32[Number.parseInt(digit, 32)]!) + tail;
}

function overridden<T extends object>(metadata: T, overrides: Partial<T>): T {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return structuredClone({ ...metadata, ...Object.fromEntries(given) });
}

/** The metadata of one fake run: complete, and decided by the seed and the virtual clock. */
export class Metadata {
  readonly #engine: Engine;
  readonly #ids: Seeded;
  #workflow: WorkflowMetadata;
  /** For logic that a test calls directly, outside any `workflow.step`. */
  #step: StepMetadata;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#ids = engine.seeded("workflow");
    const start = engine.time.now - engine.time.elapsed;
    this.#workflow = {
      workflowName: "workflow",
      workflowRunId: `wrun_${this.#ulid(start)}`,
      workflowStartedAt: new Date(start),
      url: "http://localhost:3000",
      ...(sdk().major === 5 && { features: { encryption: false } }),
    };
    this.#step = this.newStep("step", start);
  }

  get workflow(): WorkflowMetadata {
    return structuredClone(this.#workflow);
  }

  get step(): StepMetadata {
    return structuredClone(this.#step);
  }

  /** The metadata of a step's first attempt. */
  newStep(stepName: string, start: number = this.#engine.time.now): StepMetadata {
    return { stepName, stepId: `step_${this.#ulid(start)}`, stepStartedAt: new Date(start), attempt: 1 };
  }

  setStep(overrides: Partial<StepMetadata>): void {
    checkFields("The metadata for workflow.setStep", overrides, STEP_FIELDS);
    this.#step = overridden(this.#step, overrides);
  }

  setWorkflow(overrides: Partial<WorkflowMetadata>): void {
    const what = "The metadata for workflow.setWorkflow";
    checkFields(
      what,
      overrides,
      sdk().major === 5 ? { ...WORKFLOW_FIELDS, features: RECORD } : WORKFLOW_FIELDS,
    );
    checkFields(`${what}: "features"`, overrides.features ?? {}, { encryption: FLAG });
    this.#workflow = overridden(this.#workflow, overrides);
  }

  #ulid(time: number): string {
    return ulid(time, () => this.#ids.float());
  }
}
