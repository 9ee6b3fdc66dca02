import { entry, hasFields, matches, stated, type Engine } from "../engine/index.js";
import type { Command, FakeSubprocess } from "../fakes/index.js";
import type { Subprocess } from "../ports/subprocess.js";
import { A_NUMBER, aList, anObjectOf, aText, STATE_PART } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** A command in full, or only its program and arguments: `["git", "status"]`. */
export type ExpectedCommand = Partial<Command> | readonly string[];

const WORDS = aList(aText());
const FIELDS = {
  command: aText(),
  args: WORDS,
  cwd: aText(),
  env: anObjectOf(aText()),
  stdin: aText(),
  time: A_NUMBER,
};

const keyOf = (command: unknown, args: unknown): string =>
  `${command}\0${Array.isArray(args) ? args.join("\0") : ""}`;

/** The `cwd` option that each command was started with. The nth run of a command line is the nth call for it. */
function chosenDirectories(engine: Engine, commands: readonly Command[]): Map<Command, string | undefined> {
  const calls = engine.calls.filter(({ port }) => port === "subprocess");
  const given = new Map<string, (string | undefined)[]>();
  for (const call of calls.reverse()) {
    const [command, args, options] = call.args as Parameters<Subprocess["run"]>;
    const key = keyOf(command, args);
    if (!given.get(key)?.push(options?.cwd?.toString())) given.set(key, [options?.cwd?.toString()]);
  }
  return new Map(commands.map((run) => [run, given.get(keyOf(run.command, run.args))?.pop()]));
}

export function checkRun(subject: unknown, expected: unknown, isNot = false): Verdict {
  const engine = engineBehind(subject, "toHaveRun", "subprocess");
  const { commands } = subject as FakeSubprocess;
  let chosen: Map<Command, string | undefined> | undefined;
  const kind: RecordKind<Command> = {
    matcher: "toHaveRun",
    what: "The commands run",
    example: '[["git", "status"]] or [{ command, args, cwd }]',
    fields: FIELDS,
    short: ["a list of the program and its arguments", (item) => WORDS[1](item) && !matches([], item)],
    objection: ({ command }) => (command === undefined ? `it has no \`command\`. ${STATE_PART}` : undefined),
    inShort: ({ command, args }) => [command, ...args],
    inFull(run, wanted) {
      const { command, args, env, stdin } = run;
      const cwd = (chosen ??= chosenDirectories(engine, commands)).get(run);
      const given = {
        command,
        ...(args.length > 0 && { args }),
        // It may be stated as the code wrote it, or as the absolute path that it led to.
        ...(cwd !== undefined && { cwd: stated(wanted)["cwd"] === cwd ? cwd : run.cwd }),
        ...(hasFields(env) && { env }),
        ...(stdin !== "" && { stdin }),
      };
      return entry(given, run);
    },
  };
  return checkRecords(kind, engine, commands, expected, isNot);
}
