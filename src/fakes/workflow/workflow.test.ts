import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FatalError, RetryableError } from "@workflow/errors";
import { describe } from "vitest";
import { checkContract } from "../../contracts/contract.js";
import { workflowContract } from "../../contracts/workflow.js";
import type { Workflow } from "../../ports/workflow.js";
import { expect, test } from "../../vitest/index.js";
import { createFakePorts } from "../ports.js";
import { retryDelayOf, sleepDelayOf } from "./delays.js";
import { loadSdkFrom } from "./sdk.js";

const START = new Date("2030-01-01T00:00:00Z");
const after = (ms: number) => new Date(START.getTime() + ms);

describe("the contract", () => {
  for (const { name, run } of workflowContract) {
    test(name, ({ workflow }) => run(workflow));
    test(`${name}, in a step`, ({ workflow }) =>
      workflow.step("case", () => run(workflow), { maxRetries: 0 })());
  }

  test("fails a fake with partial metadata and bare errors", async ({ workflow }) => {
    const broken = {
      ...workflow,
      getStepMetadata: () => ({ attempt: 1 }),
      fatalError: (message: string) => Object.assign(new Error(message), { name: "FatalError", fatal: true }),
    } as unknown as Workflow;
    await expect(checkContract(workflowContract, (run) => run(broken))).rejects.toThrow(
      /^2 of 11 contract cases failed:\n- step metadata is complete.*- a fatal error is the SDK's FatalError/s,
    );
  });
});

describe("metadata", () => {
  test("is complete by default, and dated at the start of virtual time", async ({ workflow, clock }) => {
    await clock.advance(5000);
    expect(workflow.getStepMetadata()).toStrictEqual({
      stepName: "step",
      stepId: expect.stringMatching(/^step_01Q3DCBD00\w{16}$/),
      stepStartedAt: START,
      attempt: 1,
    });
    expect(workflow.getWorkflowMetadata()).toStrictEqual({
      workflowName: "workflow",
      workflowRunId: expect.stringMatching(/^wrun_01Q3DCBD00\w{16}$/),
      workflowStartedAt: START,
      url: "http://localhost:3000",
      features: { encryption: false },
    });
  });

  test("has ids that the seed decides", () => {
    const id = (seed: number) => createFakePorts({ seed }).workflow.getWorkflowMetadata().workflowRunId;
    expect(id(1)).toBe(id(1));
    expect(id(2)).not.toBe(id(1));
  });

  test("has well-formed ids before 1970", () => {
    expect(createFakePorts({ now: -5 }).workflow.getStepMetadata().stepId).toMatch(/^step_0{10}\w{16}$/);
  });

  test("takes overrides one after another, and passes over undefined", ({ workflow }) => {
    const step = { stepName: "charge", stepId: "step_1", stepStartedAt: after(1) };
    workflow.setStep(step);
    workflow.setStep({ attempt: 3, stepId: undefined });
    expect(workflow.getStepMetadata()).toStrictEqual({ ...step, attempt: 3 });

    const run = {
      workflowName: "bill",
      workflowRunId: "wrun_1",
      workflowStartedAt: after(2),
      url: "https://a.test",
    };
    workflow.setWorkflow(run);
    workflow.setWorkflow({ features: { encryption: true } });
    expect(workflow.getWorkflowMetadata()).toStrictEqual({ ...run, features: { encryption: true } });
  });

  test("is not changed through what was given or read", ({ workflow }) => {
    const given = after(1);
    workflow.setStep({ stepStartedAt: given });
    workflow.setWorkflow({ workflowStartedAt: given });
    given.setTime(0);
    workflow.getStepMetadata().stepStartedAt.setTime(0);
    workflow.getWorkflowMetadata().workflowStartedAt.setTime(0);
    expect(workflow.getStepMetadata().stepStartedAt).toEqual(after(1));
    expect(workflow.getWorkflowMetadata().workflowStartedAt).toEqual(after(1));
  });

  test("refuses a misspelt field or an impossible value", ({ workflow }) => {
    expect(() => workflow.setStep({ attempts: 2 } as never)).toThrow(
      'The metadata for workflow.setStep cannot have "attempts". Use any of stepName,',
    );
    expect(() => workflow.setStep({ attempt: 0 })).toThrow('"attempt" must be a whole number from 1');
    expect(() => workflow.setWorkflow({ runId: "1" } as never)).toThrow(
      /workflow.setWorkflow cannot have "runId"/,
    );
  });
});

