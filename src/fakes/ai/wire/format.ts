/** The providers' wire formats. Each file reads one endpoint's requests, and writes its replies in the vendor's own types. */
import type { Completion } from "../completion.js";
import type { Events } from "../delivery.js";
import type { AiProviderError } from "../reply.js";
import type { Asked } from "../request.js";

/** How an endpoint writes its answer to one request. */
export interface Format<Event = unknown> {
  /** The header that names the request. */
  readonly idHeader?: string;
  whole(completion: Completion): object;
  /** The body of a response with a failing status. */
  error(error: AiProviderError, completion: Completion): object;
  readonly stream?: {
    events(completion: Completion): Events<Event>;
    /** The events that end a stream which fails midway. */
    failure(error: AiProviderError, completion: Completion): Iterable<Event>;
    /** An event as the lines of a server-sent event. */
    lines(event: Event, index: number): string;
  };
}

export interface Exchange {
  readonly asked: Asked;
  readonly format: Format;
}

/** Reads a request's body. It throws for one that it cannot answer. */
export type Endpoint = (body: never, url: URL, headers: Headers) => Exchange;

export const dataLine = (event: unknown): string => `data: ${JSON.stringify(event)}`;

export const namedLines = (event: { readonly type: string }): string =>
  `event: ${event.type}\n${dataLine(event)}`;

/** The error's own type, or the one that the provider has for its status. */
export function typeOf<Type extends string>(
  { type, status }: AiProviderError,
  types: Record<number, Type> & Record<400 | 500, Type>,
): Type {
  return (type as Type | undefined) ?? types[status] ?? types[status < 500 ? 400 : 500];
}
