/**
 * The runtime's own timers, which are kept out of the journal.
 *
 * The runtime learns that a stream's lock was released by polling it many times a second, which is its only
 * use of `setInterval`. On virtual time, one open stream would turn a week's sleep into millions of timers,
 * and hide a run that is stuck. So its polls run after each step and each write instead.
 */
import type { Engine } from "../../../engine/index.js";
import { CallbackTimer } from "../../clock/callback-timer.js";
import { currentEngine, runtimeScope } from "./scope.js";

const pollsOf = new WeakMap<Engine, Set<Poll>>();

class Poll {
  readonly check: () => void;
  readonly among: Set<Poll>;

  constructor(check: () => void, engine: Engine) {
    this.check = check;
    this.among = (pollsOf.get(engine) ?? new Set<Poll>()).add(this);
    pollsOf.set(engine, this.among);
  }
}

/** Runs the runtime's polls, once the code that is running now has come to rest. */
export function pollSoon(engine: Engine): void {
  const polls = pollsOf.get(engine);
  if (polls?.size) void engine.time.turns.next().then(() => polls.forEach(({ check }) => check()));
}

/** Any other caller's timers are left as they are. */
export function takeOverTimers(): void {
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(target, self, args: [() => void, number]): unknown {
      const [callback, ms] = args;
      const engine = ms >= 1 && runtimeScope()?.isReal === false && currentEngine();
      if (!engine) return Reflect.apply(target, self, args);
      return new CallbackTimer(engine, "workflow runtime", callback, ms).refresh();
    },
  });
  globalThis.setInterval = new Proxy(setInterval, {
    apply(target, self, args: [() => void]): unknown {
      const engine = runtimeScope() && currentEngine();
      return engine ? new Poll(args[0], engine) : Reflect.apply(target, self, args);
    },
  });
  globalThis.clearInterval = new Proxy(clearInterval, {
    apply(target, self, [timer]: unknown[]): void {
      if (timer instanceof Poll) timer.among.delete(timer);
      else Reflect.apply(target, self, [timer]);
    },
  });
}
