/**
 * One clock's view of the real things that virtual time must wait for.
 *
 * Code is *idle* when its microtasks and ticks have run, no fake call waits for its turn, and none of
 * its immediates, fs, crypto, zlib or dns jobs, imports, child processes, workers or sockets is at work.
 */
import { currentScope, type Scope, type ScopeHost } from "../../scope/index.js";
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
  /** Grows as it makes progress. */
  readonly events?: number;
}

/** What is real and open at one moment. */
export interface Sight {
  readonly busy: readonly Activity[];
  /** The program's real timers. */
  readonly timers: readonly RealTimer[];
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
    const isServing = ({ connection, order }: (typeof used)[number]): boolean =>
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
        .map(({ connection }) => ({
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

  /** A pool that is older than the test writes some of the test's queries from no scope. */
  #useOf(connection: Connection): { connection: Connection; order: number } | undefined {
    const orders = [...connection.users.values()]
      .filter((use) => this.#owns(use) || (!use.scope && use.order > this.#order))
      .map(({ order }) => order);
    return orders.length > 0 ? { connection, order: Math.max(...orders) } : undefined;
  }
}
