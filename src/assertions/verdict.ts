import { AssertionError } from "node:assert";
import {
  type Engine,
  engineOf,
  isList,
  isObject,
  isOpaque,
  isPattern,
  wantsList,
  wantsText,
  matches,
  methodOf,
  portOf,
  Redactor,
  show,
} from "../engine/index.js";
import { Diff } from "./diff.js";
import { showLine } from "./print.js";

const MOST_NOTES = 5;

/** Why an assertion failed. Nothing in it is secret or long. */
export interface Explanation {
  readonly message: string;
  /** Lines that start with "- " (expected), "+ " (received) or two spaces. */
  readonly diff?: readonly string[];
}

/** What a check found. A plain assertion and its Vitest matcher are both made from one check. */
export interface Verdict {
  readonly pass: boolean;
  /** Why it failed; or, if it passed, why its negation fails. */
  explain(): Explanation;
}

/** An assertion was given something that it cannot judge. It is thrown, so `.not` cannot turn it into a pass. */
export class Misuse extends TypeError {}

/** A few words for a value that was given in the wrong place. */
export function describe(value: unknown): string {
  const port = portOf(value);
  if (port) return port.traits.isUsers ? `your own port "${port.name}"` : `the ${port.name} fake`;
  const method = methodOf(value);
  if (method) return `the method ${method.label}`;
  if (engineOf(value)) return "the journal";
  if (value instanceof Promise) return "a promise (is an `await` missing?)";
  if (Array.isArray(value)) return "a list";
  if (isPattern(value) && !isOpaque(value))
    return `a pattern for ${wantsText(value) ? "text" : wantsList(value) ? "a list" : "an object"}`;
  if (isObject(value) && engineOf((value as { journal?: unknown }).journal)) return "the whole set of ports";
  // A string could be a secret that nothing marks as one.
  return typeof value === "string" ? "a string" : show(value, new Redactor(), { depth: 0 });
}

/** The engine behind `subject`, which must be the built-in fake of one of `ports`. */
export function engineBehind(subject: unknown, matcher: string, ...ports: string[]): Engine {
  const port = portOf(subject);
  if (port && !port.traits.isUsers && ports.includes(port.name)) return port.engine;
  throw new Misuse(
    `${matcher} checks the ${ports.join(" or ")} fake, and was given ${describe(subject)}. ` +
      `Write expect(${ports[0]}).${matcher}(…), with \`${ports[0]}\` from the fixture or from createFakePorts().`,
  );
}

/** A headline, and under it the first of `notes`. */
export function listNotes(headline: string, notes: readonly string[], most = MOST_NOTES): string {
  const rest = notes.length > most ? ["… and more"] : [];
  return [headline, ...notes.slice(0, most), ...rest].join("\n  ");
}

/** Compares what happened with what was expected. `what` is a plural, such as "The mails sent". */
export function compare(what: string, expected: unknown, actual: unknown, redactor: Redactor): Verdict {
  const pass = matches(expected, actual);
  function explain(): Explanation {
    if (pass) {
      // Showing a value can reveal that it is secret, so it is shown twice.
      showLine(actual, redactor);
      return { message: `${what} match, and were expected not to: ${showLine(actual, redactor)}` };
    }
    const { lines, notes } = new Diff(expected, actual, redactor);
    const total = isList(actual) ? ` (${actual.length.toLocaleString("en-US")} in all)` : "";
    return { message: listNotes(`${what}${total} are not as expected.`, notes), diff: lines };
  }
  return { pass, explain };
}

/** Runs a check. A misuse is made to point at the line that called `caller`. */
export function runCheck<T>(check: () => T, caller: (...args: never[]) => unknown): T {
  try {
    return check();
  } catch (error) {
    if (error instanceof Misuse) Error.captureStackTrace(error, caller);
    throw error;
  }
}

/** The two texts that a diff compares, for a runner that draws its own. */
export function sidesOf(diff: readonly string[]): { expected: string; actual: string } {
  const without = (sign: string): string =>
    diff.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(2))).join("\n");
  return { expected: without("+"), actual: without("-") };
}

/** Throws Node's AssertionError, from the line that called `caller`, unless the verdict is a pass. */
export function enforce(verdict: Verdict, caller: (...args: never[]) => unknown): void {
  if (verdict.pass) return;
  const { message, diff } = verdict.explain();
  const error = new AssertionError({
    message: diff ? [message, "", "- Expected", "+ Received", "", ...diff].join("\n") : message,
    operator: caller.name,
    stackStartFn: caller,
  });
  // The diff is in the message, so runners are kept from printing it again.
  for (const [key, value] of Object.entries({ ...(diff && sidesOf(diff)), showDiff: false })) {
    Object.defineProperty(error, key, { value, enumerable: false, writable: true, configurable: true });
  }
  throw error;
}

/** Runs a check on behalf of the plain assertion `caller`. */
export function assertBy(caller: (...args: never[]) => unknown, check: () => Verdict): void {
  enforce(runCheck(check, caller), caller);
}
