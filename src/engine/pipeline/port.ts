import { METHOD, PORT } from "../values/brand.js";
import type { Call, Entry } from "./call.js";
import type { Engine } from "./engine.js";
import type { Method } from "./method.js";
import { Usage } from "./usage.js";
import { History } from "../values/snapshot.js";

/** Makes the call take effect, with its own arguments or with others. */
export type Proceed = (args?: unknown[]) => unknown;

/** Stands between a call and its effect. Scripts, delays, holds, faults and schedules are all gates. */
export interface Gate {
  /** The gate needs the call to give a promise. */
  readonly isAsync: boolean;
  /** It lets the effect happen before it does anything else. */
  readonly isAfterEffect?: boolean;
  /** It answers in place of the effect. */
  readonly isAnswer?: boolean;
  /** Returns it to the list that it was taken from. */
  putBack?(): void;
  /** `args` are what the effect would be given. */
  pass(proceed: Proceed, call: Entry, args: unknown[]): unknown;
}

/** A way in which a call can really fail. Explorers try each in turn. */
export interface Fault {
  /** A short name, unique among the faults of one call, such as `disk-full`. Replays use it. */
  readonly name: string;
  /** The fault in words, to follow the call in a report: "the disk was full". */
  readonly description: string;
  /** It leaves the call unanswered, so only a time limit ends it. */
  readonly hangs?: boolean;
  /** Answers the call in place of its effect. For an async call it may give a promise. */
  strike(proceed: Proceed, call: Call): unknown;
}

/** What a port tells the engine about itself. */
export interface PortTraits {
  /** A user's object: its effects start at once, with the caller's own arguments. */
  readonly isUsers?: boolean;
  /** It is a real client, so its answers may differ from run to run. */
  readonly isReal?: boolean;
  /** Effects get the caller's own arguments, where a built-in fake gets the journal's snapshot. */
  readonly keepsArguments?: boolean;
  /** Its calls cross a network or a process, so they can go unanswered. */
  readonly isRemote?: boolean;
  /** `delays` holds back the answer and not the effect, as a slow server does. */
  readonly delaysAnswer?: boolean;
  /** Its calls are waits, so one that is open at the end is no problem. */
  readonly isBackground?: boolean;
  /** Stands in for the default `limits.calls`. */
  readonly callLimit?: number;
  /** Methods that only read, which a timeline leaves out unless they fail. */
  readonly quiet?: readonly string[];
  /** Its effects run the test's own handlers, which play the other side, so explorers leave their calls alone. */
  readonly runsHandlers?: boolean;
  /** One call may retry inside itself, so the listed answers that it took were rightly used if it succeeds. */
  readonly retriesWithin?: boolean;
  /** How a caller gives one of its calls a time limit, such as `{ signal: clock.timeout(ms) }`. */
  readonly timeoutHint?: string;
  /** Whether the test has told it how to answer this HTTP request. */
  hasRoute?(method: string, url: URL): boolean;
  /** Why this real HTTP request must not be made, if it must not. */
  refusal?(url: URL, userAgent: string): string | undefined;
  /** Hears of each call as it is made, for what must be read before its effect has its turn. */
  onCall?(call: Call): void;
  /** Hears that a script is about to answer in place of the effect. What it gives is called, and awaited, if that answer succeeds. */
  onAnswer?(call: Call, args: unknown[]): (value: unknown) => void | Promise<void>;
  /** The signal that aborts a delayed or held call. By default, an argument or its `signal` field. */
  signal?(call: Call): AbortSignal | undefined;
  /** The error for a call aborted while it is delayed or held. By default, the signal's reason. */
  abortError?(signal: AbortSignal, call: Call): unknown;
  /** The call's own time limit, counted from its start. It ends a delay, a hold or a call that is never answered. */
  deadline?(call: Call): { readonly ms: number; error(): unknown } | undefined;
  /** Short words for a call's arguments. They are masked and cut to length afterwards. */
  showArgs?(call: Call): string | undefined;
  /** Short words for a call's result; empty for none. */
  showValue?(value: unknown, call: Call): string | undefined;
  /** The faults that this call can suffer, besides going unanswered. */
  faults?(call: Call): readonly Fault[];
}

/** A named group of recorded methods. */
export class Port {
  readonly engine: Engine;
  readonly name: string;
  readonly traits: PortTraits;
  /** The arguments and results of its calls. */
  readonly history: History;
  readonly usage: Usage;

  constructor(engine: Engine, name: string, traits: PortTraits) {
    this.engine = engine;
    this.name = name;
    this.traits = traits;
    this.history = new History(traits.isUsers ?? false);
    this.usage = new Usage(this);
    engine.register(this);
  }
}

type Branded = { [PORT]?: Port; [METHOD]?: Method } | null | undefined;

/** The port behind a fake or a recorded object. */
export function portOf(value: unknown): Port | undefined {
  return (value as Branded)?.[PORT];
}

/** The method behind a recorded function. */
export function methodOf(value: unknown): Method | undefined {
  return (value as Branded)?.[METHOD];
}
