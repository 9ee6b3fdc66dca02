/**
 * Sees the real work that virtual time must wait for.
 *
 * Code is *idle* when its microtasks and ticks have run, no fake call waits for its turn, and no
 * immediate, fs request, crypto job or zlib write that it may have started is open. Replies on
 * sockets and from workers, WebAssembly compilation and `import()` cannot be seen.
 *
 * This is the only file that reads undocumented fields of Node's async resources.
 * tests/real-work.test.ts pins each kind of work.
 */
import { createHook, type HookCallbacks } from "node:async_hooks";
import * as timers from "node:timers";
import { currentScope, type Scope, type ScopeHost } from "../../scope/index.js";

// Taken now, so that fake timers installed later cannot stop the engine.
const { setImmediate, setTimeout, clearTimeout } = timers;

type Resource = Record<string | symbol, unknown>;

/** A sort of real work. `state` is asked between turns, when Node has finished setting the resource up. */
interface Kind {
  readonly name: WorkName;
  /** The resource calls back more than once, so a callback does not end it. */
  readonly lasting?: true;
  state(resource: Resource): "busy" | "resting" | "over";
}

export type WorkName = "setImmediate" | "real timer" | "fs" | "crypto" | "zlib";

const untilDestroyed: Kind["state"] = (resource) => (resource._destroyed === true ? "over" : "busy");
// A synchronous job has the same resource as an asynchronous one, but is given no callback.
const withCallback =
  (field: string): Kind["state"] =>
  (resource) =>
    typeof resource[field] === "function" ? "busy" : "over";

function zlibState(handle: Resource): "busy" | "resting" | "over" {
  const owner = Object.getOwnPropertySymbols(handle).find((key) => key.description === "owner_symbol");
  const stream = handle[owner!] as Resource | undefined;
  if (stream?._handle !== handle) return "over";
  // A stream whose reader has fallen behind keeps its input, and swaps `_read` until it may go on.
  const waitsForReader = stream._read !== (Object.getPrototypeOf(stream) as Resource)._read;
  return handle.buffer && !waitsForReader ? "busy" : "resting";
}

const REAL_TIMER: Kind = {
  name: "real timer",
  lasting: true,
  state: (timer) =>
    timer._destroyed ? "over" : (timer as unknown as NodeJS.Timeout).hasRef() ? "busy" : "resting",
};
const FS_PROMISE: Kind = { name: "fs", state: () => "busy" };
const CRYPTO: Kind = { name: "crypto", state: withCallback("ondone") };
const CRYPTO_JOBS =
  "ARGON2 CHECKPRIME CIPHER DERIVEBITS HASH KEYEXPORT KEYGEN KEYPAIRGEN PBKDF2 RANDOMBYTES RANDOMPRIME SCRYPT SIGN VERIFY";

const KINDS = new Map<string, Kind>([
  ["Immediate", { name: "setImmediate", state: untilDestroyed }],
  ["Timeout", REAL_TIMER],
  ["FSREQCALLBACK", { name: "fs", state: withCallback("oncomplete") }],
  ["FSREQPROMISE", FS_PROMISE],
  ["FILEHANDLECLOSEREQ", FS_PROMISE],
  ["ZLIB", { name: "zlib", lasting: true, state: zlibState }],
  ...CRYPTO_JOBS.split(" ").map((job): [string, Kind] => [`${job}REQUEST`, CRYPTO]),
]);

interface Work {
  readonly kind: Kind;
  readonly resource: { deref(): Resource | undefined };
  /** Where it started, if that is known. */
  readonly owner: Scope | undefined;
  /** How many watchers had been made when it started. */
  readonly era: number;
}

const open = new Map<number, Work>();
let era = 0;
let pruneAt = 256;
let isOwnWork = false;

function stateOf(id: number, work: Work): "busy" | "resting" | "over" {
  const resource = work.resource.deref();
  const state = resource ? work.kind.state(resource) : "over";
  if (state === "over") open.delete(id);
  return state;
}

const callbacks: HookCallbacks & { trackPromises: boolean } = {
  trackPromises: false,
  init(id, type, _trigger, resource) {
    if (isOwnWork || type === "PROMISE") return;
    const kind = KINDS.get(type);
    if (!kind) return;
    const owner = currentScope();
    if (kind === REAL_TIMER && !(owner?.host && (resource as NodeJS.Timeout).hasRef())) return;
    if (open.size >= pruneAt) {
      for (const entry of open) stateOf(...entry);
      pruneAt = open.size * 2 + 256;
    }
    // A lasting resource may be dropped without being closed, and must stay collectable.
    const held = kind.lasting ? new WeakRef(resource as Resource) : { deref: () => resource as Resource };
    open.set(id, { kind, resource: held, owner, era });
  },
  after(id) {
    if (open.size > 0 && !open.get(id)?.kind.lasting) open.delete(id);
  },
};
const hook = createHook(callbacks);

/**
 * One clock's view of real work: what began inside its `scope`, and what began outside every scope
 * after it was made. The second part covers a job that is started before `advance` is called, and
 * is narrowed to one test's work where tests can be told apart.
 */
export class RealWork {
  readonly #era = ++era;
  readonly #host: ScopeHost;
  #caller: Scope | undefined;

  constructor(host: ScopeHost) {
    this.#host = host;
    hook.enable();
  }

  /** Notes which test is asking for time to move. */
  noteCaller(): void {
    this.#caller = currentScope();
  }

  /** The names of the work that is open now. */
  open(): WorkName[] | undefined {
    if (open.size === 0) return undefined;
    const names = new Set<WorkName>();
    for (const [id, work] of open) {
      if (this.#owns(work) && stateOf(id, work) === "busy") names.add(work.kind.name);
    }
    return [...names];
  }

  #owns({ owner, era: born }: Work): boolean {
    return owner?.host === this.#host || (born >= this.#era && owner === this.#caller);
  }
}

/** Whether this process has a TCP connection or a child process open, whose replies cannot be seen. */
export function hasOpenConnection(): boolean {
  return process.getActiveResourcesInfo().some((name) => name === "TCPSocketWrap" || name === "ProcessWrap");
}

/** Queues real immediates that do not count as work. */
export function queueImmediates(callback: () => void, count: number): void {
  isOwnWork = true;
  for (let queued = 0; queued < count; queued++) setImmediate(callback);
  isOwnWork = false;
}

/** Starts a real timer that does not count as work, and gives the function that cancels it. */
export function startRealTimer(callback: () => void, ms: number, keepsProcessAlive = true): () => void {
  isOwnWork = true;
  const timer = setTimeout(callback, ms);
  isOwnWork = false;
  if (!keepsProcessAlive) timer.unref();
  return () => clearTimeout(timer);
}
