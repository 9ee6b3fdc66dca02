/** How a message reaches the runtime: as the HTTP request that the SDK's local World would send. */
import { readFileSync } from "node:fs";
import { workflowEntrypoint } from "workflow/runtime";
import { type Handler, stepEntrypoint } from "./internals.js";
import type { Fields } from "./records.js";

const QUEUE_NAME = /^__(?:.+?_)??wkf_(workflow|step)_(.*)$/s;

/** The sandbox code of each workflow that has been imported, by id. */
const bundles = new Map<string, () => Handler>();

/** Called by each compiled workflow file, with where the plugin keeps its bundle. That is read on first use. */
export function registerWorkflows(ids: readonly string[], path: string): void {
  const read = (): string =>
    (JSON.parse(readFileSync(path, "utf8")) as { value: { code: string } }).value.code;
  let handler: Handler | undefined;
  for (const id of ids) bundles.set(id, () => (handler ??= workflowEntrypoint(read())));
}

/** The handler of a queue. */
export function handlerOf(queueName: string): Handler {
  const [, kind, id = queueName] = QUEUE_NAME.exec(queueName) ?? [];
  const handler = kind === "step" ? stepEntrypoint : bundles.get(id)?.();
  if (handler) return handler;
  throw new Error(
    `The workflow ${id} is not loaded. Import its file in the test, or in the code under test.`,
  );
}

export function encode(payload: unknown): string {
  return JSON.stringify(payload, function (this: Fields, key, value: unknown) {
    const given = this[key];
    if (!ArrayBuffer.isView(given)) return value;
    return { __type: "Uint8Array", data: Buffer.from(given as Uint8Array).toString("base64") };
  });
}

function decode(body: string): unknown {
  return JSON.parse(body, (_key, value: Fields | null) =>
    value?.__type === "Uint8Array" ? new Uint8Array(Buffer.from(value.data as string, "base64")) : value,
  );
}

export interface Envelope {
  readonly queueName: string;
  readonly messageId: string;
  readonly body: string;
}

/** Gives the seconds after which the runtime wants the message again, if it does. It rejects if the handler failed. */
export async function deliver(message: Envelope, attempt: number): Promise<number | undefined> {
  const { queueName, messageId, body } = message;
  const headers = {
    "x-vqs-queue-name": queueName,
    "x-vqs-message-id": messageId,
    "x-vqs-message-attempt": String(attempt),
  };
  const response = await handlerOf(queueName)(
    new Request("http://localhost/", { method: "POST", headers, body }),
  );
  if (!response.ok) throw new Error(await response.text());
  return ((await response.json()) as { timeoutSeconds?: number }).timeoutSeconds;
}

/** The World's half of `deliver`. */
export function createQueueHandler(
  _prefix: string,
  handle: (payload: unknown, metadata: object) => Promise<object | undefined>,
): Handler {
  return async (request) => {
    const header = (name: string): string | null => request.headers.get(`x-vqs-${name}`);
    const attempt = Number(header("message-attempt"));
    const metadata = { queueName: header("queue-name"), messageId: header("message-id"), attempt };
    return Response.json((await handle(decode(await request.text()), metadata)) ?? {});
  };
}
