import { match } from "ts-pattern";

/** One call of the act. Calls are counted as they start, so the name holds however they later interleave. */
export interface Target {
  /** Such as `http.fetch`. */
  readonly label: string;
  /** Which call to that method, from 1. */
  readonly nth: number;
  /** The call gives a promise, which not every method shows before it has run. */
  readonly isAsync: boolean;
}

/** Milliseconds that pass before a call's effect, and between that and its answer. */
export interface Delay {
  readonly kind: "latency";
  readonly before: number;
  readonly after: number;
}

/** The call waits up to `wait` ms for another that is to overlap, and starts `lag` microtasks or turns after they meet. */
export interface Overlap {
  readonly kind: "overlap";
  readonly wait: number;
  readonly lag: number;
  readonly unit: "ticks" | "turns";
}

export type Action =
  | { readonly kind: "fault"; readonly name: string }
  | { readonly kind: "crash"; readonly name: "crash-before" | "crash-after" }
  | Delay
  | Overlap;

/** Something done to one call. */
export type Step = Target & Action;

/** Gives the step for a call, if it has one. Asked once for each call, in the order of starting. */
export type Plan = (label: string, nth: number) => Step | undefined;

/** The replay of a run in which nothing was done to any call. */
const CLEAN = "clean";

export const CLEAN_PLAN: Plan = () => undefined;

export function planOf(steps: readonly Step[]): Plan {
  const byLabel = new Map<string, Step[]>();
  for (const step of steps) {
    const ofLabel = byLabel.get(step.label) ?? [];
    ofLabel[step.nth] = step;
    byLabel.set(step.label, ofLabel);
  }
  return (label, nth) => byLabel.get(label)?.[nth];
}

/** Answers an async call a moment late, so that all which does not wait for it goes first. */
export function answeredLate({ label, nth }: Target): Step {
  return { label, nth, isAsync: true, kind: "latency", before: 0, after: 1 };
}

/** Such as `http.fetch#2:dropped`. A synchronous call has `@` for `#`. */
export function printStep(step: Step): string {
  const action = match(step)
    .with({ kind: "latency" }, ({ before, after }) => `${before}ms+${after}ms`)
    .with({ kind: "overlap" }, ({ wait, lag, unit }) => `${wait}ms+${lag}${unit}`)
    .with({ kind: "fault" }, { kind: "crash" }, ({ name }) => encodeURIComponent(name))
    .exhaustive();
  return `${encodeURIComponent(step.label)}${step.isAsync ? "#" : "@"}${step.nth}:${action}`;
}

/** The value of the `replay` option that repeats these steps. It needs no other run to be understood. */
export function printReplay(steps: readonly Step[]): string {
  return steps.map(printStep).join(" ") || CLEAN;
}

function parseAction(text: string): Action {
  const [, first, second, unit] = /^(\d+(?:\.\d+)?)ms\+(\d+(?:\.\d+)?)(ms|ticks|turns)$/.exec(text) ?? [];
  if (unit === "ms") return { kind: "latency", before: Number(first), after: Number(second) };
  if (unit === "ticks" || unit === "turns")
    return { kind: "overlap", wait: Number(first), lag: Number(second), unit };
  if (text === "crash-before" || text === "crash-after") return { kind: "crash", name: text };
  return { kind: "fault", name: decodeURIComponent(text) };
}

export function parseReplay(replay: string): Step[] {
  if (replay === CLEAN) return [];
  return replay.split(" ").map((word) => {
    const [, label, mark, nth, action] = /^([^#@]+)([#@])([1-9]\d{0,8}):(.+)$/.exec(word) ?? [];
    if (!label || !action || /%(?![\dA-F]{2})/.test(word)) {
      throw new TypeError(
        `${JSON.stringify(replay)} is not a replay. Paste the whole value that a failure printed, such as "http.fetch#1:dropped".`,
      );
    }
    return {
      label: decodeURIComponent(label),
      nth: Number(nth),
      isAsync: mark === "#",
      ...parseAction(action),
    };
  });
}
