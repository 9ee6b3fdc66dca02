import { checkFields, either, FLAG, FUNCTION, listOf, RECORD } from "../../options/index.js";
import type { Call } from "../pipeline/call.js";
import type { Fault, PortTraits } from "../pipeline/port.js";

/** What explorers should try on a port. */
export interface StubOptions {
  /** The ways in which a call can really fail, for explorers to try in place of their generic fault. */
  readonly faults?: readonly Fault[] | ((call: Call) => readonly Fault[]);
  /** Its calls cross a network, so explorers also leave each one unanswered. */
  readonly remote?: boolean;
}

/** How an object is recorded. */
export interface RecordOptions extends StubOptions {
  /** It is a real client: its calls use the real platform, may leave the machine, and hold the clock. */
  readonly real?: boolean;
}

const STUB_OPTIONS = { remote: FLAG, faults: either(listOf(RECORD), FUNCTION) };
const RECORD_OPTIONS = { real: FLAG, ...STUB_OPTIONS };

/** Checks the options of a user's port, and gives the traits that they stand for. */
export function traitsOf(kind: "record" | "stub", name: string, options: RecordOptions): PortTraits {
  checkFields(`The options of the port "${name}"`, options, kind === "stub" ? STUB_OPTIONS : RECORD_OPTIONS);
  const { faults, remote = false, real = false } = options;
  return {
    isUsers: true,
    isRemote: remote,
    isReal: real,
    faults: typeof faults === "object" ? (): readonly Fault[] => faults : faults,
  };
}
