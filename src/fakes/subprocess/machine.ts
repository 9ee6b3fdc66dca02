import type { Engine } from "../../engine/index.js";
import type { ExitStatus, RunResult } from "../../ports/subprocess.js";
import { type Launch, overflowError, spawnError, unlessRejected } from "../../port-logic/subprocess.js";
import { type ProcessEvents, Supervisor } from "../../port-logic/supervisor.js";
import { TextPipe } from "../../port-logic/text-pipe.js";
import { ScriptedProcess } from "./process.js";
import type { Command, CommandReply, CommandResult } from "./reply.js";
import { CommandScripts } from "./scripts.js";

const FIRST_PID = 1000;

const ENTER = Symbol.for("stillport.enter");

/** Why a process could not start in this directory of the fake disk. It leaves no line in the journal. */
function enterError(engine: Engine, path: string): CommandResult["error"] {
  return (engine.ports as { fs: { [ENTER](path: string): CommandResult["error"] } }).fs[ENTER](path);
}

/** Starts scripted processes, and keeps the record of them. */
export class Machine {
  readonly commands: Command[] = [];
  readonly running = new Set<Command>();
  readonly scripts: CommandScripts;
  readonly #engine: Engine;

  #hint: string | undefined;

  constructor(engine: Engine) {
    engine.addHint(() => this.#hint);
    this.#engine = engine;
    this.scripts = new CommandScripts(engine);
  }

  /** With `standIn`, the process plays that in place of its script, and is not recorded. */
  supervise(launch: Launch, standIn?: CommandReply): Supervisor {
    const { time } = this.#engine;
    return new Supervisor(launch, {
      start: (_launch, events) => {
        const process = this.#create(launch, events, standIn);
        void time.turns.next().then(() => process.start());
        return process;
      },
      after(ms, fire) {
        const timer = time.schedule(`subprocess.${launch.method}'s timeout`, ms, fire);
        return () => time.timers.remove(timer);
      },
    });
  }

  runSync(launch: Launch): RunResult {
    const pipes = { stdout: new TextPipe(launch.encoding), stderr: new TextPipe(launch.encoding) };
    let status: ExitStatus = { exitCode: null, signal: "SIGKILL" };
    let failure: Error | undefined;
    const process = this.#create(launch, {
      printed: (stream, bytes) => pipes[stream].write(bytes),
      exited: (ended) => (status = ended),
      closed: () => {},
      failed: (error) => (failure = error),
    });
    process.feed(launch.stdin ?? "");
    process.start();
    if (failure) throw failure;
    const isLate = process.die();
    const isOverflowing = pipes.stdout.unread + pipes.stderr.unread > launch.maxBuffer;
    pipes.stdout.end();
    pipes.stderr.end();
    const result = { ...status, stdout: pipes.stdout.take(), stderr: pipes.stderr.take() };
    if (isOverflowing) throw Object.assign(overflowError(launch.command), result);
    if (isLate) throw Object.assign(spawnError("ETIMEDOUT", launch), result);
    return unlessRejected(launch, result);
  }

  /** The reply of a program whose `cwd` cannot be entered. */
  #barred({ cwd, hasOwnCwd }: Launch): CommandReply | undefined {
    const error = hasOwnCwd && enterError(this.#engine, cwd!);
    if (!error) return undefined;
    this.#hint = `A command did not start, because its cwd ${JSON.stringify(cwd)} is no directory on the fake disk (${error}). Create it with fs.mkdirSync(path, { recursive: true }).`;
    return { error };
  }

  /** Counts a command that was answered without a process. */
  record(launch: Launch): void {
    this.commands.push({ ...this.#commandOf(launch), stdin: Buffer.from(launch.stdin ?? "").toString() });
  }

  #commandOf(launch: Launch): Command {
    const engine = this.#engine;
    const { command: program, args, cwd } = launch;
    const command = {
      command: program,
      args,
      cwd: cwd!,
      env: { ...launch.env },
      stdin: "",
      time: engine.time.now,
    };
    engine.redactor.addVariables(command.env);
    engine.redactor.addWords([program, ...args]);
    return command;
  }

  #create(launch: Launch, events: ProcessEvents, standIn?: CommandReply): ScriptedProcess {
    const engine = this.#engine;
    const command = this.#commandOf(launch);
    const reply = standIn ?? this.#barred(launch) ?? this.scripts.next([command.command, ...command.args]);
    const process = new ScriptedProcess(
      engine,
      {
        launch,
        reply,
        command,
        pid: FIRST_PID + this.commands.length,
        onDeath: () => this.running.delete(command),
      },
      events,
    );
    if (standIn) return process;
    this.commands.push(command);
    this.running.add(command);
    return process;
  }
}
