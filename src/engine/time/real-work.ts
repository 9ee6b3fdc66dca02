/**
 * One clock's view of the real things that virtual time must wait for.
 *
 * Code is *idle* when its microtasks and ticks have run, no fake call waits for its turn, and none of
 * its immediates, fs, crypto, zlib or dns jobs, imports, child processes, workers or sockets is at work.
 */
import { currentScope, runningHosts, type Scope, type ScopeHost } from "../../scope/index.js";
import { jobs, type RealTimer, timers, watchResources } from "./async-resources.js";
import { children, watchChildren } from "./children.js";
import { type Connection, connections, watchConnections } from "./connections.js";
import { nextInOrder, type Origin } from "./origin.js";
import { isProgramsTimer, watchTimerPurposes } from "./timer-purpose.js";

/** Something real that is at work. */
export interface Activity {
  readonly name: string;
  /** What it is, if it may never end: a connection, a process or a worker. */
  readonly openEnded?: object | undefined;
  /** Only another test is known to use it, so its silence is that test's problem. */
  readonly isShared?: boolean;
  /** A server in this process is answering it, so real timers may be that server's. */
  readonly isServed?: boolean;
  /** Grows as it makes progress. */
  readonly events?: number;
}

/** What is real and open at one moment. */
export interface Sight {
  readonly busy: readonly Activity[];
  /** The program's real timers. */
  readonly timers: readonly RealTimer[];
}

/** A connection that holds this clock, and the order of its latest use. */
interface Use {
  readonly connection: Connection;
  readonly order: number;
  readonly isShared: boolean;
}

const NOTHING: Sight = { busy: [], timers: [] };
let isWatching = false;

/**
 * Work is a clock's if it began in a scope that leads to that clock; or after the clock was made, in the
 * scope that asks for time to move. The second part covers a clock that a test makes for itself.
 */
export class RealWork {
  readonly #host: ScopeHost;
  readonly #order = nextInOrder();
  readonly #longestServerTimer: number;
  #caller: Scope | undefined;

  /** A server in this process holds the clock with a timer of up to `longestServerTimer`, while its reply is awaited. */
  constructor(host: ScopeHost, longestServerTimer: number) {
    this.#host = host;
    this.#longestServerTimer = longestServerTimer;
    if (isWatching) return;
    isWatching = true;
    for (const watch of [watchResources, watchTimerPurposes, watchConnections, watchChildren]) watch();
  }

  /** Notes which scope is asking for time to move. */
  noteCaller(): void {
    this.#caller = currentScope();
  }

  look(): Sight {
    if (jobs.all.size + timers.all.size + connections.all.size + children.all.size === 0) return NOTHING;
    const used = connections.list().flatMap((connection) => this.#useOf(connection) ?? []);
    // A server that is older than the test works in no scope. What it starts after a request is for that request.
    const served = used.filter(({ connection }) => connection.peer);
    const firstServed = Math.min(...served.map(({ order }) => order));
    const isOurs = (work: Origin): boolean => this.#owns(work) || (!work.scope && work.order > firstServed);
    const ourTimers = timers.list().filter((timer) => isOurs(timer) && isProgramsTimer(timer));
    const isServing = ({ connection, order }: Use): boolean =>
      connection.peer !== undefined &&
      connection.isOutstanding &&
      ourTimers.some((timer) => timer.order > order && timer.ms <= this.#longestServerTimer);
    const busy: Activity[] = [
      ...jobs.list().filter((job) => isOurs(job) && job.state() === "busy"),
      ...children
        .list()
        .filter((child) => isOurs(child) && child.isBusy)
        .map((child) => ({ name: child.name, openEnded: child.isFinite ? undefined : child })),
      ...used
        .filter((use) => use.connection.isBusy || isServing(use))
        .map(({ connection, isShared }) => ({
          isShared,
          isServed: connection.peer !== undefined,
          name: connection.name,
          openEnded: connection,
          events: connection.events,
        })),
    ];
    return { busy, timers: ourTimers };
  }

  #owns({ scope, order }: Origin): boolean {
    return scope?.host === this.#host || (order > this.#order && scope === this.#caller);
  }

  /**
   * A pool may write the test's queries from another scope, or keep them waiting behind another test's.
   * So a connection to another process holds the clock whichever running code uses it.
   */
  #useOf(connection: Connection): Use | undefined {
    const isCurrent = ({ scope, order }: Origin): boolean =>
      connection.peer
        ? !scope && order > this.#order
        : order > this.#order || runningHosts().has(scope?.host as ScopeHost);
    const uses = [...connection.users.values()].filter((use) => this.#owns(use) || isCurrent(use));
    if (uses.length === 0) return undefined;
    const isShared = uses.every((use) => use.scope && !this.#owns(use));
    return { connection, isShared, order: Math.max(...uses.map(({ order }) => order)) };
  }
}
