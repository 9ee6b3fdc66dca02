import type { Engine } from "../../engine/engine.js";
import type { Problem } from "../../engine/problems.js";
import { clip, count } from "../../engine/render.js";
import type { Script } from "../../engine/script.js";
import { isSecretName, MASK } from "../../engine/secrets.js";
import { ENDING, type Params, type Pattern, shelvesOf } from "./pattern.js";

/** The method of a route that takes any. */
export const ANY = "ALL";
const CONTROLS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
const CLOSEST_SHOWN = 3;
const LONGEST_SHOWN = 300;
/** Code that keeps missing must not spend minutes on hints that nobody will read. */
const MOST_COMPARISONS = 100_000;

interface Route<T> {
  readonly method: string;
  readonly pattern: Pattern;
  readonly script: Script<T>;
  /** How many listed answers it has been given. */
  listed: number;
  /** When it was last given a list, and a standing answer. 0 for never. */
  listedAt: number;
  standingAt: number;
}

/** A URL or a pattern, with the values of secret query parameters masked. */
export function showUrl(url: string): string {
  return url.replace(/([?&])([^=&?]*)=[^&]*/g, (pair, mark: string, name: string) =>
    isSecretName(name) ? `${mark}${name}=${MASK}` : pair,
  );
}

function pairsOf(text: string): Set<string> {
  return new Set(Array.from(text.slice(1, LONGEST_SHOWN), (_letter, at) => text.slice(at, at + 2)));
}

/** From 0 to 1: the share of pairs of letters that two texts have in common. */
function likeness(pairs: Set<string>, text: string): number {
  const others = [...pairsOf(text)];
  return (2 * others.filter((pair) => pairs.has(pair)).length) / (pairs.size + others.length);
}

/** Finds the latest route that matches a request and has an answer left. */
export class Router<T> {
  readonly #engine: Engine;
  readonly #routes = new Map<string, Route<T>>();
  readonly #shelves = new Map<string, Route<T>[]>();
  #longestShelf = 0;
  #hasEndings = false;
  #added = 0;
  #comparisons = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** With `times`, queues each answer that often. Without, the one answer stands. */
  add(method: string, pattern: Pattern, answers: readonly T[], times: number | undefined): void {
    const route = this.#routes.get(`${method} ${pattern.text}`) ?? this.#create(method, pattern);
    for (const answer of answers) route.script.add(answer, times);
    route.listed += answers.length * (times ?? 0);
    route[times === undefined ? "standingAt" : "listedAt"] = ++this.#added;
  }

  take(method: string, url: URL): { answer: T; params: Params } | undefined {
    let best: Route<T> | undefined;
    let bestParams!: Params;
    let bestRank = 0;
    for (const shelf of shelvesOf(url, this.#longestShelf, this.#hasEndings)) {
      const routes = this.#shelves.get(shelf);
      for (let at = (routes?.length ?? 0) - 1; at >= 0; at--) {
        const route = routes![at]!;
        const rank = Math.max(route.standingAt, route.script.used < route.listed ? route.listedAt : 0);
        const params = rank > bestRank && accepts(route, method) && route.pattern.match(url);
        if (!params) continue;
        best = route;
        bestParams = params;
        bestRank = rank;
      }
    }
    return best && { answer: best.script.next()!, params: bestParams };
  }

  /** Reports a request that `take` had no answer for. */
  reportMiss(method: string, url: URL): Problem {
    const { problems } = this.#engine;
    const request = this.#show(method, url.href);
    const spent = shelvesOf(url, this.#longestShelf, this.#hasEndings)
      .flatMap((shelf) => this.#shelves.get(shelf) ?? [])
      .find((route) => accepts(route, method) && route.pattern.match(url));
    if (spent) {
      return problems.report(
        "exhausted",
        `${request} came after the ${count(spent.listed, "reply")} of ${this.#show(spent.method, spent.pattern.text)} ran out. ` +
          "Lengthen the list, add a single reply to answer the rest, or find the extra request.",
      );
    }
    const control = CONTROLS.includes(method) ? method.toLowerCase() : "all";
    return problems.report(
      "unscripted",
      `No route for ${request}.${this.#hint(method, url)} Add one with http.${control}().`,
    );
  }

  #hint(method: string, url: URL): string {
    if (this.#routes.size === 0) return " There are no routes.";
    if (this.#comparisons >= MOST_COMPARISONS) return "";
    this.#comparisons += this.#routes.size;
    const pairs = pairsOf(url.href);
    const closest = [...this.#routes.values()]
      .map((route) => ({
        route,
        score: route.pattern.match(url)
          ? 2
          : likeness(pairs, route.pattern.text) + (accepts(route, method) ? 0.05 : 0),
      }))
      .sort((a, b) => b.score - a.score)
      .slice(0, CLOSEST_SHOWN)
      .map(({ route }) => this.#show(route.method, route.pattern.text));
    return ` Closest: ${closest.join(", ")}.`;
  }

  #show(method: string, url: string): string {
    return `${method} ${clip(showUrl(url), LONGEST_SHOWN, this.#engine.secrets)}`;
  }

  #create(method: string, pattern: Pattern): Route<T> {
    const script = this.#engine.script<T>(`The route ${method} ${showUrl(pattern.text)}`, "reply");
    const route = { method, pattern, script, listed: 0, listedAt: 0, standingAt: 0 };
    this.#routes.set(`${method} ${pattern.text}`, route);
    if (!this.#shelves.has(pattern.shelf)) this.#shelves.set(pattern.shelf, []);
    this.#shelves.get(pattern.shelf)!.push(route);
    this.#longestShelf = Math.max(this.#longestShelf, pattern.shelf.length);
    this.#hasEndings ||= pattern.shelf.includes(ENDING);
    return route;
  }
}

function accepts(route: Route<unknown>, method: string): boolean {
  return route.method === method || route.method === ANY;
}
