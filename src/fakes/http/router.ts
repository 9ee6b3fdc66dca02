import {
  clip,
  count,
  type Engine,
  likenessTo,
  type Problem,
  type RouteRule,
  RouteTable,
  show,
} from "../../engine/index.js";
import { ENDING, type Params, type Pattern, bucketsOf } from "./pattern.js";
import { hasFieldsOf } from "./request-fields.js";
import type { HttpRouteOptions, RecordedRequest } from "./types.js";

/** The method of a route that takes any. */
export const ANY = "ALL";
const CONTROLS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
const CLOSEST_SHOWN = 3;
const LONGEST_SHOWN = 300;
/** Code that keeps missing must not spend minutes on hints that nobody will read. */
const MOST_COMPARISONS = 100_000;

/** A request, as routes are tried against it. */
interface Asked {
  readonly method: string;
  readonly url: URL;
  /** All of it, for a route with a `when`. */
  whole(): RecordedRequest;
}

interface Rule extends RouteRule<Asked, Params> {
  readonly method: string;
  readonly pattern: Pattern;
}

/** The routes of one HTTP fake. */
export class Router<T> {
  readonly #engine: Engine;
  readonly #table: RouteTable<Rule, T>;
  #longestBucket = 0;
  #hasEndings = false;
  #comparisons = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#table = new RouteTable(engine, "reply");
  }

  /** With `times`, queues each answer that often. Without, the one answer stands. */
  add(method: string, pattern: Pattern, answers: readonly T[], { times, when }: HttpRouteOptions): void {
    const name = `${method} ${pattern.text}`;
    const rule: Rule = {
      method,
      pattern,
      key: when ? [name, when] : name,
      bucket: pattern.bucket,
      isConditional: when !== undefined,
      label: () => `The route ${this.#showRule(rule)}`,
      match(asked) {
        const params = accepts(rule, asked.method) ? pattern.match(asked.url) : undefined;
        return params && (!when || hasFieldsOf(when, asked.whole())) ? params : undefined;
      },
    };
    this.#table.add(rule, answers, times);
    this.#longestBucket = Math.max(this.#longestBucket, pattern.bucket.length);
    this.#hasEndings ||= pattern.bucket.includes(ENDING);
  }

  take(asked: Asked): { answer: T; match: Params } | undefined {
    return this.#table.take(asked, this.#bucketsOf(asked.url));
  }

  /** Whether any route, spent or not, is for this method and URL. */
  covers(method: string, url: URL): boolean {
    return this.#table
      .inBuckets(this.#bucketsOf(url))
      .some(({ rule }) => accepts(rule, method) && rule.pattern.match(url));
  }

  /** Reports a request that `take` had no answer for. */
  reportMiss(asked: Asked): Problem {
    const { problems } = this.#engine;
    const { method, url } = asked;
    const request = this.#show(method, url.href);
    const [spent] = this.#table.matching(asked, this.#bucketsOf(url));
    if (spent) {
      return problems.report(
        "exhausted",
        `${request} came after the ${count(spent.script.used, "reply")} of ${this.#showRule(spent.rule)} ran out. ` +
          "Lengthen the list, add a single reply to answer the rest, or find the extra request.",
      );
    }
    const control = CONTROLS.includes(method) ? method.toLowerCase() : "all";
    return problems.report(
      "unscripted",
      `No route for ${request}.${this.#hint(method, url)} Add one with http.${control}().`,
    );
  }

  #bucketsOf(url: URL): string[] {
    return bucketsOf(url, this.#longestBucket, this.#hasEndings);
  }

  #hint(method: string, url: URL): string {
    const { routes } = this.#table;
    if (routes.length === 0) return " There are no routes.";
    if (this.#comparisons >= MOST_COMPARISONS) return "";
    this.#comparisons += routes.length;
    const likeness = likenessTo(url.href);
    const closest = routes
      .map(({ rule }) => ({
        rule,
        score: rule.pattern.match(url) ? 2 : likeness(rule.pattern.text) + (accepts(rule, method) ? 0.05 : 0),
      }))
      .sort((a, b) => b.score - a.score)
      .slice(0, CLOSEST_SHOWN)
      .map(({ rule }) => this.#showRule(rule));
    return ` Closest: ${closest.join(", ")}.`;
  }

  #showRule({ method, pattern, key, isConditional }: Rule): string {
    const when = isConditional ? ` when ${show((key as unknown[])[1], this.#engine.redactor)}` : "";
    return `${this.#show(method, pattern.text)}${when}`;
  }

  #show(method: string, url: string): string {
    return `${method} ${clip(url, LONGEST_SHOWN, this.#engine.redactor)}`;
  }
}

function accepts(rule: Rule, method: string): boolean {
  return rule.method === method || rule.method === ANY;
}
