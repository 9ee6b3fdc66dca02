/**
 * Sees real jobs and real timers, through one `async_hooks` hook.
 *
 * This is the only file that reads undocumented fields of Node's async resources. `blindSpots` checks
 * them on the running Node, and tests/differential/real-work.test.ts pins each kind of work.
 */
import { createHook, type HookCallbacks } from "node:async_hooks";
import type { MessagePort } from "node:worker_threads";
import * as nodeTimers from "node:timers";
import { runInScope } from "../../scope/storage.js";
import { captureStack } from "../text/call-site.js";
import { notePort } from "./children.js";
import { OpenWork, type Origin, originNow } from "./origin.js";
import { isHousekeeping } from "./own-timers.js";

type Resource = Record<string | symbol, unknown>;
type State = "busy" | "resting" | "over";

/** Work on another thread, or on a later turn, that is bound to end. */
export interface Job extends Origin {
  readonly name: "setImmediate" | "fs" | "crypto" | "zlib" | "dns";
  /** Asked between turns, when Node has finished setting the resource up. */
  state(): State;
}

const isResolver = (fn: unknown): boolean =>
  typeof fn === "function" && fn.name === "" && fn.length === 1 && !("prototype" in fn);

/** One of Node's own timers. */
export class RealTimer implements Origin {
  readonly scope: Origin["scope"];
  readonly order: number;
  readonly made: { stack?: string } = captureStack({});
  readonly #timer: NodeJS.Timeout & Resource;

  constructor({ scope, order }: Origin, timer: object) {
    this.scope = scope;
    this.order = order;
    this.#timer = timer as NodeJS.Timeout & Resource;
  }

  get ms(): number {
    return this.#timer._idleTimeout as number;
  }

