import { onTestFinished } from "vitest";
import type { Scope } from "../../scope/index.js";
import { RealTimer } from "./async-resources.js";
import { nextInOrder } from "./origin.js";

/** Starts a real timer that no test waits for, and gives the function that clears it. */
export function openRealTimer(): () => void {
  // oxlint-disable-next-line stillport/no-real-sleep -- it is cleared, and never fires
  const timer = setTimeout(() => {}, 60_000);
  return () => clearTimeout(timer);
}

/** The fields of Node's own timer that the engine reads. */
export interface TimerFields {
  readonly startedAt?: number;
  readonly isInterval?: boolean;
  readonly hasRef?: boolean;
  readonly isOver?: boolean;
  readonly callback?: object;
  /** The file that made it. */
  readonly file?: string;
  readonly scope?: Scope;
}

/** A real timer as the engine sees it, with nothing behind it that could fire. */
export function describedTimer(ms: number, fields: TimerFields = {}): RealTimer {
  const { startedAt = 0, isInterval, hasRef = true, isOver, callback = () => {}, file, scope } = fields;
  const timer = new RealTimer(
    { scope, order: nextInOrder() },
    {
      _idleTimeout: ms,
      _idleStart: startedAt,
      _repeat: isInterval ? ms : null,
      _onTimeout: callback,
      _destroyed: isOver,
      hasRef: () => hasRef,
    },
  );
  timer.made.stack = file ? `Error\n    at ${file}:1:2` : "Error";
  return timer;
}

/** Lists `work` as open until it is closed with the function that this gives, or the test ends. */
export function listAsOpen(table: { readonly all: Map<unknown, unknown> }, work: object): () => void {
  const close = (): void => void table.all.delete(work);
  table.all.set(work, work);
  onTestFinished(close);
  return close;
}
