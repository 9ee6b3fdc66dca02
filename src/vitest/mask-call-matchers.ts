import { stripVTControlCharacters } from "node:util";
import { chai } from "vitest";
import { learnFromCalls, learnSecrets, maskError, methodOf } from "../engine/index.js";

/** Vitest's matchers for calls and their results, which print arguments in full. */
const CALL_MATCHER =
  /^(?:to(?:HaveBeen\w*|Be)Called|toHave\w*(?:Returned|Resolved)|toReturn|(?:last|nth)(?:Called|Returned))/;
/** Only the calls that a message could show need to be read for secrets. */
const CALLS_READ = 200;

interface SoftFailures {
  readonly result?: { readonly errors?: readonly object[] };
}

/** Has those matchers mask secrets when their subject is a recorded method. */
export function maskCallMatchers(): void {
  const { Assertion, util } = chai;
  for (const name of Object.getOwnPropertyNames(Assertion.prototype).filter((key) =>
    CALL_MATCHER.test(key),
  )) {
    const matcher = Reflect.get(Assertion.prototype, name) as (...args: unknown[]) => unknown;
    Reflect.set(Assertion.prototype, name, function masked(this: object, ...args: unknown[]): unknown {
      const method = methodOf(util.flag(this, "object"));
      if (!method) return matcher.apply(this, args);
      const mask = (error: object): void => {
        const { redactor } = method.port.engine;
        learnFromCalls(method.calls, CALLS_READ);
        for (const shown of [args, ...method.calls.slice(0, CALLS_READ)]) learnSecrets(shown, redactor);
        // Colours can fall inside a secret.
        maskError(error, redactor, stripVTControlCharacters);
      };
      const test = util.flag(this, "vitest-test") as SoftFailures | undefined;
      const failures = test?.result?.errors?.length ?? 0;
      try {
        const result = matcher.apply(this, args);
        test?.result?.errors?.slice(failures).forEach(mask);
        return result;
      } catch (error) {
        mask(error as object);
        throw error;
      }
    });
  }
}
