import { isDeepStrictEqual } from "node:util";
import type { Engine } from "../../engine/engine.js";
import { count } from "../../engine/render.js";
import type { Script } from "../../engine/script.js";
import { badArgument } from "../../rules/fields.js";
import { anyArgs, type Argv, fits, isPattern, isText, showArgv } from "./argv.js";
import { checkResult, type CommandReply } from "./reply.js";

interface Route {
  readonly argv: Argv;
  readonly script: Script<CommandReply>;
  /** How many answers have been queued, used or not. */
  listed: number;
}

const CLOSEST_SHOWN = 3;

function matches({ argv }: Route, words: readonly string[]): boolean {
  return (
    (argv.at(-1) === anyArgs || argv.length === words.length) &&
    argv.every((pattern, at) => fits(pattern, words[at]))
  );
}

/** Exact words count most, then patterns, then having no open end. */
function narrowness({ argv }: Route): number {
  return argv.reduce((sum, word) => sum + (isText(word) ? 4 : word === anyArgs ? -1 : 2), 0);
}

/** The scripted commands of one fake. */
export class CommandScripts {
  readonly #engine: Engine;
  /** Those with only exact words, by their JSON. */
  readonly #exact = new Map<string, Route>();
  /** The others: narrowest first, and among equals, latest first. */
  #open: Route[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(argv: Argv, reply: CommandReply | readonly CommandReply[], times: number | undefined): void {
    const isValid =
      Array.isArray(argv) &&
      argv.length > 0 &&
      argv.every((word, at) => isPattern(word) || (word === anyArgs && at === argv.length - 1));
    if (!isValid) {
      throw badArgument(
        'subprocess.command takes the program and its arguments as a list, such as ["git", "status"]. ' +
          "Each is a string, a RegExp or an asymmetric matcher, and the last may be anyArgs.",
      );
    }
    const isList = Array.isArray(reply);
    if (isList && times !== undefined)
      throw badArgument("subprocess.command takes a list or `times`, not both.");
    const replies = [reply].flat().map((one) => (typeof one === "function" ? one : checkResult(one)));
    const route = this.#routeFor([...argv]);
    const uses = isList ? 1 : times;
    for (const one of replies) route.script.add(one, uses);
    route.listed += replies.length * (uses ?? 0);
  }

  /** The next reply for a command. If there is none, that is a problem. */
  next(words: readonly string[]): CommandReply {
    const exact = this.#exact.get(JSON.stringify(words));
    const routes = [...(exact ? [exact] : []), ...this.#open.filter((route) => matches(route, words))];
    const route =
      routes.find(({ script, listed }) => script.used < listed) ??
      routes.find(({ script }) => script.hasNext);
    if (route) return route.script.next()!;
    const { problems, secrets } = this.#engine;
    const shown = showArgv(words, secrets);
    if (routes[0]) {
      throw problems.report(
        "exhausted",
        `The command ${shown} came after its script of ${count(routes[0].listed, "reply")} ran out. Add one to the list, or find the extra call.`,
      );
    }
    throw problems.report(
      "unscripted",
      `No script for the command ${shown}. ${this.#closest(words)}Add one with subprocess.command(argv, reply).`,
    );
  }

  #routeFor(argv: Argv): Route {
    const key = argv.every(isText) ? JSON.stringify(argv) : undefined;
    const known = key
      ? this.#exact.get(key)
      : this.#open.find((route) => isDeepStrictEqual(route.argv, argv));
    if (known) return known;
    const label = `The command ${showArgv(argv, this.#engine.secrets)}`;
    const route = { argv, script: this.#engine.script<CommandReply>(label, "reply"), listed: 0 };
    if (key) this.#exact.set(key, route);
    else this.#open = [route, ...this.#open].sort((a, b) => narrowness(b) - narrowness(a));
    return route;
  }

  /** Scripts for the same program come first, then those with the most words in common. */
  #closest(words: readonly string[]): string {
    const likeness = ({ argv }: Route): number =>
      argv.filter((pattern) => words.some((word) => fits(pattern, word))).length /
        Math.max(argv.length, words.length) +
      Number(fits(argv[0]!, words[0]));
    const closest = [...this.#exact.values(), ...this.#open]
      .map((route) => ({ route, score: likeness(route) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, CLOSEST_SHOWN)
      .map(({ route }) => showArgv(route.argv, this.#engine.secrets));
    return closest.length > 0 ? `Closest: ${closest.join(", ")}. ` : "";
  }
}
