import { type Entry, Method, PORT, recordedFunction } from "../../engine/index.js";
import { enclosingCall } from "./guard.js";
import type { AiPort } from "./port.js";
import type { Provider } from "./provider.js";
import { askedBySdk } from "./request.js";
import { rethrowWatched } from "./retries.js";
import { deliverToSdk } from "./sdk-format.js";
import { type Model, type ModelOptions, specificationVersion } from "./sdk.js";

/** The fake's models take any URL as it is, so the SDK downloads nothing. */
export const EVERY_URL: Record<string, RegExp[]> = Object.freeze({ "*/*": [/^/] });

const NAME = { provider: "stillport", modelId: "fake" };

/** `doGenerate` or `doStream`. */
class ModelMethod extends Method {
  readonly #answer: (args: unknown[], call: Entry) => Promise<unknown>;

  constructor(port: AiPort, provider: Provider, name: "doGenerate" | "doStream") {
    async function answer([given]: unknown[], call: Entry): Promise<unknown> {
      const options = given as ModelOptions;
      const asked = askedBySdk(NAME, options, name === "doStream");
      return deliverToSdk(await provider.answer(call, asked, options.abortSignal));
    }
    super(port, `model.${name}`, answer, "prompt");
    this.#answer = answer;
  }

  override async invoke(args: unknown[]): Promise<unknown> {
    const call = enclosingCall(this.port as AiPort);
    if (call) return this.#answer(args, call);
    try {
      return await super.invoke(args);
    } catch (error) {
      return rethrowWatched(error, this.port.engine.time, (args[0] as ModelOptions).abortSignal);
    }
  }
}

/** `ai.model`. */
export function createModel(port: AiPort, provider: Provider): Model {
  const method = (name: "doGenerate" | "doStream"): never =>
    recordedFunction(new ModelMethod(port, provider, name)) as never;
  // The SDK reads one of these two as soon as it is given a model, even if `prepareStep` then names another.
  const lend = <T>(value: T): T => ((port.hasLentModel = true), value);
  const model: Model = {
    get specificationVersion() {
      return lend(specificationVersion());
    },
    ...NAME,
    get supportedUrls() {
      return lend(EVERY_URL);
    },
    doGenerate: method("doGenerate"),
    doStream: method("doStream"),
  };
  return Object.defineProperty(model, PORT, { value: port });
}
