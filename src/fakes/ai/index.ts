import { type Effect, type Engine, type Entry, Method, PORT, recordedFunction } from "../../engine/index.js";
import type { Ai } from "../../ports/ai.js";
import { ANSWER, EVERY_URL, type Linked, type Options, SdkCall, specificationVersion } from "./call.js";
import { AiPort } from "./port.js";
import { Provider } from "./provider.js";
import { type AiScript, toAnswers } from "./reply.js";
import type { AiRequest } from "./request.js";
import { Retries } from "./retries.js";
import { importSdk, type Model, sdk } from "./sdk.js";

/** The real AI SDK over a scripted model. Whatever model a call names, the script answers. */
export interface FakeAi extends Ai {
  /**
   * Scripts the model. A string, a reply or a function of the request answers every time. A list is
   * used up in order, one entry for each request: that is each step, and each retry.
   */
  reply(this: void, script: AiScript): void;
  /** What the model was asked, in order. */
  readonly requests: readonly AiRequest[];
  /** The scripted model, for agents, middleware and whatever else in the SDK takes a model. */
  readonly model: Model;
}

const MODEL_NAME = { provider: "stillport", modelId: "fake" };

/** A delayed or held call starts later, by when the caller may have added to its conversation. */
function withOwnLists(given: Options): Options {
  const options = { ...given };
  for (const key of ["prompt", "messages"] as const) {
    if (Array.isArray(given[key])) options[key] = [...(given[key] as unknown[])];
  }
  return options;
}

/** `generateText` or `streamText`. */
class SdkMethod extends Method {
  override invoke([given]: unknown[]): unknown {
    const options = this.scripts ? withOwnLists(given as Options) : (given as Options | undefined);
    if (options?.timeout == null) return super.invoke([options]);
    const at = this.calls.length;
    const end = (): void => (this.port as AiPort).exchanges.get(this.calls[at]!)?.deadlines?.clear();
    try {
      const result = super.invoke([options]);
      return result instanceof Promise ? result.finally(end) : result;
    } catch (error) {
      end();
      throw error;
    }
  }
}

/** `doGenerate` or `doStream`. A retry enters the journal when it is due. */
class ModelMethod extends Method {
  readonly #retries = new Retries(this.port.engine.time);

  override invoke(args: unknown[]): unknown {
    const options = args[0] as Linked;
    return (
      options[ANSWER]?.(options, this.name === "model.doStream") ??
      this.#retries.attempt(options, () => super.invoke(args) as Promise<unknown>)
    );
  }
}

function createModel(port: AiPort, provider: Provider): Model {
  const method = (name: string, isStream: boolean): never => {
    const effect: Effect = ([options], call) =>
      provider.answer(call, MODEL_NAME, options as Linked, isStream);
    return recordedFunction(new ModelMethod(port, name, effect, "prompt")) as never;
  };
  const model: Model = {
    get specificationVersion() {
      return specificationVersion();
    },
    ...MODEL_NAME,
    supportedUrls: EVERY_URL,
    doGenerate: method("model.doGenerate", false),
    doStream: method("model.doStream", true),
  };
  return Object.defineProperty(model, PORT, { value: port });
}

export function createFakeAi(engine: Engine): FakeAi {
  const port = new AiPort(engine);
  const provider = new Provider(engine);
  // The provider waits for a turn before each request, so the pipeline need not.
  const method = (name: string, effect: Effect): never =>
    recordedFunction(new SdkMethod(port, name, effect, "prompt")) as never;
  function generate(options: unknown, call: Entry): Promise<unknown> {
    try {
      return sdk().generateText(new SdkCall(call, provider, options as Options).forGenerate() as never);
    } catch (error) {
      return Promise.reject(error);
    }
  }
  let model: Model | undefined;
  const fake: FakeAi = {
    generateText: method("generateText", ([options], call) => {
      try {
        sdk();
      } catch (error) {
        return engine.time.holdFor("loading ai", importSdk(error)).then(() => generate(options, call));
      }
      return generate(options, call);
    }),
    streamText: method("streamText", ([options], call) =>
      sdk().streamText(new SdkCall(call, provider, options as Options).forStream() as never),
    ),
    reply(script, ...others: unknown[]) {
      if (others.length > 0)
        throw new TypeError(
          'ai.reply takes one script. For several replies, give a list: ai.reply(["a", "b"]).',
        );
      provider.script.set(toAnswers(script));
    },
    requests: provider.requests,
    get model() {
      return (model ??= createModel(port, provider));
    },
  };
  return Object.defineProperty(fake, PORT, { value: port });
}
