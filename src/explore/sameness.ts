import { duration, type Entry, showCall, valueOf } from "../engine/index.js";
import type { RecordedRequest } from "../fakes/index.js";
import { describeDifference, keysOf, type Place } from "./difference.js";
import type { Exploration } from "./exploration.js";
import { freeze } from "./freeze.js";
import { GeneratedValues } from "./generated.js";
import type { Run } from "./run.js";

type Runs = readonly [Run, Run];

/** If two calls differ, gives the way to say how, which costs far more than comparing. */
type Comparison = (a: Entry, b: Entry) => (() => string) | undefined;

/** The first call of either run that the other has no match for. */
interface Mismatch {
  readonly at: number;
  readonly calls: readonly [Entry | undefined, Entry | undefined];
  readonly detail: string;
}

/** The words for a scenario whose runs differ, to follow an explorer's name. */
export function notDeterministic(evidence: string): string {
  return (
    `found that the scenario is not deterministic. ${evidence}\n\n` +
    "Look for Date.now(), new Date(), Math.random() or randomUUID(), and use the clock and random ports; " +
    "or for state that is made outside the scenario and so outlives a run. Reset a database in the scenario, " +
    "and reach it through journal.record(name, client, { real: true })."
  );
}

const hasRealWork = (runs: Runs): boolean => runs.some(({ engine }) => engine.time.hasSeenRealWork);

/** Pairs the calls of two runs: in order, or in any order where real work could have changed it. */
function findMismatch(runs: Runs, compare: Comparison, isAnyOrder = hasRealWork(runs)): Mismatch | undefined {
  const [left, unmatched] = [runs[0].calls, new Set(runs[1].calls)];
  const differ: Comparison = (a, b) =>
    a.label === b.label ? compare(a, b) : () => "The calls are to different methods.";
  const more = "One run made more calls than the other.";
  for (const [at, a] of left.entries()) {
    let match: Entry | undefined;
    let nearest: Entry | undefined;
    for (const b of unmatched) {
      if (!differ(a, b)) match = b;
      else if (!nearest || (nearest.label !== a.label && b.label === a.label)) nearest = b;
      if (match || !isAnyOrder) break;
    }
    if (!match) return { at, calls: [a, nearest], detail: nearest ? differ(a, nearest)!() : more };
    unmatched.delete(match);
  }
  const [extra] = unmatched;
  return extra && { at: left.length, calls: [undefined, extra], detail: more };
}

function refuse(exploration: Exploration, second: Run, { at, calls: [a, b], detail }: Mismatch): never {
  const side = (call: Entry | undefined): string => (call ? showCall(call) : "(no more calls)");
  const evidence = `Two runs first differ at call ${at + 1}:\n  first:  ${side(a)}\n  second: ${side(b)}\n  ${detail}`;
  throw exploration.error(notDeterministic(evidence), second, new Map(b && [[b, "differs"]]));
}

/** Compares calls by their values and times, and learns from the answers of real clients on the way. */
function byValue(runs: Runs, generated: GeneratedValues, isExcused?: (place: Place) => boolean): Comparison {
  const asked = (call: Entry): unknown => ({
    args: call.args,
    links: call.details.links?.map(({ name, args }) => ({ name, args: valueOf(args) })),
    start: duration(call.start),
  });
  const answered = ({ outcome, duration: took }: Entry): unknown => ({ outcome, duration: duration(took) });
  const compare = (a: unknown, b: unknown): ReturnType<Comparison> => {
    const place = generated.unexplained(freeze(a), freeze(b), isExcused);
    return place && ((): string => describeDifference("call", place, runs));
  };
  return (a, b) => {
    const { isReal, isUsers } = a.owner.port.traits;
    const detail = compare(asked(a), asked(b));
    // A fake's answer, such as a message's number, may depend on the order of the calls.
    if (detail || (!isUsers && a.index !== b.index && hasRealWork(runs))) return detail;
    if (isReal) generated.learn(freeze(a.outcome), freeze(b.outcome));
    return compare(answered(a), answered(b));
  };
}

