import {
  type Engine,
  engineOf,
  type Entry,
  type Fields,
  isPattern,
  isSpread,
  matches,
  membersOf,
  type Method,
  methodOf,
  type Pattern,
} from "../engine/index.js";
import { aText } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { describe, Misuse, type Verdict } from "./verdict.js";

/** A recorded method, such as `email.send`, or its name in the timeline. */
export type ExpectedCall = ((...args: never[]) => unknown) | string | Pattern<string>;

const CALLS: RecordKind<Entry> = {
  matcher: "toHaveCalledInOrder",
  what: "The calls to these methods",
  example: "[repo.save, email.send]",
  short: aText(),
  inFull: labelOf,
  inShort: labelOf,
};

function labelOf({ owner }: Entry): string {
  return owner.label;
}

/** A name that no call could have is refused, because under `.not` it would always pass. */
function requireName(label: string, { portNames, ports: fakes, calls }: Engine): string {
  const [name = "", method = "", ...rest] = label.split(".");
  const fake =
    portNames.has(name) && rest.length === 0 && (fakes as Record<string, Fields | undefined>)[name];
  // A port of the user's may have a fake's name.
  if (fake && !methodOf(fake[method]) && !calls.some((call) => labelOf(call) === label))
    throw new Misuse(`toHaveCalledInOrder was given "${label}", which names no method of the ${name} fake.`);
  // The port of a workflow's steps is made only when it is first needed.
  const ports = [...new Set(portNames).add("step")];
  if (ports.some((port) => label === port || label.startsWith(`${port}.`))) return label;
  throw new Misuse(
    `toHaveCalledInOrder was given "${label}", which names no port of this journal. The ports are ${ports.sort().join(", ")}.`,
  );
}

export function checkCalledInOrder(subject: unknown, expected: unknown): Verdict {
  const engine = engineOf(subject);
  if (!engine) {
    throw new Misuse(
      `toHaveCalledInOrder checks the journal, and was given ${describe(subject)}. Write expect(journal).toHaveCalledInOrder(…).`,
    );
  }
  if (!isPattern(expected) && !(Array.isArray(expected) && expected.length > 0)) {
    throw new Misuse(
      'toHaveCalledInOrder takes a list of one or more methods, such as [repo.save, email.send] or ["repo.save", "email.send"].',
    );
  }

  function nameOf(item: unknown): unknown {
    if (typeof item === "string") return requireName(item, engine!);
    if (isSpread(item) || aText()[1](item)) return item;
    const method = methodOf(item);
    if (method?.port.engine === engine) return method!.label;
    throw new Misuse(
      method
        ? `${method.label} belongs to another journal. Use the journal that made or recorded it.`
        : `toHaveCalledInOrder takes recorded methods, and was given ${describe(item)}. Take the method from a fake, or from what journal.record or journal.stub gives back.`,
    );
  }

  const members = membersOf(expected)?.map(nameOf);
  // A copy of the pattern, with names in place of methods.
  const pattern = members ? Object.assign(Object.create(expected as object), { sample: members }) : expected;
  const names: unknown = Array.isArray(expected) ? expected.map(nameOf) : pattern;
  const isListed = new Map<Method, boolean>();
  const calls = engine.calls.filter(({ owner }) => {
    if (!isListed.has(owner)) isListed.set(owner, lists(expected, owner));
    return isListed.get(owner);
  });
  return checkRecords(CALLS, engine, calls, names, false);
}

/** Whether an expected order speaks of `method`. Two ports may share a name, so a function is told by identity. */
function lists(expected: unknown, method: Method): boolean {
  if (!Array.isArray(expected)) return true;
  return expected.some((item) => methodOf(item) === method || matches([item], [method.label]));
}
