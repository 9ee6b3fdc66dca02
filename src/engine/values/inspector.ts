/** Reads what the language hides: private fields, and a function's closure. Only the inspector can. */
import type { Runtime, Session } from "node:inspector";

const SLOT = "stillport.inspected";
const GROUP = { objectGroup: SLOT };
// The inspector evaluates in the main context, which shares `process` with a runner's own contexts.
const IN_SLOT = `process[Symbol.for("${SLOT}")]`;

interface Properties {
  readonly result: Runtime.PropertyDescriptor[];
  readonly internalProperties?: Runtime.InternalPropertyDescriptor[];
  readonly privateProperties?: Runtime.PropertyDescriptor[];
}

let session: Session | undefined;

/** A session in the same thread answers before `post` returns. */
function ask<Answer>(method: string, params: object): Answer {
  if (!session) (session = new (process.getBuiltinModule("node:inspector").Session)()).connect();
  let answer!: { error: Error | null; result: unknown };
  session.post(method, params, (error, result) => (answer = { error, result }));
  if (answer.error) throw answer.error;
  return answer.result as Answer;
}

const propertiesOf = (remote: Runtime.RemoteObject | undefined): Properties =>
  remote ? ask("Runtime.getProperties", { objectId: remote.objectId, ownProperties: true }) : { result: [] };

/** The members that `pick` finds from `value`, by name. */
function inspect(
  value: object,
  pick: (properties: Properties) => readonly Pick<Runtime.PropertyDescriptor, "name" | "value">[],
): [name: string, value: unknown][] {
  const slot = { value, found: [] as unknown[] };
  Reflect.set(process, Symbol.for(SLOT), slot);
  try {
    const { result } = ask<Runtime.EvaluateReturnType>("Runtime.evaluate", {
      expression: `${IN_SLOT}.value`,
      ...GROUP,
    });
    const members = pick(propertiesOf(result)).filter((member) => member.value);
    ask("Runtime.callFunctionOn", {
      objectId: result.objectId,
      functionDeclaration: `function (...found) { ${IN_SLOT}.found = found; }`,
      arguments: members.map((member) => member.value),
    });
    return members.map(({ name }, at) => [name, slot.found[at]]);
  } finally {
    Reflect.deleteProperty(process, Symbol.for(SLOT));
    ask("Runtime.releaseObjectGroup", GROUP);
  }
}

/** The `#private` fields of an object, by name. */
export function privateFieldsOf(value: object): [name: string, value: unknown][] {
  return inspect(value, ({ privateProperties = [] }) => privateProperties);
}

/** What a function holds: its bound `this`, or the variables of the function that it was made in. */
export function closureOf(fn: object): unknown[] {
  const held = inspect(fn, ({ internalProperties = [] }) => {
    const part = (wanted: string): Runtime.InternalPropertyDescriptor[] =>
      internalProperties.filter(({ name }) => name === wanted);
    const scopes = propertiesOf(part("[[Scopes]]")[0]?.value).result;
    const closure = scopes.find(({ value }) => value?.description?.startsWith("Closure"));
    return [...part("[[BoundThis]]"), ...propertiesOf(closure?.value).result];
  });
  return held.map(([, value]) => value);
}
