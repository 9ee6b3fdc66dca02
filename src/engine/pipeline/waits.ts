import { unlessAborted } from "./abort.js";
import type { Call, Entry } from "./call.js";
import type { Method } from "./method.js";
import type { Gate } from "./port.js";
import type { Leftover, Problem } from "./problems.js";
import { showCall } from "./show-call.js";
import type { Timer } from "../time/timer-queue.js";

/** A gate that waits before the effect, or between the effect and its answer. */
function waiting(wait: (call: Entry) => Promise<void>, afterEffect: boolean): Gate {
  return {
    isAsync: true,
    isAfterEffect: afterEffect,
    async pass(proceed, call) {
      if (!afterEffect) return wait(call).then(() => proceed());
      let value: unknown;
      try {
        value = await proceed();
      } catch (error) {
        // An effect with a time limit has kept it already, and its own error says more.
        await (call.owner.port.traits.deadline?.(call) ? wait(call).catch(() => {}) : wait(call));
        throw error;
      }
      await wait(call);
      return value;
    },
  };
}

/** A gate that takes `ms` of virtual time, unless the call is aborted. `onTimer` is given each wait's timer. */
export function delayGate(ms: number, afterEffect: boolean, onTimer?: (timer: Timer) => void): Gate {
  return waiting(async (call) => {
    // The test means it never to end.
    if (ms === Infinity) call.note({ isBackground: true });
    const { time } = call.owner.port.engine;
    let timer!: Timer;
    const passed = new Promise<void>(
      (resolve) => (timer = time.schedule(`${call.owner.label}'s delay`, ms, resolve)),
    );
    onTimer?.(timer);
    try {
      await unlessAborted(call, passed);
    } finally {
      time.timers.remove(timer);
    }
  }, afterEffect);
}

/** A call that a test has caught. */
export interface Held<C extends Call = Call> {
  /** Resolves with the call when it arrives, or at once if it has. */
  readonly arrived: Promise<C>;
  /** Lets the call go on. If it has not arrived yet, it will not wait. */
  release(): void;
}

/** Catches one call until the test releases it. */
export class Hold implements Leftover {
  readonly gate: Gate;
  readonly handle: Held;
  readonly #method: Method;
  #call: Entry | undefined;
  #isOver = false;

  constructor(method: Method, afterEffect: boolean) {
    this.#method = method;
    const { engine } = method.port;
    let arrive!: (call: Call) => void;
    let release!: () => void;
    const arrived = new Promise<Call>((resolve) => (arrive = resolve));
    const released = new Promise<void>((resolve) => (release = resolve));
    this.handle = {
      arrived,
      release: () => {
        this.#isOver = true;
        release();
      },
    };
    this.gate = waiting(async (call) => {
      this.#call = call;
      engine.held.add(call);
      arrive(call);
      try {
        await unlessAborted(call, released);
      } finally {
        this.#isOver = true;
        engine.held.delete(call);
      }
    }, afterEffect);
    engine.problems.watch(this);
  }

  problems(): Problem[] {
    if (this.#isOver || !this.#call) return [];
    const message = `${showCall(this.#call)} is held and was never released. Call release() on what holds() gave.`;
    return [this.#method.port.engine.problems.create("held", message)];
  }

  dismiss(): void {
    if (this.#call) this.#isOver = true;
  }
}
