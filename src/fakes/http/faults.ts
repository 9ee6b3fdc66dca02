import { type Call, failsBefore, type Fault } from "../../engine/index.js";
import type { Flow } from "./body.js";
import { signalOf } from "./client.js";
import { brokenBody, httpErrors } from "./errors.js";
import { createResponse, type Head, isRequest } from "./response.js";

type FetchCall = Call<Parameters<typeof fetch>>;

/** What a call asked for, read so that bad arguments cannot make it throw. */
export function targetOf(call: Call): { method: string; url: string } {
  const [input, init] = (call as FetchCall).args;
  const request = isRequest(input) ? input : undefined;
  return {
    method: String(init?.method ?? request?.method ?? "GET").toUpperCase(),
    url: request?.url ?? String(input),
  };
}

/** A gateway answers in the server's place. */
function turnedAway(status: number, statusText: string): Fault {
  return {
    name: String(status),
    description: `the answer was ${status} ${statusText}`,
    strike(_proceed, call) {
      const { method, url } = targetOf(call);
      const headers = new Headers({
        "content-type": "text/plain",
        "content-length": `${statusText.length}`,
        "retry-after": "1",
      });
      const head = {
        status,
        statusText,
        headers,
        url: new URL(url.split("#")[0]!).href,
        redirected: false,
        type: "basic",
      } as const;
      return createResponse(head, method === "HEAD" ? null : statusText);
    },
  };
}

/** Half of the body's first chunk arrives, and `rest` stands for all that should follow. */
function inMidBody(rest: (response: Response) => Promise<never>): Fault["strike"] {
  return async (proceed, call) => {
    const response = (await proceed()) as Response;
    if (!response.body || response.headers.get("content-length") === "0") return response;
    const reader = (response.body as ReadableStream<Uint8Array>).getReader();
    let hasBegun = false;
    const flow: Flow = {
      cancel: (reason) => void reader.cancel(reason).catch(() => {}),
      async read() {
        const chunk = hasBegun ? undefined : (await reader.read()).value;
        hasBegun = true;
        return chunk && chunk.length > 1 ? chunk.slice(0, chunk.length / 2) : rest(response);
      },
    };
    return createResponse(response as Head, flow, signalOfCall(call));
  };
}

const BODY_FAULTS: Fault[] = [
  {
    name: "cut-short",
    description: "the connection closed in the middle of the body",
    strike: inMidBody(({ url, headers }) => Promise.reject(brokenBody(url || undefined, headers))),
  },
  {
    name: "stalled",
    description: "the headers came, and then the body stopped coming",
    hangs: true,
    strike: inMidBody(() => new Promise(() => {})),
  },
];

const FAULTS: Fault[] = [
  failsBefore("refused", "the connection was refused", (call) => httpErrors.refused(targetOf(call).url)),
  {
    name: "dropped",
    description: "the connection dropped after the server had acted",
    async strike(proceed, call) {
      await ((await proceed()) as Response).body?.cancel().catch(() => {});
      throw httpErrors.dropped(targetOf(call).url);
    },
  },
  turnedAway(503, "Service Unavailable"),
  turnedAway(429, "Too Many Requests"),
];

export const signalOfCall = (call: Call): AbortSignal | undefined =>
  signalOf(call.args[0], (call as FetchCall).args[1]);

/** The faults that a call can suffer. */
export function faultsOf(call: Call): Fault[] {
  const { method, url } = targetOf(call);
  if (!/^https?:/i.test(url) || !URL.canParse(url) || signalOfCall(call)?.aborted) return [];
  return method === "HEAD" ? FAULTS : [...FAULTS, ...BODY_FAULTS];
}
