import { type Entry, portOf, type VirtualTime } from "../../engine/index.js";
import type { Deadlines, Timeouts, Tools } from "./deadlines.js";
import { exchangeOf } from "./port.js";
import type { Provider } from "./provider.js";
import { Retries } from "./retries.js";
import { isVersion6, type Model, type ModelOptions, type Streamed } from "./sdk.js";

/** The fake's models take any URL as it is, so the SDK downloads nothing. Middleware passes this object on. */
export const EVERY_URL: Record<string, RegExp[]> = Object.freeze({ "*/*": [/^/] });

/** Carries a call through the user's middleware, to whichever of the fake's models is inside it. */
export const ANSWER: unique symbol = Symbol("stillport.ai.answer");
export type Linked = ModelOptions & {
  [ANSWER]?: (options: ModelOptions, isStream: boolean) => Promise<never>;
};

type Callback<Event, Result = unknown> = ((event: Event) => Result) | undefined;
type StepSettings = { model?: unknown } | undefined;
type ToolEvent = { toolCall: { toolCallId: string }; toolExecutionMs?: number; durationMs?: number };
type Step = { performance?: { toolExecutionMs: Record<string, number> } };

/** The options of `generateText` and `streamText` that the fake reads or replaces, in versions 6 and 7. */
export interface Options {
  model: unknown;
  prompt?: unknown;
  messages?: unknown;
  tools?: Tools;
  timeout?: number | Timeouts | undefined;
  abortSignal?: AbortSignal;
  streamRetries?: number;
  prepareStep?: Callback<unknown, StepSettings | PromiseLike<StepSettings>>;
  experimental_prepareStep?: Options["prepareStep"];
  experimental_download?: unknown;
  experimental_transform?: unknown;
  onToolExecutionStart?: Callback<ToolEvent>;
  onToolExecutionEnd?: Callback<ToolEvent>;
  experimental_onToolCallStart?: Callback<ToolEvent>;
  experimental_onToolCallFinish?: Callback<ToolEvent>;
  onStepEnd?: Callback<Step>;
  onStepFinish?: Callback<Step>;
  _internal?: object;
}

const downloadNothing = async (urls: readonly unknown[]): Promise<null[]> => urls.map(() => null);

/** The provider specification that the installed SDK speaks without an adapter. */
export const specificationVersion = (): Model["specificationVersion"] =>
  (isVersion6() ? "v3" : "v4") as never;

/** One call to `generateText` or `streamText`, with every way to the real world turned to the fake. */
export class SdkCall {
  readonly #call: Entry;
  readonly #provider: Provider;
  readonly #time: VirtualTime;
  readonly #given: Options;
  readonly #deadlines: Deadlines | undefined;
  readonly #retries: Retries;
  /** The virtual milliseconds that each tool call took. */
  #toolMs: Map<string, number> | undefined;

  constructor(call: Entry, provider: Provider, given: Options) {
    this.#call = call;
    this.#provider = provider;
    this.#time = call.owner.port.engine.time;
    this.#given = given;
    this.#deadlines = exchangeOf(call).deadlines;
    this.#retries = new Retries(this.#time);
  }

