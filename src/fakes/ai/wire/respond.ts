import { httpErrors } from "../../http/errors.js";
import type { Delivery } from "../delivery.js";
import type { Format } from "./format.js";

const encoder = new TextEncoder();

function cutInHalf(json: string, url: URL): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start: (controller) => controller.enqueue(encoder.encode(json.slice(0, json.length / 2))),
    pull: (controller) => controller.error(httpErrors.cutShort(url)),
  });
}

/** Answers over HTTP, and fails as Node's `fetch` does. */
export async function respond(format: Format, delivery: Delivery, url: URL): Promise<Response> {
  const { completion } = delivery;
  const { error, disconnect } = completion.reply;
  function response(
    body: string | ReadableStream<Uint8Array>,
    type: string,
    status = 200,
    own = {},
  ): Response {
    const headers = new Headers({ "content-type": type });
    if (format.idHeader) headers.set(format.idHeader, `req_${completion.id}`);
    for (const [name, value] of Object.entries<string>(own)) headers.set(name, value);
    return Object.defineProperty(new Response(body, { status, headers }), "url", { value: url.href });
  }

  await delivery.begun();
  const { stream } = format;
  if (stream && delivery.isStream) {
    const body = delivery.stream({
      events: stream.events(completion),
      failure: () => stream.failure(error!, completion),
      dropped: () => httpErrors.cutShort(url),
      encode: (event, index) => encoder.encode(`${stream.lines(event, index)}\n\n`),
    });
    return response(body, "text/event-stream");
  }
  if (error)
    return response(
      JSON.stringify(format.error(error, completion)),
      "application/json",
      error.status,
      error.headers,
    );
  if (disconnect && !delivery.hasContent) throw httpErrors.dropped(url);
  const json = JSON.stringify(format.whole(completion));
  return response(disconnect ? cutInHalf(json, url) : json, "application/json");
}
