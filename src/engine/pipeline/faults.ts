import { isEagerPromise } from "../values/objects.js";
import type { Call } from "./call.js";
import type { Fault } from "./port.js";

/** A fault in which the call fails and nothing happens. */
export function failsBefore(name: string, description: string, error: (call: Call) => unknown): Fault {
  return {
    name,
    description,
    strike(_proceed, call) {
      throw error(call);
    },
  };
}

/** A fault in which the call takes effect, and the caller sees a failure all the same. */
export function failsAfter(name: string, description: string, error: (call: Call) => unknown): Fault {
  return {
    name,
    description,
    strike(proceed, call) {
      const fail = (): never => {
        throw error(call);
      };
      const result = proceed();
      return isEagerPromise(result) ? result.then(fail) : fail();
    },
  };
}
