import type { Engine } from "../../engine/index.js";

/** A hook or a webhook that a run has made, and that can still be resumed. */
export interface OpenHook {
  /** What `resumeHook` and `resumeWebhook` take. */
  readonly token: string;
  readonly runId: string;
  readonly isWebhook: boolean;
}

/** The open hooks of one set of fakes. The runtime writes them, and tests read them without loading it. */
export class OpenHooks {
  readonly #byToken = new Map<string, OpenHook>();
  readonly #waiters = new Set<{ token: string | undefined; resolve(hook: OpenHook): void }>();

  constructor(engine: Engine) {
    engine.addWaits(() => this.#describe());
  }

  list(): OpenHook[] {
    return [...this.#byToken.values()];
  }

  open({ token, runId, isWebhook }: OpenHook): void {
    const hook = Object.freeze({ token, runId, isWebhook });
    this.#byToken.set(token, hook);
    for (const waiter of this.#waiters) {
      if ((waiter.token ?? token) === token && this.#waiters.delete(waiter)) waiter.resolve(hook);
    }
  }

  close(token: string): void {
    this.#byToken.delete(token);
  }

  /** The hook with this token, or without one the oldest, as soon as it is open. */
  async waitFor(token: string | undefined): Promise<OpenHook> {
    const [oldest] = this.#byToken.values();
    const hook = token === undefined ? oldest : this.#byToken.get(token);
    return hook ?? new Promise((resolve) => void this.#waiters.add({ token, resolve }));
  }

  #describe(): string[] {
    return [
      ...this.list().map(({ token, isWebhook }) => {
        const [noun, resume] = isWebhook ? ["webhook", "resumeWebhook"] : ["hook", "resumeHook"];
        return `the ${noun} ${JSON.stringify(token)}, open until ${resume} is given its token`;
      }),
      ...[...this.#waiters].map(
        ({ token }) => `workflow.waitForHook(${JSON.stringify(token) ?? ""}), and no run has such a hook`,
      ),
    ];
  }
}

const all = new WeakMap<Engine, OpenHooks>();

export function openHooksOf(engine: Engine): OpenHooks {
  return all.get(engine) ?? all.set(engine, new OpenHooks(engine)).get(engine)!;
}
