import {
  type Call,
  type Entry,
  failsAfter,
  failsBefore,
  type Fault,
  unlessAborted,
} from "../engine/index.js";

const injected = (call: Call): Error =>
  new Error(`${(call as Entry).owner.label} failed (an injected fault)`);

/** For a user's port that declares no faults. */
const GENERIC = [
  failsBefore("fails-before", "it failed, and had no effect", injected),
  failsAfter("fails-after", "it took effect, and then failed", injected),
];

/** A promise that never settles. Each is new, because a shared one would keep all that ever awaited it. */
export const never = (): Promise<never> => new Promise(() => {});

const HANGS: readonly Fault[] = [
  {
    name: "never-answers",
    description: "it had no effect, and was never answered",
    hangs: true,
    strike: (_proceed, call) => unlessAborted(call as Entry, never()),
  },
  {
    name: "never-answers-after",
    description: "it took effect, and was never answered",
    hangs: true,
    strike: (proceed, call) => unlessAborted(call as Entry, (async () => proceed())().then(never, never)),
  },
];

/** Whether a call reaches outside the program, unlike reading the clock or writing a log line. */
export function reachesOut({ owner }: Entry): boolean {
  const { faults, isRemote, isUsers } = owner.port.traits;
  return Boolean(faults ?? (isRemote || isUsers));
}

/** Every way in which this call can fail. */
export function faultsOf(call: Entry, isAsync: boolean): readonly Fault[] {
  const { traits } = call.owner.port;
  const declared = traits.faults?.(call) ?? (traits.isUsers ? GENERIC : []);
  if (!traits.isRemote || !isAsync) return declared;
  return [...declared, ...HANGS.filter((hang) => !declared.some(({ name }) => name === hang.name))];
}