  forGenerate(): Options {
    const options = this.#options();
    // These start no timer here, and the SDK warns about them.
    const { chunkMs, firstChunkMs } = this.#deadlines?.timeouts ?? {};
    if (this.#deadlines) options.timeout = { chunkMs, firstChunkMs };
    return options;
  }

  forStream(): Options {
    const options = this.#options();
    if (!this.#deadlines && !this.#toolMs) return options;
    const follow = (): TransformStream<Step & { type: string }> =>
      new TransformStream({
        transform: (part, controller) => {
          this.#deadlines?.sdkGave(part.type);
          this.#correctToolTimes(part);
          controller.enqueue(part);
        },
      });
    options.experimental_transform = [follow, options.experimental_transform ?? []].flat();
    return options;
  }

  #options(): Options {
    const given = this.#given;
    const deadlines = this.#deadlines;
    const { newId } = this.#provider;
    // Several times faster than a spread that is followed by new fields.
    const options: Options = Object.assign({}, given);
    options.model = this.#standIn(given.model);
    options.experimental_download ??= downloadNothing;
    options._internal = {
      generateId: () => newId("aitxt-"),
      generateCallId: () => newId("call-"),
      now: () => this.#time.elapsed,
      ...given._internal,
    };
    const prepareStep = given.prepareStep ?? (isVersion6() ? given.experimental_prepareStep : undefined);
    if (prepareStep || deadlines) {
      options.prepareStep = async (step) => {
        deadlines?.stepBegan();
        const settings = await prepareStep?.(step);
        return settings?.model == null ? settings : { ...settings, model: this.#standIn(settings.model) };
      };
    }
    if (deadlines) {
      options.timeout = undefined;
      options.abortSignal = deadlines.signal;
      options.tools &&= deadlines.limitTools(options.tools);
    }
    if (given.tools) this.#timeTools(options);
    return options;
  }

  /** A scripted model under the name of the one that was given. Only middleware around the fake's own model runs. */
  #standIn(given: unknown): unknown {
    if (given == null) return given;
    const model = given as Model;
    const { provider, modelId } = typeof given === "string" ? { provider: "gateway", modelId: given } : model;
    if (
      typeof given !== "string" &&
      !["v2", "v3", specificationVersion()].includes(model.specificationVersion)
    ) {
      // Enough for the SDK to refuse it in its own words.
      return { specificationVersion: model.specificationVersion, provider, modelId };
    }
    const hasMiddleware = model.supportedUrls === EVERY_URL && !portOf(model);
    const answer = (options: ModelOptions, isStream: boolean): Promise<never> =>
      this.#provider.answer(this.#call, { provider, modelId }, options, isStream) as Promise<never>;
    const send = (options: Linked, isStream: boolean): Promise<unknown> =>
      options[ANSWER]?.(options, isStream) ??
      this.#retries.attempt<unknown>(options, () =>
        hasMiddleware
          ? model[isStream ? "doStream" : "doGenerate"](Object.assign({}, options, { [ANSWER]: answer }))
          : answer(options, isStream),
      );
    return {
      specificationVersion: hasMiddleware ? model.specificationVersion : specificationVersion(),
      provider,
      modelId,
      supportedUrls: EVERY_URL,
      doGenerate: (options: ModelOptions) => send(options, false),
      doStream: async (options: ModelOptions) => {
        const streamed = (await send(options, true)) as Streamed;
        return this.#given.streamRetries === undefined
          ? streamed
          : this.#retries.watchStream(streamed, options);
      },
    };
  }

  /** The SDK times tools on the real clock, so its figures are replaced before anybody reads them. */
  #timeTools(options: Options): void {
    const given = this.#given;
    const toolMs = (this.#toolMs = new Map<string, number>());
    const starts = new Map<string, number>();
    const [start, end, field] = isVersion6()
      ? (["experimental_onToolCallStart", "experimental_onToolCallFinish", "durationMs"] as const)
      : (["onToolExecutionStart", "onToolExecutionEnd", "toolExecutionMs"] as const);
    options[start] = async (event) => {
      try {
        await (given[start] ?? given.experimental_onToolCallStart)?.(event);
      } finally {
        starts.set(event.toolCall.toolCallId, this.#time.elapsed);
      }
    };
    options[end] = (event) => {
      const { toolCallId } = event.toolCall;
      toolMs.set(toolCallId, (event[field] = this.#time.elapsed - starts.get(toolCallId)!));
      return (given[end] ?? given.experimental_onToolCallFinish)?.(event);
    };
    if (isVersion6()) return;
    options.onStepEnd = (step) => {
      this.#correctToolTimes(step);
      return (given.onStepEnd ?? given.onStepFinish)?.(step);
    };
  }

  #correctToolTimes({ performance }: Step): void {
    for (const id in performance?.toolExecutionMs)
      performance.toolExecutionMs[id] = this.#toolMs?.get(id) ?? 0;
  }
}
