import type { Entry, VirtualTime } from "../../engine/index.js";
import type { Deadlines, Timeouts, Tools } from "./deadlines.js";
import { exchangeOf } from "./port.js";
import type { Provider } from "./provider.js";
import { isVersion6 } from "./sdk.js";
import { StandIns } from "./stand-ins.js";

type Callback<Event, Result = unknown> = ((event: Event) => Result) | undefined;
type StepSettings = { model?: unknown } | undefined;
type ToolEvent = { toolCall: { toolCallId: string }; toolExecutionMs?: number; durationMs?: number };
type Step = { performance?: { toolExecutionMs: Record<string, number> } };

/** The options of the SDK's functions that the fake reads or replaces, in versions 6 and 7. */
export interface Options {
  model: unknown;
  prompt?: unknown;
  messages?: unknown;
  values?: unknown;
  tools?: Tools;
  timeout?: number | Timeouts | undefined;
  abortSignal?: AbortSignal;
  maxRetries?: number;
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

/** One call to a function of the SDK, with every way to the real world turned to the fake. */
export class SdkCall {
  readonly #provider: Provider;
  readonly #time: VirtualTime;
  readonly #given: Options;
  readonly #deadlines: Deadlines | undefined;
  readonly #standIns: StandIns;
  /** The virtual milliseconds that each tool call took. */
  #toolMs: Map<string, number> | undefined;

  constructor(call: Entry, provider: Provider, given: Options) {
    this.#provider = provider;
    this.#time = call.owner.port.engine.time;
    this.#given = given;
    this.#deadlines = exchangeOf(call).deadlines;
    this.#deadlines?.check();
    this.#standIns = new StandIns(call, provider, given);
  }

  forEmbed(): Options {
    const given = this.#given;
    const generateCallId = (): string => this.#provider.newId("call-");
    return {
      ...given,
      model: this.#standIns.embedding(given.model),
      _internal: { generateCallId, ...given._internal },
    };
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
    options.model = this.#standIns.language(given.model);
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
        return settings?.model == null
          ? settings
          : { ...settings, model: this.#standIns.language(settings.model) };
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
