import { type Effect, Method } from "./method.js";
import type { Port } from "./port.js";
import { MOCK_PROTOCOL, recordedFunction } from "./recorded-function.js";
import { count } from "./render.js";
import { showCall } from "./timeline.js";

/** Names that `await`, printers and equality checks look for. A stub must not seem to have them. */
const PROBED =
  /^(?:then|toJSON|inspect|asymmetricMatch|nodeType|tagName|hasAttribute|_isMockFunction|(?:\$\$|@@|__).*)$/;
/** On a function, they also look for the marks of a spy. */
const PROBED_ON_FUNCTIONS = /^(?:calls|prototype)$/;

export const isProbed = (key: string): boolean => PROBED.test(key);

/** The name of a member of the group at `path`. */
export const memberName = (path: string, key: string): string => (path ? `${path}.${key}` : key);

const unanswered: Effect = (_args, call) => {
  const { script, label, port } = call.owner;
  const used = script?.answersUsed ?? 0;
  const fix = `journal.on(${label}).resolves(…) or .returns(…)`;
  const error =
    used > 0
      ? port.engine.problems.report(
          "exhausted",
          `${showCall(call)} came after its script of ${count(used, "answer")} ran out. Add one with ${fix}, or find the extra call.`,
        )
      : port.engine.problems.report(
          "unscripted",
          `${showCall(call)} has no answer. Script one with ${fix}, or give the method to journal.stub.`,
        );
  if (call.owner.calls.at(-2)?.isAsync) return Promise.reject(error);
  throw error;
};

/** A stub's method that was not given. It may turn out to be a group, as `users` is in `db.users.find`. */
export function missingMethod(port: Port, name: string): unknown {
  const members = new Map<string, unknown>();
  const group = new Proxy(MOCK_PROTOCOL, {
    get(protocol, key, receiver) {
      // With a proxy among its prototypes, V8 would call the function an Object.
      if (key === Symbol.toStringTag) return "Function";
      if (typeof key === "symbol" || key in protocol || isProbed(key) || PROBED_ON_FUNCTIONS.test(key))
        return Reflect.get(protocol, key, receiver) as unknown;
      if (!members.has(key)) members.set(key, missingMethod(port, memberName(name, key)));
      return members.get(key);
    },
  });
  const method = new Method(port, name, unanswered, "direct");
  method.isMissing = true;
  return recordedFunction(method, group);
}
