import assert from "node:assert/strict";
import { z } from "zod";
import type { StepMetadata, Workflow, WorkflowDuration, WorkflowMetadata } from "../ports/workflow.js";
import { type Contract, defineContract } from "./contract.js";

/** The complete shape of `getStepMetadata()`. */
export const stepMetadataSchema: z.ZodType<StepMetadata> = z.strictObject({
  stepName: z.string().min(1),
  stepId: z.string().min(1),
  stepStartedAt: z.date(),
  attempt: z.int().min(1),
});

/** The complete shape of `getWorkflowMetadata()`. */
export const workflowMetadataSchema: z.ZodType<WorkflowMetadata> = z.strictObject({
  workflowName: z.string().min(1),
  workflowRunId: z.string().min(1),
  workflowStartedAt: z.date(),
  url: z.url(),
  features: z.strictObject({ encryption: z.boolean() }).optional(),
});

/** Asks the SDK's own test, which is a static method of each of its error classes. */
const isOfClassOf = (example: Error, value: unknown): unknown =>
  (example.constructor as { is?: (value: unknown) => boolean }).is?.(value);

/** Brackets the delay between two readings of the port's own clock, so it needs no tolerance. */
function assertDelay(workflow: Workflow, retryAfter: WorkflowDuration | undefined, ms: number): void {
  const due = (options?: { retryAfter: WorkflowDuration | undefined }): number =>
    workflow.retryableError("busy", options).retryAfter.getTime();
  const [before, made, after] = [due({ retryAfter: 0 }), due({ retryAfter }) - ms, due({ retryAfter: 0 })];
  assert.ok(before <= made && made <= after, `${String(retryAfter)} is not ${ms} ms`);
}

/** What the workflow port does inside a step. On a real runtime, run each case in a `"use step"` function. */
export const workflowContract: Contract<Workflow> = defineContract<Workflow>({
  "step metadata is complete": (workflow) => {
    assert.match(stepMetadataSchema.parse(workflow.getStepMetadata()).stepId, /^step_[\dA-HJKMNP-TV-Z]{26}$/);
  },

  "workflow metadata is complete": (workflow) => {
    const { workflowRunId } = workflowMetadataSchema.parse(workflow.getWorkflowMetadata());
    assert.match(workflowRunId, /^wrun_[\dA-HJKMNP-TV-Z]{26}$/);
  },

  "metadata stays the same while a step runs": async (workflow) => {
    const read = (): unknown => structuredClone([workflow.getStepMetadata(), workflow.getWorkflowMetadata()]);
    const before = read();
    await new Promise((resolve) => setImmediate(resolve));
    assert.deepEqual(read(), before);
  },

  "a fatal error is the SDK's FatalError": (workflow) => {
    const error = workflow.fatalError("no such user");
    assert.ok(error instanceof Error);
    assert.deepEqual(
      { ...error, message: error.message },
      { name: "FatalError", fatal: true, message: "no such user" },
    );
    assert.deepEqual(
      [isOfClassOf(error, error), isOfClassOf(error, workflow.retryableError("busy"))],
      [true, false],
    );
  },

  "a retryable error is the SDK's RetryableError": (workflow) => {
    const error = workflow.retryableError("busy");
    assert.ok(error instanceof Error);
    assert.deepEqual([error.name, error.message], ["RetryableError", "busy"]);
    assert.deepEqual(Object.keys(error).sort(), ["name", "retryAfter"]);
    assert.deepEqual(
      [isOfClassOf(error, error), isOfClassOf(error, workflow.fatalError("no"))],
      [true, false],
    );
  },

  "retryAfter is a second by default": (workflow) => {
    assertDelay(workflow, undefined, 1000);
  },

  "retryAfter takes milliseconds or words, and does not round them": (workflow) => {
    assertDelay(workflow, 1500, 1500);
    assertDelay(workflow, "250", 250);
    assertDelay(workflow, "2.5s", 2500);
    assertDelay(workflow, "3 Hours", 10_800_000);
    assertDelay(workflow, "1y", 31_557_600_000);
  },

  "retryAfter keeps a Date, even a past one": (workflow) => {
    for (const retryAfter of [new Date("2100-01-01"), new Date(0)])
      assert.deepEqual(workflow.retryableError("busy", { retryAfter }).retryAfter, retryAfter);
  },

  "a retryAfter that is not a duration is refused": (workflow) => {
    for (const retryAfter of [-1, Number.NaN, Infinity, "-1s", "soon", null]) {
      const make = (): Error => workflow.retryableError("busy", { retryAfter: retryAfter as never });
      assert.throws(make, { name: "Error", message: /^Invalid (?:duration|date)/ });
    }
  },

  "a sleep that cannot be had rejects, and does not throw": async (workflow) => {
    await assert.rejects(workflow.sleep(-1), {
      message: /^Invalid duration|only be called inside a workflow/,
    });
  },

  "every method works detached": ({ getStepMetadata, getWorkflowMetadata, retryableError, fatalError }) => {
    const made = [getStepMetadata(), getWorkflowMetadata(), retryableError("busy"), fatalError("no")];
    assert.deepEqual(
      made.map((value) => typeof value),
      ["object", "object", "object", "object"],
    );
  },
});
