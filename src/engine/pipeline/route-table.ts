import { isDeepStrictEqual } from "node:util";
import type { Call } from "./call.js";
import { Script, type ScriptHost } from "./script.js";

/** Which requests a route answers. */
export interface RouteRule<Request, Match> {
  /** Rules with equal keys are one route, so their lists join up. */
  readonly key: unknown;
  /** A request is tried only against the routes in its own buckets. */
  readonly bucket: string;
  /** It has a `when`. */
  readonly isConditional?: boolean;
  /** Names the route in a problem. */
  label(): string;
  /** What the route captures from `request`. Undefined if it does not answer it. */
  match(request: Request): Match | undefined;
}

/** A rule and its answers. */
export interface Route<Rule, Answer> {
  readonly rule: Rule;
  readonly script: Script<Answer>;
  /** When it was last given a list, and a standing answer. 0 for never. */
  listedAt: number;
  standingAt: number;
}

/** Above any count of additions. */
const TIER = 2 ** 40;

/** The one order of precedence: a list that is not used up, then a route with a `when`, then the latest. */
function rankOf({ rule, script, listedAt, standingAt }: Route<RouteRule<never, unknown>, unknown>): number {
  const conditional = rule.isConditional ? TIER : 0;
  if (script.left > 0) return 2 * TIER + conditional + listedAt;
  return standingAt && conditional + standingAt;
}

type RequestOf<Rule> = Rule extends RouteRule<infer Request, unknown> ? Request : never;
type MatchOf<Rule> = Rule extends RouteRule<never, infer Match> ? Match : never;

/** Scripts that answer by what is asked: HTTP routes, commands, and a method's arguments. */
export class RouteTable<Rule extends RouteRule<never, unknown>, Answer> {
  /** In the order of first adding. */
  readonly routes: Route<Rule, Answer>[] = [];
  readonly #host: ScriptHost;
  readonly #noun: string;
  readonly #byText = new Map<unknown, Route<Rule, Answer>>();
  readonly #buckets = new Map<string, Route<Rule, Answer>[]>();
  #added = 0;

  /** `noun` is the word for one answer. */
  constructor(host: ScriptHost, noun: string) {
    this.#host = host;
    this.#noun = noun;
  }

  /** With `times`, queues each answer that often. Without, the one answer stands. Gives the route's script. */
  add(rule: Rule, answers: readonly Answer[], times: number | undefined): Script<Answer> {
    const route = this.#find(rule) ?? this.#create(rule);
    for (const answer of answers) route.script.add(answer, times);
    route[times === undefined ? "standingAt" : "listedAt"] = ++this.#added;
    return route.script;
  }

  /** Takes the next answer for `request`, if a route has one. `call` is as for `Script#next`. */
  take(
    request: RequestOf<Rule>,
    buckets: readonly string[],
    call?: Call,
  ): { answer: Answer; match: MatchOf<Rule> } | undefined {
    let best: Route<Rule, Answer> | undefined;
    let bestMatch: unknown;
    let bestRank = 0;
    for (const bucket of buckets) {
      const routes = this.#buckets.get(bucket);
      for (let at = (routes?.length ?? 0) - 1; at >= 0; at--) {
        const route = routes![at]!;
        const rank = rankOf(route);
        const match = rank > bestRank ? route.rule.match(request as never) : undefined;
        if (match === undefined) continue;
        best = route;
        bestMatch = match;
        bestRank = rank;
      }
    }
    return best && { answer: best.script.next(call)!, match: bestMatch as MatchOf<Rule> };
  }

  inBuckets(buckets: readonly string[]): Route<Rule, Answer>[] {
    return buckets.flatMap((bucket) => this.#buckets.get(bucket) ?? []);
  }

  /** The routes that match `request`, whether or not they have an answer left, best first. */
  matching(request: RequestOf<Rule>, buckets: readonly string[]): Route<Rule, Answer>[] {
    return this.inBuckets(buckets)
      .filter(({ rule }) => rule.match(request as never) !== undefined)
      .sort((a, b) => rankOf(b) - rankOf(a));
  }

  #find({ key, bucket }: Rule): Route<Rule, Answer> | undefined {
    if (typeof key === "string") return this.#byText.get(key);
    return this.#buckets.get(bucket)?.find(({ rule }) => isDeepStrictEqual(rule.key, key));
  }

  #create(rule: Rule): Route<Rule, Answer> {
    const script = new Script<Answer>(this.#host, () => rule.label(), this.#noun);
    const route = { rule, script, listedAt: 0, standingAt: 0 };
    this.routes.push(route);
    if (typeof rule.key === "string") this.#byText.set(rule.key, route);
    if (!this.#buckets.get(rule.bucket)?.push(route)) this.#buckets.set(rule.bucket, [route]);
    return route;
  }
}
