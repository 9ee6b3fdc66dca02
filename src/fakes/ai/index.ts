import {
  type Effect,
  type Engine,
  type Entry,
  Method,
  PORT,
  recordedFunction,
  withGetter,
} from "../../engine/index.js";
import type { Ai } from "../../ports/ai.js";
import { type Options, SdkCall } from "./call.js";
import { FetchMethod } from "./fetch.js";
import { guardTools } from "./guard.js";
import { createModel } from "./model.js";
import { AiPort } from "./port.js";
import { Provider } from "./provider.js";
import { type AiScript, toAnswers } from "./reply.js";
import type { AiRequest } from "./request.js";
import { importSdk, type Model, sdk } from "./sdk.js";
import type { AiEmbeddings } from "./vectors.js";

/** The real AI SDK over a scripted model. Whatever model a call names, the script answers. */
export interface FakeAi extends Ai {
  /**
   * Scripts the model. A string, a reply or a function of the request answers every time. A list is
   * used up in order, one entry for each request: that is each step, and each retry.
   */
  reply(this: void, script: AiScript): void;
  /** Scripts the vectors of texts, where similarity matters. Any other text has a vector that depends only on it. */
  embeddings(this: void, vectors: AiEmbeddings): void;
  /** What the model was asked, in order. */
  readonly requests: readonly AiRequest[];
  /** The scripted model, for agents, middleware and whatever else in the SDK takes a model. */
  readonly model: Model;
  /** A `fetch` for a provider's own client. It answers in the wire formats of OpenAI, Anthropic and the AI Gateway. */
  readonly fetch: typeof fetch;
}

/** A delayed or held call starts later, by when the caller may have added to its conversation. */
function withOwnLists(given: Options): Options {
  const options = { ...given };
  for (const key of ["prompt", "messages", "values"] as const) {
    if (Array.isArray(given[key])) options[key] = [...(given[key] as unknown[])];
  }
  return options;
}

/** A function of the SDK. */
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

export function createFakeAi(engine: Engine): FakeAi {
  const port = new AiPort(engine);
  const provider = new Provider(engine);
  // The provider waits for a turn before each request, so the pipeline need not.
  const method = (name: string, effect: Effect): never =>
    recordedFunction(new SdkMethod(port, name, effect, "prompt")) as never;
  function run(name: keyof Ai, prepare: keyof SdkCall, given: Options, call: Entry): unknown {
    const options = new SdkCall(call, provider, given)[prepare]();
    const start = (): unknown => (sdk()[name] as (options: Options) => unknown)(options);
    return given.tools ? guardTools(call, start) : start();
  }
  const asyncMethod = (name: keyof Ai, prepare: keyof SdkCall): never =>
    method(name, async ([given], call) => {
      try {
        sdk();
      } catch (error) {
        await engine.time.holdFor("loading ai", importSdk(error));
      }
      return run(name, prepare, given as Options, call);
    });
  let model: Model | undefined;
  const fake: Omit<FakeAi, "model"> = {
    generateText: asyncMethod("generateText", "forGenerate"),
    streamText: method("streamText", ([given], call) =>
      run("streamText", "forStream", given as Options, call),
    ),
    embed: asyncMethod("embed", "forEmbed"),
    embedMany: asyncMethod("embedMany", "forEmbed"),
    fetch: recordedFunction(new FetchMethod(port, provider)) as never,
    embeddings: (vectors) => provider.vectors.script(vectors),
    reply(script, ...others: unknown[]) {
      if (others.length > 0)
        throw new TypeError(
          'ai.reply takes one script. For several replies, give a list: ai.reply(["a", "b"]).',
        );
      provider.script.set(toAnswers(script));
    },
    requests: provider.requests,
  };
  const ai = withGetter(fake, "model", () => (model ??= createModel(port, provider)));
  return Object.defineProperty(ai, PORT, { value: port });
}