  /** When it is due, on the event loop's own clock. It changes when its delay starts again. */
  get firesAt(): number {
    return (this.#timer._idleStart as number) + this.ms;
  }

  get isInterval(): boolean {
    return Boolean(this.#timer._repeat);
  }

  get callback(): object {
    return this.#timer._onTimeout;
  }

  /** Whether all that it does is to resolve a promise. The language makes such a function nameless, with one parameter. */
  get isSleep(): boolean {
    return isResolver(this.#timer._onTimeout);
  }

  get hasRef(): boolean {
    return this.#timer.hasRef();
  }

  get isOver(): boolean {
    return this.#timer._destroyed === true;
  }
}

export const jobs = new OpenWork<number, Job>((job) => job.state() === "over");
export const timers = new OpenWork<number, RealTimer>((timer) => timer.isOver);

/** Each hears of every timer that is made, or is about to fire. */
export const timerListeners = {
  made: new Set<(timer: RealTimer) => void>(),
  firing: new Set<(timer: RealTimer) => void>(),
};

/** Each hears of every name that the system is asked to look up. */
export const lookupListeners = new Set<(name: string) => void>();

function zlibState(handle: Resource | undefined): State {
  const owner =
    handle && Object.getOwnPropertySymbols(handle).find((key) => key.description === "owner_symbol");
  const stream = handle?.[owner!] as Resource | undefined;
  if (!handle || stream?._handle !== handle) return "over";
  // A stream whose reader has fallen behind keeps its input, and swaps `_read` until it may go on.
  const waitsForReader = stream._read !== (Object.getPrototypeOf(stream) as Resource)._read;
  return handle.buffer && !waitsForReader ? "busy" : "resting";
}

/**
 * A request is busy from its start until it calls back. A synchronous job has the same resource and never
 * calls back: its `run` gives an array. Nor does a request that was given no callback and is never run.
 */
function requestState(type: string, request: Resource): () => State {
  const { run } = request;
  let isStarted = type.endsWith("PROMISE") || type === "FILEHANDLECLOSEREQ";
  if (typeof run === "function") {
    request.run = function watched(this: object, ...args: unknown[]): unknown {
      const result: unknown = run.apply(this, args);
      isStarted = !Array.isArray(result);
      return result;
    };
  }
  return () => (isStarted || (request.oncomplete ?? request.ondone) ? "busy" : "over");
}

/** Kinds of request are known by the pattern of their names, so that a new one is waited for too. */
function jobName(type: string): Job["name"] | undefined {
  if (type === "Immediate") return "setImmediate";
  if (type === "ZLIB") return "zlib";
  if (type.startsWith("FSREQ") || type === "FILEHANDLECLOSEREQ") return "fs";
  if (type.endsWith("REQWRAP") || type === "QUERYWRAP") return "dns";
  return type.endsWith("REQUEST") && !type.startsWith("HTTP") ? "crypto" : undefined;
}

function stateOf(name: Job["name"], type: string, resource: Resource): () => State {
  if (name === "setImmediate") return () => (resource._destroyed === true ? "over" : "busy");
  return name === "zlib" ? whileAlive(new WeakRef(resource)) : requestState(type, resource);
}

/** A stream may be dropped without being closed, and must stay collectable. */
const whileAlive = (handle: WeakRef<Resource>) => (): State => zlibState(handle.deref());

const callbacks: HookCallbacks & { trackPromises: boolean } = {
  trackPromises: false,
  init(id, type, _trigger, resource) {
    if (type === "PROMISE" || type === "TickObject" || isHousekeeping()) return;
    // Node makes the timers that are its own with no ref.
    const isTimer =
      type === "Timeout" &&
      ((resource as NodeJS.Timeout).hasRef() || isResolver((resource as Resource)._onTimeout));
    if (type === "MESSAGEPORT") return notePort(resource as MessagePort);
    if (type === "GETADDRINFOREQWRAP")
      for (const listener of lookupListeners) listener(String((resource as Resource).hostname));
    const name = isTimer ? "timer" : jobName(type);
    const origin = name && originNow(name === "setImmediate");
    if (!origin) return;
    if (name !== "timer")
      return jobs.add(id, { ...origin, name, state: stateOf(name, type, resource as Resource) });
    const timer = new RealTimer(origin, resource);
    timers.add(id, timer);
    for (const listener of timerListeners.made) listener(timer);
  },
  before(id) {
    const timer = timers.all.size > 0 && timers.all.get(id);
    if (timer) for (const listener of timerListeners.firing) listener(timer);
  },
  after(id) {
    if (jobs.all.size > 0 && jobs.all.get(id)?.name !== "zlib") jobs.all.delete(id);
  },
};

/** Starts watching, for good. */
export function watchResources(): void {
  createHook(callbacks).enable();
}

/** The newest major whose every release CI is known to hold for. */
const SETTLED_MAJOR = 24;

const { setImmediate, setTimeout, clearTimeout } = nodeTimers;
const ignore = (): void => {};
let blind: string[] | undefined;

/** The kinds of real work that this runtime does not let the hook see. It starts one of each, once. */
export function blindSpots(): readonly string[] {
  if (blind) return blind;
  const probes: Record<string, () => unknown> = {
    setImmediate: () => setImmediate(ignore),
    setTimeout: () => clearTimeout(setTimeout(ignore, 1)),
    fs: () => process.getBuiltinModule("node:fs").readFile("", ignore),
    // Loading these takes longer than most tests, so they are tried only where they may have changed.
    ...(!(Number.parseInt(process.versions.node) <= SETTLED_MAJOR) && {
      crypto: () => process.getBuiltinModule("node:crypto").pbkdf2("", "", 1, 1, "sha1", ignore),
      WebCrypto: () => crypto.subtle.digest("SHA-1", new Uint8Array(1)),
      zlib: () => process.getBuiltinModule("node:zlib").gzip("", ignore),
    }),
  };
  const isSeen = (start: () => unknown): boolean => {
    const known = new Set([...jobs.all.keys(), ...timers.all.keys()]);
    runInScope({ parent: undefined, host: undefined, isReal: true }, start);
    const isNew = (id: number): boolean => !known.has(id);
    return (
      [...jobs.all].some(([id, job]) => isNew(id) && job.state() === "busy") ||
      [...timers.all.keys()].some(isNew)
    );
  };
  return (blind = Object.keys(probes).filter((name) => !isSeen(probes[name]!)));
}
