import { StringDecoder } from "node:string_decoder";
import type { Engine, Timer } from "../../engine/index.js";
import type { ExitStatus } from "../../ports/subprocess.js";
import { badArgument } from "../../options/index.js";
import { type Launch, SIGNAL, spawnError } from "../../port-logic/subprocess.js";
import type { Process, ProcessEvents } from "../../port-logic/supervisor.js";
import { TextPipe } from "../../port-logic/text-pipe.js";
import { checkResult, type Command, type CommandReply, type CommandResult, type Program } from "./reply.js";
import { readsSecret, showArgv } from "./argv.js";

/** Signals that do nothing to a running process unless it catches them. */
const HARMLESS = new Set(["SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH"]);
/** Signals that suspend a process. */
const SUSPENDING = new Set(["SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"]);

/** How much of a secret input is remembered for masking. Each line slows every later mask. */
const SECRET_INPUT = 100_000;

/** All that makes one scripted process. */
export interface ProcessPlan {
  readonly launch: Launch;
  readonly reply: CommandReply;
  /** Its line in `commands`, whose `stdin` grows as the caller writes. */
  readonly command: Omit<Command, "stdin"> & { stdin: string };
  readonly pid: number;
  onDeath(): void;
}

/** A process that plays a reply, in virtual time. */
export class ScriptedProcess implements Process {
  readonly pid: number | undefined;
  readonly #engine: Engine;
  readonly #plan: ProcessPlan;
  readonly #events: ProcessEvents;
  readonly #input = new TextPipe();
  readonly #inputDecoder = new StringDecoder();
  readonly #timers = new Set<Timer>();
  readonly #listeners: { readonly signal: NodeJS.Signals; readonly listener: () => unknown }[] = [];
  #isRunning = true;
  #hasStarted = false;
  #isKilledEarly = false;

  constructor(engine: Engine, plan: ProcessPlan, events: ProcessEvents) {
    this.#engine = engine;
    this.#plan = plan;
    this.#events = events;
    this.pid = typeof plan.reply === "object" && plan.reply.error ? undefined : plan.pid;
  }

  /** Plays the reply, up to its first wait. */
  start(): void {
    if (this.#isKilledEarly) return;
    this.#hasStarted = true;
    const { reply, command, launch } = this.#plan;
    if (typeof reply !== "function") return this.#play(reply);
    this.#guard(() => {
      const play = (result: CommandResult | void): void => this.#play(checkResult(result ?? {}));
      const result = reply(command, this.#program());
      if (!(result instanceof Promise)) return play(result);
      if (launch.method === "runSync")
        this.#refuse("has an async reply, which runSync cannot wait for. Use `duration`.");
      return result.then(play);
    });
  }

  kill(signal: NodeJS.Signals): void {
    const isCaught = this.#listeners.some((entry) => entry.signal === signal);
    if (!isCaught && HARMLESS.has(signal)) return;
    // A real program that is killed straight after `spawn` has not yet done anything.
    this.#isKilledEarly = !this.#hasStarted;
    void this.#engine.time.turns.next().then(() => {
      if (!isCaught && SUSPENDING.has(signal))
        this.#refuse(`was sent ${signal}. Suspending a process is not modelled.`);
      else if (!isCaught) this.#end({ exitCode: null, signal });
      for (const entry of this.#listeners)
        if (entry.signal === signal && this.#isRunning) this.#guard(entry.listener);
    });
  }

  write(data: string | Uint8Array): Promise<void> {
    if (this.#isRunning) this.feed(data);
    return this.#engine.time.turns.next();
  }

  /** Adds to its input. */
  feed(data: string | Uint8Array): void {
    const bytes = Buffer.from(data);
    const { command } = this.#plan;
    const text = this.#inputDecoder.write(bytes);
    if (command.stdin.length < SECRET_INPUT && readsSecret(command.args))
      for (const line of text.slice(0, SECRET_INPUT).split("\n")) this.#engine.redactor.add(line.trim());
    command.stdin += text;
    this.#input.write(bytes);
  }

  endInput(): void {
    this.#input.end();
  }

  #program(): Program {
    return {
      stdin: { [Symbol.asyncIterator]: () => this.#read() },
      stdout: { write: (data) => this.#print("stdout", data) },
      stderr: { write: (data) => this.#print("stderr", data) },
      sleep: (ms) => new Promise((resolve) => this.#after(ms >= 1 ? ms : 1, resolve)),
      on: (signal, listener) => {
        if (!SIGNAL[1](signal) || signal === "SIGKILL" || signal === "SIGSTOP") {
          throw badArgument(`A program cannot catch ${signal}.`);
        }
        this.#listeners.push({ signal, listener });
      },
      exit: (exitCode) => this.#play(checkResult({ exitCode })),
    };
  }

  async *#read(): AsyncGenerator<string, void> {
    for await (const text of this.#input) {
      if (!this.#isRunning) break;
      yield text;
    }
    if (!this.#isRunning) await new Promise(() => {});
  }

  #play({ stdout, stderr, exitCode, signal = null, duration = 0, error }: CommandResult): void {
    const { launch } = this.#plan;
    if (error) return this.#fail(spawnError(error, launch));
    if (stdout) this.#print("stdout", stdout);
    if (stderr) this.#print("stderr", stderr);
    const end = (): void => this.#end({ exitCode: signal ? null : (exitCode ?? 0), signal });
    if (duration === 0) end();
    else if (launch.method !== "runSync") this.#after(duration, end);
    // Virtual time cannot move inside a synchronous call. One that outlasts its timeout is left running, to be killed.
    else if (duration < (launch.timeout || Infinity)) end();
    else if (!launch.timeout) this.#refuse("never ends, so runSync would block for ever. Give it a timeout.");
  }

  #print(stream: "stdout" | "stderr", data: string | Uint8Array): void {
    const isPiped = this.#plan.launch.stdio[stream === "stdout" ? 1 : 2] === "pipe";
    if (this.#isRunning && isPiped) this.#events.printed(stream, Buffer.from(data));
  }

  #after(ms: number, fire: () => void): void {
    if (!this.#isRunning) return;
    const timer = this.#engine.time.schedule(`subprocess.${this.#plan.launch.method}`, ms, () => {
      this.#timers.delete(timer);
      fire();
    });
    this.#timers.add(timer);
  }

  /** Runs the test's own code, whose failure is a problem. */
  #guard(fn: () => unknown): void {
    const report = (error: unknown): void =>
      this.#fail(this.#engine.problems.reportThrown(`The reply to ${this.#label()}`, error));
    try {
      const result = fn();
      if (result instanceof Promise) result.catch(report);
    } catch (error) {
      report(error);
    }
  }

  #refuse(complaint: string): void {
    this.#fail(this.#engine.problems.report("unsupported", `The command ${this.#label()} ${complaint}`));
  }

  #label(): string {
    const { command, args } = this.#plan.command;
    return showArgv([command, ...args], this.#engine.redactor);
  }

  #end(status: ExitStatus): void {
    if (!this.die()) return;
    this.#events.exited(status);
    this.#events.closed();
  }

  #fail(error: Error): void {
    if (this.die()) this.#events.failed(error);
  }

  /** Stops it without a word to its supervisor. Gives false if it had ended already. */
  die(): boolean {
    if (!this.#isRunning) return false;
    this.#isRunning = false;
    this.#plan.onDeath();
    for (const timer of this.#timers) this.#engine.time.timers.remove(timer);
    return true;
  }
}