/** A request's body, less the boundary of a form, which `Request` picks at random. */
function bodyOf({ headers, text }: RecordedRequest): { text: string } {
  const boundary = /boundary=(.+)/.exec(headers["content-type"] ?? "")?.[1];
  return { text: boundary ? text.replaceAll(boundary, "") : text };
}

/** A body that is inside a Request or a stream shows only at the server. */
function requireSameBodies(exploration: Exploration, runs: Runs, generated: GeneratedValues): void {
  const [left, right] = runs.map(({ ports }) => ports.http.requests.map(bodyOf));
  const place = generated.unexplained(freeze(left), freeze(right));
  const hasMatch = (a: unknown): boolean => right!.some((b) => !generated.unexplained(freeze(a), freeze(b)));
  if (!place || (hasRealWork(runs) && left!.every(hasMatch))) return;
  const detail = describeDifference("http.requests", place, runs);
  throw exploration.error(notDeterministic(`Two runs sent different bodies:\n  ${detail}`), runs[1]);
}

/** What goes through a handle or a stream shows only where it ends up. Real work may put it in another order. */
function requireSameOutput(exploration: Exploration, runs: Runs, generated: GeneratedValues): void {
  if (hasRealWork(runs)) return;
  const [left, right] = runs.map(({ ports: { fs, subprocess } }) =>
    freeze({ files: fs.tree(), stdin: subprocess.commands.map(({ stdin }) => stdin) }),
  );
  const place = generated.unexplained(left, right);
  if (!place) return;
  const detail = describeDifference("output", place, runs);
  throw exploration.error(notDeterministic(`Two runs wrote different data:\n  ${detail}`), runs[1]);
}

/** Throws at the first point where two runs' journals differ, other than by `generated` values, which it adds to. */
export function requireSameCalls(exploration: Exploration, runs: Runs, generated: GeneratedValues): void {
  const mismatch = findMismatch(runs, byValue(runs, generated));
  if (mismatch) refuse(exploration, runs[1], mismatch);
  requireSameBodies(exploration, runs, generated);
  requireSameOutput(exploration, runs, generated);
  const others = runs[1].inspections;
  for (const [at, { owner, outcome }] of runs[0].inspections.entries())
    if (owner.port.traits.isReal) generated.learn(freeze(outcome), freeze(others[at]?.outcome));
}

/** SDKs put random keys and news of earlier requests in their headers, and that steers no rerun. */
const isHeader = (place: Place): boolean => keysOf(place).includes("headers");

/** Whether the calls of two runs differ, and only in their headers. */
export function differInHeaders(runs: Runs): boolean {
  const differ = (isExcused?: typeof isHeader): boolean =>
    findMismatch(runs, byValue(runs, new GeneratedValues(), isExcused)) !== undefined;
  return differ() && !differ(isHeader);
}

/**
 * Throws unless a rerun can be steered by the calls of `first`. With something real in the scenario, or a user's
 * port that answers the same call differently, values come from outside, and only the methods must match.
 */
export function requireRepeatable(exploration: Exploration, first: Run, second: Run): void {
  const runs = [first, second] as const;
  const generated = new GeneratedValues();
  const isFromOutside = ({ calls: [a, b] }: Mismatch): boolean =>
    a?.owner.port.traits.isUsers === true && !generated.unexplained(freeze(a.args), freeze(b?.args));
  if (!hasRealWork(runs)) {
    const strict = findMismatch(runs, byValue(runs, generated, isHeader));
    if (!strict) return requireSameBodies(exploration, runs, generated);
    if (!isFromOutside(strict)) refuse(exploration, second, strict);
  }
  const mismatch = findMismatch(runs, () => undefined, true);
  if (mismatch) refuse(exploration, second, mismatch);
}
