import { currentScope, type Scope, type ScopeHost } from "../../scope/index.js";

/** Real work that time was told to wait for. */
export interface Hold {
  readonly label: string;
  /** How many of its callbacks into the program are under way. Time may move for those. */
  callbacks: number;
  /** It seems to wait for a lock that such a callback has. */
  isBlocked?: boolean;
}

/** The scope of such work. The hold speaks for all that starts in it. */
export interface HeldScope extends Scope {
  readonly hold: Hold;
}

/** Where and when a piece of real work began. */
export interface Origin {
  readonly scope: Scope | undefined;
  /** Its place among all origins. */
  readonly order: number;
}

let count = 0;

/** A place in the order of origins, after all that have begun. */
export const nextInOrder = (): number => ++count;

/** The held scope that `scope` is, or lies in. */
export function heldScopeOf(scope: Scope | undefined): HeldScope | undefined {
  for (let outer = scope; outer?.isReal && outer.host === scope!.host; outer = outer.parent)
    if ((outer as Partial<HeldScope>).hold) return outer as HeldScope;
  return undefined;
}

const touchedReal = new WeakSet<ScopeHost>();

/** Whether work that ends in no fixed order has begun in a scope of `host`. */
export const hasTouchedReal = (host: ScopeHost): boolean => touchedReal.has(host);

/** The origin of work that begins now. Undefined under a hold. `isOrderly` work always ends in the same order. */
export function originNow(isOrderly = false): Origin | undefined {
  const scope = currentScope();
  if (!isOrderly && scope?.host) touchedReal.add(scope.host);
  return heldScopeOf(scope) ? undefined : { scope, order: nextInOrder() };
}

/** Real work that is open, by id. What has ended is dropped whenever it is met, and as the table grows. */
export class OpenWork<Key, Work> {
  readonly all = new Map<Key, Work>();
  readonly #isOver: (work: Work) => boolean;
  #pruneAt = 256;

  constructor(isOver: (work: Work) => boolean) {
    this.#isOver = isOver;
  }

  add(key: Key, work: Work): void {
    if (this.all.size >= this.#pruneAt) this.#pruneAt = this.list().length * 2 + 256;
    this.all.set(key, work);
  }

  list(): Work[] {
    for (const [key, work] of this.all) if (this.#isOver(work)) this.all.delete(key);
    return [...this.all.values()];
  }
}
