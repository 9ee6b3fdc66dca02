/** Keeps code that the fake cannot see into, such as middleware and agents, from reaching a provider. */
import { type Entry, Problem } from "../../engine/index.js";
import { currentScope, type Scope } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { type AiPort, exchangeOf } from "./port.js";

/** The scope of the user's code that a call to the port runs. */
interface CallScope extends Scope {
  readonly aiCall: Entry;
  /** A model of the user's, with its middleware, is working on a request. */
  isInModel: boolean;
}

const FIX =
  "Make the provider with `fetch: ai.fetch`, or use `ai.model` in its place, or turn on the bridge, which leads the hosts of OpenAI, Anthropic and the gateway to the script.";
/** How the AI SDK's providers, the clients of OpenAI and Anthropic, LangChain and the Agents SDK name themselves to a server. */
const MODEL_CLIENT =
  /\bai-sdk[/-]provider-utils\/|^(?:Azure)?OpenAI\/|^Anthropic\w*\/|^langchainjs-|^Agents\/JavaScript/;
const MISSING_KEY = new Set(["AI_LoadAPIKeyError", "AI_LoadSettingError"]);

function callScope(port: AiPort): CallScope | undefined {
  for (let scope = currentScope(); scope; scope = scope.parent) {
    if ((scope as Partial<CallScope>).aiCall?.owner.port === port) return scope as CallScope;
  }
  return undefined;
}

/** The call to the port whose middleware is asking, if any. The request is then a part of that call. */
export function enclosingCall(port: AiPort): Entry | undefined {
  const scope = callScope(port);
  return scope?.isInModel ? scope.aiCall : undefined;
}

/** Why a real request must not be made. Inside middleware none may be, since any server could be a provider. */
export function refusal(port: AiPort, url: URL, userAgent: string): string | undefined {
  const scope = callScope(port);
  const where = `${url.origin}${url.pathname}`;
  if (scope?.isInModel) {
    return `${scope.aiCall.owner.label} ran a model's middleware, which led to a real request to ${where}. ${FIX} If that is no provider, send the request inside clock.holdFor(() => …).`;
  }
  const isToModel = MODEL_CLIENT.test(userAgent) || url.pathname.endsWith("/chat/completions");
  if (!isToModel || !(scope ?? port.hasLentModel)) return undefined;
  return `The test is on the scripted model, but an agent, a tool or middleware sent a request to a real provider at ${where}. ${FIX}`;
}

/** Runs a call whose tools may hold agents of their own. */
export function guardTools<T>(aiCall: Entry, start: () => T): T {
  const parent = currentScope();
  const scope: CallScope = {
    parent,
    host: parent?.host,
    isReal: parent?.isReal ?? false,
    aiCall,
    isInModel: false,
  };
  return runInScope(scope, start);
}

function problemBehind(error: unknown, depth = 8): Problem | undefined {
  if (error instanceof Problem) return error;
  return error instanceof Error && depth > 0 ? problemBehind(error.cause, depth - 1) : undefined;
}

/** Sends one request to a model that has middleware, and fails the test if it ends at a provider and not at the script. */
export async function guardModel<T>(aiCall: Entry, send: () => PromiseLike<T>): Promise<T> {
  const { label, port } = aiCall.owner;
  const parent = currentScope();
  const { replies } = exchangeOf(aiCall);
  const answered = replies.length;
  const scope: CallScope = {
    parent,
    host: port.engine,
    get isReal() {
      return !scope.isInModel && parent?.isReal === true;
    },
    aiCall,
    isInModel: true,
  };
  try {
    return await runInScope(scope, send);
  } catch (cause) {
    // A provider takes a refused connection for a network failure, which the SDK would retry.
    const problem = problemBehind(cause);
    if (problem?.kind === "real")
      throw port.engine.problems.create(
        "real",
        `${label} ran a model's middleware, which led to a real provider. ${FIX}`,
        { cause },
      );
    if (problem) throw problem;
    const { name } = Object(cause) as Error;
    const lacksKey =
      MISSING_KEY.has(name) || (name === "GatewayAuthenticationError" && replies.length === answered);
    if (!lacksKey) throw cause;
    const message = `${label} ran a model's middleware, and the provider inside it wants an API key. Give it any text, such as through Vitest's \`env\` option. Its requests must also lead to the script. ${FIX}`;
    throw port.engine.problems.report("real", message, { cause });
  } finally {
    scope.isInModel = false;
  }
}
