import { type Entry, portOf, Problem } from "../../engine/index.js";
import { gatewayForOne, gatewayOver } from "./default-provider.js";
import { guardModel } from "./guard.js";
import { EVERY_URL } from "./model.js";
import { AiPort } from "./port.js";
import type { Provider } from "./provider.js";
import { type Asked, askedBySdk, askedToEmbed, type ModelName } from "./request.js";
import { rethrowWatched, watchStream } from "./retries.js";
import { deliverToSdk } from "./sdk-format.js";
import {
  type EmbeddingModel,
  type EmbedOptions,
  type Generated,
  type Model,
  type ModelOptions,
  specificationVersion,
  type Streamed,
} from "./sdk.js";
import { gatewayEmbeddings, gatewayLanguage } from "./wire/gateway.js";
import { respond } from "./wire/respond.js";

const VERBS = ["doGenerate", "doStream", "doEmbed"] as const;

type Verb = (typeof VERBS)[number];
type Options = ModelOptions & EmbedOptions;
type Kind = "languageModel" | "embeddingModel";
type Models = Record<Kind | "textEmbeddingModel", (modelId: string) => object>;

/** What the SDK needs to know of a model, and how one request reaches the script from it. */
interface Route {
  readonly name: ModelName & Pick<Model, "specificationVersion">;
  /** Undefined for a model that the SDK will refuse, in its own words. */
  readonly send?: (verb: Verb, options: Options) => PromiseLike<unknown>;
}

const ask = (model: object, verb: Verb, options: Options): PromiseLike<unknown> =>
  (model as Record<Verb, (options: Options) => PromiseLike<unknown>>)[verb](options);

const isModel = (value: object): boolean => "doGenerate" in value || "doEmbed" in value;

/** The objects in its own fields. It calls no getter. */
const objectsIn = (value: object): object[] =>
  Object.values(Object.getOwnPropertyDescriptors(value))
    .map((field): unknown => field.value)
    .filter((field) => typeof field === "object" && field !== null);

const holdsModel = (value: object, depth: number): boolean =>
  depth > 0 && objectsIn(value).some((field) => isModel(field) || holdsModel(field, depth - 1));

/** Whether it, or a subclass, has put its own in place of a method that sends requests. */
function overridesVerb(model: object | null): boolean {
  const parent = model && (Object.getPrototypeOf(model) as object | null);
  if (!parent) return false;
  return VERBS.some((verb) => verb in parent && Object.hasOwn(model, verb)) || overridesVerb(parent);
}

/**
 * Whether a model is a provider's own, with no code of the user's around it: an unchanged instance of a class,
 * which shows its settings and holds no other model. Any other may have middleware, so it has to run.
 */
function isBare(model: Model): boolean {
  if (!isModel(model)) return true;
  const prototype = Object.getPrototypeOf(model) as object | null;
  if (!prototype || prototype === Object.prototype || !Object.hasOwn(prototype, "constructor")) return false;
  const { supportedUrls } = model;
  const hasSettings = objectsIn(model).some((field) => field !== supportedUrls);
  return hasSettings && !overridesVerb(model) && supportedUrls !== EVERY_URL && !holdsModel(model, 4);
}

/** The models that the SDK is given during one call to the port, in place of those that the caller named. */
export class StandIns {
  readonly #call: Entry;
  readonly #provider: Provider;
  readonly #retries: { readonly maxRetries?: number; readonly streamRetries?: number };

  constructor(call: Entry, provider: Provider, retries: { maxRetries?: number; streamRetries?: number }) {
    this.#call = call;
    this.#provider = provider;
    this.#retries = retries;
  }

  language(given: unknown): unknown {
    if (given == null) return given;
    const route = this.#route(this.#resolve(given, "languageModel"), "languageModel");
    const { time } = this.#call.owner.port.engine;
    return {
      ...route.name,
      supportedUrls: EVERY_URL,
      doGenerate: async (options: Options) => {
        const timestamp = new Date(time.now);
        const generated = (await this.#send(route, "doGenerate", options)) as Generated;
        // The gateway gives no time, and the SDK would read the real clock.
        return { ...generated, response: { timestamp, ...generated.response } };
      },
      doStream: async (options: Options) => {
        const streamed = (await this.#send(route, "doStream", options)) as Streamed;
        return this.#retries.streamRetries === undefined
          ? streamed
          : watchStream(streamed, time, options.abortSignal);
      },
    };
  }

  embedding(given: unknown): unknown {
    if (given == null) return given;
    const resolved = this.#resolve(given, "embeddingModel");
    const model = (
      typeof resolved === "string" ? gatewayOver().embeddingModel(resolved) : resolved
    ) as EmbeddingModel;
    const route = this.#route(model, "embeddingModel");
    const { maxEmbeddingsPerCall, supportsParallelCalls } = model;
    const doEmbed = (options: Options): Promise<unknown> => this.#send(route, "doEmbed", options);
    return { ...route.name, maxEmbeddingsPerCall, supportsParallelCalls, doEmbed };
  }

  /** A string stays one unless the program has set a default provider. */
  #resolve(given: {}, kind: Kind): string | object {
    const provider = globalThis.AI_SDK_DEFAULT_PROVIDER as Models | undefined;
    return typeof given === "string" && provider ? provider[kind](given) : given;
  }

  #route(given: string | object, kind: Kind): Route {
    const model = given as Model;
    const { provider, modelId } = typeof given === "string" ? { provider: "gateway", modelId: given } : model;
    const name = { specificationVersion: specificationVersion(), provider, modelId };
    if (typeof given === "object" && !(portOf(model) instanceof AiPort)) {
      const own = { ...name, specificationVersion: model.specificationVersion };
      if (!["v2", "v3", name.specificationVersion].includes(own.specificationVersion)) return { name: own };
      if (!isBare(model))
        return {
          name: own,
          send: (verb, options) => guardModel(this.#call, () => ask(model, verb, options)),
        };
    }
    const send = async (verb: Verb, options: Options): Promise<unknown> => {
      const asked =
        verb === "doEmbed" ? askedToEmbed(name, options) : askedBySdk(name, options, verb === "doStream");
      if (provider === "gateway") return this.#throughGateway(asked, kind, verb, options);
      return deliverToSdk(await this.#provider.answer(this.#call, asked, options.abortSignal));
    };
    return { name, send };
  }

  /** Runs the SDK's own gateway provider over a scripted transport. */
  async #throughGateway(asked: Asked, kind: Kind, verb: Verb, options: Options): Promise<unknown> {
    let problem: Problem | undefined;
    const { gateway, release } = gatewayForOne(async (url) => {
      const delivery = await this.#provider
        .answer(this.#call, asked, options.abortSignal)
        .catch((error: unknown) => {
          if (error instanceof Problem) problem = error;
          throw error;
        });
      return respond(
        kind === "languageModel" ? gatewayLanguage : gatewayEmbeddings,
        delivery,
        new URL(url as string),
      );
    });
    try {
      // The first release of version 6 has only the older name.
      return await ask(
        ((gateway as Models)[kind] ?? gateway.textEmbeddingModel)(asked.modelId),
        verb,
        options,
      );
    } catch (error) {
      // The gateway would make it a 500, for the SDK to retry.
      throw problem ?? error;
    } finally {
      release();
    }
  }

  async #send({ send }: Route, verb: Verb, options: Options): Promise<unknown> {
    try {
      return await send!(verb, options);
    } catch (error) {
      if (this.#retries.maxRetries === 0) throw error;
      return rethrowWatched(error, this.#call.owner.port.engine.time, options.abortSignal);
    }
  }
}
