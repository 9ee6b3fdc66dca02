/** Where the bridge, once it is on, keeps the function that steps off it. */
export const OFF_BRIDGE: unique symbol = Symbol.for("stillport.offBridge");

type Slot = { [OFF_BRIDGE]?: <T>(fn: () => T) => T };

/** Runs `fn`, and all that it starts, on the platform's own timers, time, chance and HTTP, even in a bridged test. */
export function offBridge<T>(fn: () => T): T {
  const stepOff = (globalThis as Slot)[OFF_BRIDGE];
  return stepOff ? stepOff(fn) : fn();
}