describe("errors", () => {
  const backOff = (workflow: Workflow) =>
    workflow.retryableError("busy", { retryAfter: workflow.getStepMetadata().attempt ** 2 * 1000 });

  test("are the SDK's own classes, at any attempt and with no runtime", ({ workflow }) => {
    workflow.setStep({ attempt: 3 });
    expect(backOff(workflow)).toBeInstanceOf(RetryableError);
    expect(workflow.fatalError("no")).toBeInstanceOf(FatalError);
  });

  test.for([
    [1, 1000],
    [3, 9000],
    [5, 25_000],
  ])("a backoff of the attempt squared, at attempt %i, is exactly %i ms", ([attempt, ms], { workflow }) => {
    workflow.setStep({ attempt });
    expect(retryDelayOf(backOff(workflow))).toBe(ms);
  });

  test.for([
    [undefined, 1000],
    [0, 0],
    [1500.5, 1500.5],
    ["1.005s", 1005],
    [after(7000), 5000],
    [START, -2000],
  ] as const)(
    "retryAfter %s is %d ms on the virtual clock",
    async ([retryAfter, ms], { workflow, clock }) => {
      await clock.advance(2000);
      const error = workflow.retryableError("busy", { retryAfter });
      expect([retryDelayOf(error), error.retryAfter]).toEqual([ms, after(2000 + ms)]);
    },
  );

  test("nothing else has a delay that was asked for", () => {
    expect([new RetryableError("busy"), null, undefined].map(retryDelayOf)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test("a project without the SDK gets a hint of one line", () => {
    expect(() => loadSdkFrom("/no/such/project/index.js")).toThrow(
      expect.objectContaining({
        message: 'The workflow port needs the "workflow" package. Install it: npm install workflow',
        cause: expect.objectContaining({ code: "MODULE_NOT_FOUND" }),
      }),
    );
  });
});

test("an unsupported version of the SDK is named, with the fix", async ({ tempDir }) => {
  const directory = join(tempDir, "node_modules/workflow");
  await mkdir(join(directory, "dist"), { recursive: true });
  await writeFile(join(directory, "package.json"), '{ "version": "6.0.0", "main": "dist/index.js" }');
  await writeFile(join(directory, "dist/index.js"), "");
  expect(() => loadSdkFrom(join(tempDir, "app.js"))).toThrow(
    "Stillport works with workflow 4 and 5, and 6.0.0 is installed. Install one of those: npm install workflow@5",
  );
});

describe("sleep", () => {
  test.for([
    ["30 days", 2_592_000_000],
    [250.9, 250],
    [0, 0],
    [after(90_000), 90_000],
    [after(-5), 0],
  ] as const)("for %s takes %i virtual ms", async ([duration, ms], { workflow, clock, journal }) => {
    await clock.run(() => workflow.sleep(duration));
    expect(clock.monotonic()).toBe(ms);
    expect(journal.on(workflow.sleep).calls.map(sleepDelayOf)).toEqual([ms]);
  });

  test.for(["2030-01-01", "2020-01-01"])(
    "until a date made from the real clock takes as long as was meant, on a clock set to %s",
    async (now) => {
      const { workflow, clock } = createFakePorts({ now });
      // oxlint-disable-next-line no-restricted-properties -- this is the mistake that is being tested
      await clock.run(() => workflow.sleep(new Date(Date.now() + 3_600_000)));
      expect(clock.monotonic()).toBeCloseTo(3_600_000, -4);
    },
  );

  test("may be left open, and is named among the timers", ({ workflow, clock, journal }) => {
    void workflow.sleep("1h");
    expect(clock.pending).toEqual([{ source: "workflow.sleep", ms: 3_600_000, dueIn: 3_600_000 }]);
    expect(journal.takeProblems()).toEqual([]);
  });

  test("refuses what the SDK refuses, in its words", async ({ workflow }) => {
    await expect(workflow.sleep("soon" as never)).rejects.toThrow('Invalid duration: "soon"');
    await expect(workflow.sleep(undefined as never)).rejects.toThrow("Invalid duration parameter");
  });

  test("is on the timeline, where reading metadata is not", async ({ workflow, clock, journal }) => {
    workflow.getStepMetadata();
    workflow.getWorkflowMetadata();
    await clock.run(() => workflow.sleep("1h"));
    workflow.fatalError("no");
    expect(journal.timeline()).toBe('+0ms  workflow.sleep("1h")\n+1h   workflow.fatalError("no")');
  });
});
