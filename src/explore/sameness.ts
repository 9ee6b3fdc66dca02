import { duration, type Entry, showCall, startRealTimer } from "../engine/index.js";
import type { RecordedRequest } from "../fakes/index.js";
import { difference, freeze } from "./difference.js";
import type { Exploration } from "./exploration.js";
import type { Run } from "./run.js";

/** The words for a scenario whose runs differ, to follow an explorer's name. */
export function notDeterministic(evidence: string): string {
  return (
    `found that the scenario is not deterministic. ${evidence}\n\n` +
    "Look for Date.now(), new Date(), Math.random() or randomUUID(), and use the clock and random ports; " +
    "or for state that is made outside the scenario and so outlives a run."
  );
}

/** Throws at the first point where two runs' journals differ. */
export function requireSameCalls(exploration: Exploration, first: Run, second: Run): void {
  const [left, right] = [first.calls, second.calls];
  const side = (call: Entry | undefined): string => (call ? showCall(call) : "(no more calls)");
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const [a, b] = [left[at], right[at]];
    const detail = compareCalls(a, b, [first, second]);
    if (!detail) continue;
    const evidence = `Two runs first differ at call ${at + 1}:\n  first:  ${side(a)}\n  second: ${side(b)}\n  ${detail}`;
    throw exploration.error(notDeterministic(evidence), second, new Map(b && [[b, "differs"]]));
  }
  // A body that is inside a Request or a stream shows only at the server.
  const bodies = [first, second].map(({ ports }) => freeze(ports.http.requests.map(bodyOf)));
  const detail = difference("http.requests", bodies, [first, second]);
  if (detail)
    throw exploration.error(notDeterministic(`Two runs sent different bodies:\n  ${detail}`), second);
}

/** A request's body, less the boundary of a form, which `Request` picks at random. */
function bodyOf({ headers, text }: RecordedRequest): { text: string } {
  const boundary = /boundary=(.+)/.exec(headers["content-type"] ?? "")?.[1];
  return { text: boundary ? text.replaceAll(boundary, "") : text };
}

function compareCalls(a: Entry | undefined, b: Entry | undefined, runs: [Run, Run]): string | undefined {
  if (!a || !b) return "One run made more calls than the other.";
  if (a.owner.label !== b.owner.label) return "The calls are to different methods.";
  const facts = ({ args, start, outcome, duration: took }: Entry): unknown =>
    freeze({ args, start: duration(start), outcome, duration: duration(took) });
  return difference("call", [facts(a), facts(b)], runs);
}

/** Resolves when the real clock has moved on by at least `ms`. */
export function letRealTimePass(ms: number): Promise<void> {
  // A timer may fire up to a millisecond early by the wall clock.
  return new Promise((resolve) => startRealTimer(resolve, ms + 1));
}
