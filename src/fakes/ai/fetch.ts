import { type Entry, Method, Problem } from "../../engine/index.js";
import { enclosingCall } from "./guard.js";
import type { AiPort } from "./port.js";
import type { Provider } from "./provider.js";
import { createAnthropicMessages } from "./wire/anthropic.js";
import { openAiChat } from "./wire/chat.js";
import { openAiEmbeddings } from "./wire/embeddings.js";
import type { Endpoint, Exchange } from "./wire/format.js";
import { gatewayEmbeddingEndpoint, gatewayLanguageEndpoint } from "./wire/gateway.js";
import { respond } from "./wire/respond.js";
import { createOpenAiResponses } from "./wire/responses.js";

type FetchArgs = Parameters<typeof fetch>;

const MODELLED =
  "It answers POST for OpenAI's Chat Completions, Responses and Embeddings, Anthropic's Messages, and the gateway's language and embedding models.";

const signalOf = ([input, init]: FetchArgs): AbortSignal | undefined =>
  init?.signal ?? (input as Partial<Request>)?.signal;

/** These clients would retry a rejection, and then hide its message. They show a 400 at once. */
const wantsResponse = ({ headers }: Request): boolean =>
  headers.has("x-stainless-retry-count") || headers.has("ai-gateway-protocol-version");

/** The endpoints by how their paths end, so any host and base path will do. */
const createEndpoints = (): Record<string, Endpoint> => ({
  "/chat/completions": openAiChat,
  "/responses": createOpenAiResponses(),
  "/embeddings": openAiEmbeddings,
  "/messages": createAnthropicMessages(),
  "/language-model": gatewayLanguageEndpoint,
  "/embedding-model": gatewayEmbeddingEndpoint,
});

/** `ai.fetch`. */
export class FetchMethod extends Method {
  readonly #provider: Provider;
  #endpoints: Record<string, Endpoint> | undefined;

  constructor(port: AiPort, provider: Provider) {
    super(port, "fetch", (args, call) => this.#answer(args as FetchArgs, call), "prompt");
    this.#provider = provider;
  }

  override invoke(args: unknown[]): unknown {
    const call = enclosingCall(this.port as AiPort);
    return call ? this.#answer(args as FetchArgs, call) : super.invoke(args);
  }

  /** The journal leaves out the headers, which hold the API key. */
  override keep(args: unknown[]): ReturnType<Method["keep"]> {
    const [input, init] = args as FetchArgs;
    const { url = String(input), method = "GET" } = Object(input) as Partial<Request>;
    const body = typeof init?.body === "string" ? init.body : undefined;
    return super.keep([url, { method: init?.method ?? method, body, signal: signalOf(args as FetchArgs) }]);
  }

  async #answer(args: FetchArgs, call: Entry): Promise<Response> {
    const request = new Request(...args);
    const signal = signalOf(args);
    signal?.throwIfAborted();
    const url = new URL(request.url);
    try {
      const { asked, format } = this.#read(request, url, await request.text());
      return await respond(format, await this.#provider.answer(call, asked, signal), url);
    } catch (error) {
      if (!(error instanceof Problem && wantsResponse(request))) throw error;
      const body = { type: "error", error: { type: "invalid_request_error", message: error.message } };
      return Response.json(body, { status: 400 });
    }
  }

  #read({ method, headers }: Request, url: URL, text: string): Exchange {
    const { problems } = this.port.engine;
    const what = `${method} ${url.origin}${url.pathname}`;
    const endpoints = (this.#endpoints ??= createEndpoints());
    // OpenAI's threads have messages too.
    const end = Object.keys(endpoints).find(
      (each) => url.pathname.endsWith(each) && !url.pathname.includes("/threads/"),
    );
    if (!end || method !== "POST")
      throw problems.report(
        "unsupported",
        `ai.fetch does not model ${what}. ${MODELLED} For anything else, give the http port a route.`,
      );
    try {
      return endpoints[end]!(JSON.parse(text) as never, url, headers);
    } catch (cause) {
      throw problems.report("unsupported", `ai.fetch cannot answer ${what}: ${(cause as Error).message}`, {
        cause,
      });
    }
  }
}
