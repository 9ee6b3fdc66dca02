import type { Engine } from "../../engine/index.js";
import type { ExitStatus, RunResult } from "../../ports/subprocess.js";
import { type Launch, overflowError, spawnError } from "../../port-logic/subprocess.js";
import { type ProcessEvents, Supervisor } from "../../port-logic/supervisor.js";
import { TextPipe } from "../../port-logic/text-pipe.js";
import { ScriptedProcess } from "./process.js";
import type { Command, CommandReply } from "./reply.js";
import { CommandScripts } from "./scripts.js";

const FIRST_PID = 1000;

/** Starts scripted processes, and keeps the record of them. */
export class Machine {
  readonly commands: Command[] = [];
  readonly running = new Set<Command>();
  readonly scripts: CommandScripts;
  readonly #engine: Engine;

  constructor(engine: Engine) {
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
    return result;
  }

  #create(launch: Launch, events: ProcessEvents, standIn?: CommandReply): ScriptedProcess {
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
    const reply = standIn ?? this.scripts.next([program, ...args]);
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
