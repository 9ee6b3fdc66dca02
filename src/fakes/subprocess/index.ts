import { posix } from "node:path";
import { type Call, type Engine, type Entry, type Times, withGetter } from "../../engine/index.js";
import type { Child, RunOptions, Subprocess } from "../../ports/subprocess.js";
import { isRecord } from "../../options/index.js";
import { type Launch, toLaunch } from "../../port-logic/subprocess.js";
import { killFaults } from "./failures.js";
import { Machine } from "./machine.js";
import type { Command, CommandReply } from "./reply.js";
import type { Argv } from "./argv.js";
import { subprocessTraits } from "./traits.js";

/** Programs that the test scripts. It never starts a process. */
export interface FakeSubprocess extends Subprocess {
  /**
   * Scripts a command, given as the program and its arguments. A single reply answers every time;
   * a list, or `times`, is used up in order and goes first. A command with no script is a problem.
   */
  command(argv: Argv, reply: CommandReply | readonly CommandReply[], options?: Times): void;
  /** The scripted commands that the code has started, or tried to, in order. */
  readonly commands: readonly Command[];
  /** Those whose process has not ended. */
  readonly running: readonly Command[];
}

type Arguments = Parameters<Subprocess["run"]>;

export function createFakeSubprocess(engine: Engine, cwd: () => string): FakeSubprocess {
  const machine = new Machine(engine);
  /** What `run` would have read at its call, though its effect comes on a later turn. */
  const atCall = new WeakMap<Call, { readonly cwd: string; readonly env: RunOptions["env"] }>();

  function launchOf(method: keyof Subprocess, call: Arguments, base = cwd()): Launch {
    const launch = toLaunch(method, ...call);
    return { ...launch, cwd: posix.resolve(base, launch.cwd ?? "") };
  }

  const effects: Subprocess = {
    run(this: Entry, ...call) {
      const { cwd: base, env } = atCall.get(this)!;
      const launch = launchOf("run", call, base);
      // Time spent at a hold counts against the timeout.
      const timeout = launch.timeout && Math.max(launch.timeout - (engine.time.elapsed - this.start), 1);
      return machine.supervise({ ...launch, env, timeout }).result();
    },
    runSync: (...call) => machine.runSync(launchOf("runSync", call)),
    spawn: (...call) => machine.supervise(launchOf("spawn", call)).child(),
  };
  const doomed = ({ args }: Call): Child =>
    machine.supervise(launchOf("spawn", args as Arguments), { signal: "SIGKILL" }).child();

  const subprocess = engine.fake(
    "subprocess",
    effects,
    (method) => (method === "run" ? "deferred" : "prompt"),
    {
      ...subprocessTraits(engine.redactor),
      faults: () => killFaults(doomed),
      onAnswer(call, args) {
        const { cwd: base, env } = atCall.get(call)!;
        const launch = launchOf(call.method as keyof Subprocess, args as Arguments, base);
        return () => machine.record({ ...launch, env });
      },
      onCall(call) {
        const options = call.args[2];
        // The journal's snapshot does not copy `process.env`, which is not a plain object.
        atCall.set(call, { cwd: cwd(), env: isRecord(options) ? { ...(options as RunOptions).env } : {} });
      },
    },
    {
      command: (argv: Argv, reply: CommandReply | readonly CommandReply[], options?: Times): void =>
        machine.scripts.add(argv, reply, options),
      commands: machine.commands,
    },
  );
  return withGetter(subprocess, "running", (): Command[] => [...machine.running]);
}
