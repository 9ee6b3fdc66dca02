import type { Engine } from "../../../engine/index.js";
import type { Scope } from "../../../scope/index.js";
import { runInScope } from "../../../scope/storage.js";
import { deliver, encode, type Envelope, handlerOf } from "./delivery.js";
import type { Fields } from "./records.js";
import { asRuntime, runtimeScope, usersScope } from "./scope.js";

/** How long the SDK's local World waits after a handler has failed, and how often it tries. */
const REDELIVERY_SECONDS = 5;
const MOST_FAILURES = 256;
const LONGEST_TIMER = 2 ** 31 - 1;

export interface QueueOptions {
  readonly idempotencyKey?: string;
  readonly delaySeconds?: number;
}

interface Message extends Envelope {
  readonly runId: unknown;
  readonly key: string | undefined;
  attempts: number;
  /** In epoch milliseconds. */
  due: number;
  /** Set while it waits to be due. */
  cancel?: (() => void) | undefined;
}

/** The queue of one World. A message waits on the test's clock, and is delivered in the test's scope. */
export class Queue {
  /** The runtime's own note of the steps that it is running, which a crash forgets. */
  readonly runningSteps = new Map<string, unknown>();
  readonly #engine: Engine;
  readonly #byRun = new Map<unknown, Set<Message>>();
  readonly #byKey = new Map<string | undefined, Message>();
  /** Where each run was started, which is where its steps run, whoever wakes it. */
  readonly #scopes = new Map<unknown, Scope | undefined>();
  #sent = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  send(
    queueName: string,
    payload: Fields,
    { idempotencyKey: key, delaySeconds = 0 }: QueueOptions = {},
  ): object {
    // An unknown workflow fails the call to `start`, where its caller can see it.
    handlerOf(queueName);
    const runId = payload.runId ?? payload.workflowRunId;
    this.recover(runId);
    const earlier = key === undefined ? undefined : this.#byKey.get(key);
    if (earlier) return { messageId: earlier.messageId };
    const messageId = `msg_${++this.#sent}`;
    if (!this.#scopes.has(runId)) this.#scopes.set(runId, usersScope());
    const due = Date.now() + delaySeconds * 1000;
    this.#add({ queueName, messageId, body: encode(payload), runId, key, attempts: 0, due });
    return { messageId };
  }

  /** Drops the messages that wait for a run that has ended, which would do nothing but move the clock. */
  dropWaiting(runId: string): void {
    for (const message of this.#byRun.get(runId) ?? []) {
      if (!message.cancel) continue;
      message.cancel();
      this.#remove(message);
    }
  }

  /** If the program that started this run has crashed, the caller takes over all its runs, and their messages are delivered again. */
  recover(runId: unknown): void {
    const isOrphan = (id: unknown): boolean =>
      runInScope(this.#scopes.get(id), () => this.#engine.refusesCaller());
    if (!this.#scopes.has(runId) || !isOrphan(runId) || this.#engine.refusesCaller()) return;
    this.runningSteps.clear();
    for (const id of [...this.#scopes.keys()].filter(isOrphan)) {
      this.#scopes.set(id, usersScope());
      for (const message of Array.from(this.#byRun.get(id) ?? [])) {
        message.cancel?.();
        this.#remove(message);
        this.#add({ ...message });
      }
    }
  }

  #add(message: Message): void {
    const { runId, key } = message;
    this.#byRun.set(runId, (this.#byRun.get(runId) ?? new Set<Message>()).add(message));
    this.#byKey.set(key, message);
    const repeat = async (): Promise<void> => {
      // The copy reaches another server, which knows nothing of the steps that this one is running.
      this.runningSteps.clear();
      await asRuntime(() => deliver(message, ++message.attempts), this.#scopes.get(runId));
    };
    void asRuntime(() => this.#serve(message), this.#scopes.get(runId), repeat);
  }

  #remove(message: Message): void {
    const others = this.#byRun.get(message.runId);
    if (others?.delete(message) && others.size === 0) this.#byRun.delete(message.runId);
    this.#byKey.delete(message.key);
  }

  async #serve(message: Message): Promise<void> {
    for (let failures = 0; failures < MOST_FAILURES;) {
      await this.#untilDue(message);
      const seconds = await deliver(message, ++message.attempts).catch((error: unknown) => {
        console.error(`The workflow runtime failed on a message, which will be delivered again.`, error);
        failures++;
        return REDELIVERY_SECONDS;
      });
      if (seconds === undefined) break;
      message.due = Date.now() + seconds * 1000;
    }
    this.#remove(message);
  }

  async #untilDue(message: Message): Promise<void> {
    const ms = message.due - Date.now();
    if (ms > 0) await new Promise<void>((resolve) => (message.cancel = this.#startTimer(ms, resolve)));
    message.cancel = undefined;
    await this.#engine.time.turns.next();
  }

  /** Gives the way to stop it. A test on real things waits in real time. */
  #startTimer(ms: number, fire: () => void): () => void {
    if (runtimeScope()!.isReal) {
      const timeout = setTimeout(fire, Math.min(ms, LONGEST_TIMER));
      return () => clearTimeout(timeout);
    }
    const { time } = this.#engine;
    const timer = time.schedule("workflow queue", ms, fire);
    return () => time.timers.remove(timer);
  }
}
