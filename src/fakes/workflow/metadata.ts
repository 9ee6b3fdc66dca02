import type { ZodType } from "zod";
import type { Engine, Seeded } from "../../engine/index.js";
import type { StepMetadata, WorkflowMetadata } from "../../ports/workflow.js";
import { loadZod } from "../load.js";

const BASE32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** Checks what a control was given, and leaves out the fields that are undefined. */
export function checked<T extends object>(control: string, schema: ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (error)
    throw new TypeError(`workflow.${control} was given bad options:\n${loadZod().prettifyError(error)}`);
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined)) as T;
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
      features: { encryption: false },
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
    const z = loadZod();
    const schema = z.strictObject({
      stepName: z.string(),
      stepId: z.string(),
      stepStartedAt: z.date(),
      attempt: z.int().min(1),
    });
    this.#step = structuredClone({ ...this.#step, ...checked("setStep", schema.partial(), overrides) });
  }

  setWorkflow(overrides: Partial<WorkflowMetadata>): void {
    const z = loadZod();
    const schema = z.strictObject({
      workflowName: z.string(),
      workflowRunId: z.string(),
      workflowStartedAt: z.date(),
      url: z.string(),
      features: z.strictObject({ encryption: z.boolean() }),
    });
    const given = checked("setWorkflow", schema.partial(), overrides);
    this.#workflow = structuredClone({ ...this.#workflow, ...given });
  }

  /** A ULID: ten characters of time, and sixteen random ones. */
  #ulid(time: number): string {
    const digits = Math.max(0, Math.floor(time)).toString(32).padStart(10, "0");
    return digits.replace(/./g, (digit) => BASE32[Number.parseInt(digit, 32)]!) + this.#ids.text(16, BASE32);
  }
}
