import { count, type Engine, type RouteRule, RouteTable, type Times } from "../../engine/index.js";
import { ANYTHING, badArgument, checkFields } from "../../options/index.js";
import { anyArgs, type Argv, fits, isPattern, isText, showArgv } from "./argv.js";
import { checkResult, type CommandReply } from "./reply.js";

interface Rule extends RouteRule<readonly string[], true> {
  readonly argv: Argv;
}

const CLOSEST_SHOWN = 3;

function matches(argv: Argv, words: readonly string[]): boolean {
  return (
    (argv.at(-1) === anyArgs || argv.length === words.length) &&
    argv.every((pattern, at) => fits(pattern, words[at]))
  );
}

/** The scripted commands of one fake. */
export class CommandScripts {
  readonly #engine: Engine;
  /** A script with only exact words has a bucket of its own. The others share one. */
  readonly #table: RouteTable<Rule, CommandReply>;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#table = new RouteTable(engine, "reply");
  }

  add(argv: Argv, reply: CommandReply | readonly CommandReply[], options: Times = {}): void {
    checkFields("The options of subprocess.command", options, { times: ANYTHING });
    const { times } = options;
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
    this.#table.add(this.#ruleFor([...argv]), replies, isList ? 1 : times);
  }

  /** The next reply for a command. If there is none, that is a problem. */
  next(words: readonly string[]): CommandReply {
    const buckets = ["", JSON.stringify(words)];
    const found = this.#table.take(words, buckets);
    if (found) return found.answer;
    const [spent] = this.#table.matching(words, buckets);
    const { problems, redactor } = this.#engine;
    const shown = showArgv(words, redactor);
    if (spent) {
      throw problems.report(
        "exhausted",
        `The command ${shown} came after its script of ${count(spent.script.used, "reply")} ran out. Add one to the list, or find the extra call.`,
      );
    }
    throw problems.report(
      "unscripted",
      `No script for the command ${shown}. ${this.#closest(words)}Add one with subprocess.command(argv, reply).`,
    );
  }

  #ruleFor(argv: Argv): Rule {
    const bucket = argv.every(isText) ? JSON.stringify(argv) : "";
    return {
      argv,
      bucket,
      key: bucket || argv,
      label: () => `The command ${showArgv(argv, this.#engine.redactor)}`,
      match: (words) => matches(argv, words) || undefined,
    };
  }

  /** Scripts for the same program come first, then those with the most words in common. */
  #closest(words: readonly string[]): string {
    const likeness = ({ argv }: Rule): number =>
      argv.filter((pattern) => words.some((word) => fits(pattern, word))).length /
        Math.max(argv.length, words.length) +
      Number(fits(argv[0]!, words[0]));
    const closest = this.#table.routes
      .map(({ rule }) => ({ rule, score: likeness(rule) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, CLOSEST_SHOWN)
      .map(({ rule }) => showArgv(rule.argv, this.#engine.redactor));
    return closest.length > 0 ? `Closest: ${closest.join(", ")}. ` : "";
  }
}
