import "stillport/bridge";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { list, same } from "../workload.ts";
import { type Jobs, lengthOf, scoped, times } from "./job.ts";

const URL = "https://api.test/things";
const START = Date.UTC(2030, 0);

/** Sends the chunks over `node:https`, and gives the length of the response. */
async function put(chunks: Iterable<Uint8Array>): Promise<number> {
  const [response] = await once(Readable.from(chunks).pipe(request(URL, { method: "PUT" })), "response");
  return lengthOf(response as IncomingMessage);
}

const echo = async (sent: Request): Promise<Response> => new Response(await sent.arrayBuffer());

export const workloads: Jobs = {
  "bridge: N timers at once": scoped(1e5, async (_ports, n) => {
    await Promise.all(list(n, (ms) => new Promise((resolve) => setTimeout(resolve, ms + 1))));
    same(Date.now(), START + n);
  }),
  "bridge: N timers, cleared": scoped(1e5, ({ clock }, n) => {
    for (const timer of list(n, (ms) => setTimeout(() => {}, ms + 1))) clearTimeout(timer);
    same(clock.pending.length, 0);
  }),
  "bridge: N sleeps in turn, each with a time limit": scoped(1e5, async (_ports, n) => {
    await times(n, () => sleep(10, undefined, { signal: AbortSignal.timeout(60_000) }));
    same(Date.now(), START + 10 * n);
  }),
  "bridge: N timers of no delay": scoped(1e5, (_ports, n) =>
    times(n, () => new Promise((resolve) => setTimeout(resolve, 0))),
  ),
  "bridge: N Dates": scoped(1e6, (_ports, n) => times(n, () => same(new Date().getTime(), START))),
  "bridge: N calls to Math.random": scoped(1e6, (_ports, n) => times(n, () => same(Math.random() < 1, true))),
  "bridge: N UUIDs": scoped(1e5, (_ports, n) => same(new Set(list(n, () => randomUUID())).size, n)),
  "bridge: N kB of random bytes": scoped(1e5, (_ports, n) => same(randomBytes(n * 1000).length, n * 1000)),
  "bridge: N fetches at once": scoped(1e4, ({ http }, n) => {
    http.get(URL, { text: "ok" });
    return Promise.all(list(n, async () => same(await (await fetch(URL)).text(), "ok")));
  }),
  "bridge: N node:https requests at once": scoped(1e4, ({ http }, n) => {
    http.put(URL, { text: "ok" });
    return Promise.all(list(n, async () => same(await put([]), 2)));
  }),
  "bridge: node:https, N kB each way": scoped(1e5, async ({ http }, n) => {
    http.put(URL, echo);
    same(await put([Buffer.alloc(n * 1000, "x")]), n * 1000);
  }),
  "bridge: node:https, N chunks up": scoped(1e5, async ({ http }, n) => {
    http.put(URL, echo);
    same(await put(list(n, () => Buffer.from("chunk"))), n * 5);
  }),
  "bridge: node:https, N chunks down": scoped(1e5, async ({ http }, n) => {
    http.put(URL, { body: list(n, () => "chunk") });
    same(await put([]), n * 5);
  }),
};
