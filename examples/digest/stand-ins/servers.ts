import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { startLocalSmtp } from "../../smtp-server.js";
import { chatCompletions } from "./model.js";
import { news } from "./news.js";

/** Real servers on loopback, in place of the services that cost money or reach people. */
export interface StandIns {
  /** The variables that point the application at them. */
  readonly variables: Readonly<Record<string, string>>;
  /** A line for each request, such as `news 200 /events/comet` or `smtp 250 ada@example.com`. */
  readonly traffic: readonly string[];
  /** The recipients of each mail that was taken. */
  readonly delivered: readonly string[][];
  close(): Promise<void>;
}

type App = (request: Request) => Response | Promise<Response>;

async function listen(
  app: App,
  log: (line: string) => void,
): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path } = incoming;
    try {
      const body = method === "POST" ? await buffer(incoming) : null;
      const response = await app(new Request(url + path, { method, body }));
      log(`${response.status} ${path}`);
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
    } catch (error) {
      outgoing.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server[Symbol.asyncDispose]() };
}

/** The news service answers 503 to every other request for one article, so that each run has a retry in it. */
export async function startStandIns(onTraffic: (line: string) => void = () => {}): Promise<StandIns> {
  const traffic: string[] = [];
  const log = (line: string): void => {
    traffic.push(line);
    onTraffic(line);
  };
  let isBusy = true;
  const flakyNews: App = (request) => {
    if (!request.url.endsWith("/a/tail")) return news(request);
    const response = isBusy ? new Response(null, { status: 503 }) : news(request);
    isBusy = !isBusy;
    return response;
  };
  const newsServer = await listen(flakyNews, (line) => log(`news ${line}`));
  const modelServer = await listen(chatCompletions, (line) => log(`model ${line}`));
  const smtp = await startLocalSmtp((address) => void log(`smtp 250 ${address}`));
  return {
    variables: {
      DIGEST_NEWS_URL: newsServer.url,
      DIGEST_MODEL_URL: `${modelServer.url}/v1`,
      DIGEST_MODEL_ID: "stand-in",
      DIGEST_SMTP_URL: smtp.url,
      DIGEST_FROM: "digest@example.com",
    },
    traffic,
    delivered: smtp.delivered,
    async close() {
      await Promise.all([newsServer.close(), modelServer.close(), smtp.close()]);
    },
  };
}
