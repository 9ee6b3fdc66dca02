import type { Runtime, Session } from "node:inspector";

const SLOT = "stillport.inspected";
const GROUP = { objectGroup: SLOT };

let session: Session | undefined;

/** A session in the same thread answers before `post` returns. */
function ask<Answer>(method: string, params: object): Answer {
  if (!session) (session = new (process.getBuiltinModule("node:inspector").Session)()).connect();
  let answer!: { error: Error | null; result: unknown };
  session.post(method, params, (error, result) => (answer = { error, result }));
  if (answer.error) throw answer.error;
  return answer.result as Answer;
}

/** The `#private` fields of an object, by name. Only the inspector can read them from outside their class. */
export function privateFieldsOf(value: object): [name: string, value: unknown][] {
  const slot = { value, fields: [] as unknown[] };
  // The inspector evaluates in the main context, which shares `process` with a runner's own contexts.
  Reflect.set(process, Symbol.for(SLOT), slot);
  try {
    const expression = `process[Symbol.for("${SLOT}")].value`;
    const { objectId } = ask<Runtime.EvaluateReturnType>("Runtime.evaluate", { expression, ...GROUP }).result;
    const { privateProperties = [] } = ask<{ privateProperties?: Runtime.PropertyDescriptor[] }>(
      "Runtime.getProperties",
      { objectId, ownProperties: true },
    );
    const fields = privateProperties.filter((field) => field.value);
    ask("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: `function (...fields) { process[Symbol.for("${SLOT}")].fields = fields; }`,
      arguments: fields.map((field) => field.value),
    });
    return fields.map(({ name }, at) => [name, slot.fields[at]]);
  } finally {
    Reflect.deleteProperty(process, Symbol.for(SLOT));
    ask("Runtime.releaseObjectGroup", GROUP);
  }
}
