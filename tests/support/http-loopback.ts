import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

type App = (request: Request) => Response | Promise<Response>;

/** node:http servers on loopback, which are all stopped by `close`. */
export class Loopback {
  readonly #servers: Server[] = [];

  /** Starts a server, and gives its origin. */
  async listen(listener: (request: IncomingMessage, response: ServerResponse) => unknown): Promise<string> {
    // Only the client closes an idle connection, so a slow machine cannot lose a race with the server's timer.
    const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, "127.0.0.1");
    this.#servers.push(server);
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Starts a server for a web-standard app. */
  readonly serve = (app: App): Promise<string> =>
    this.listen(async (incoming, outgoing) => {
      const body = await buffer(incoming);
      const response = await app(
        new Request(`http://${incoming.headers.host}${incoming.url}`, {
          method: incoming.method,
          headers: incoming.headers as Record<string, string>,
          body: body.length > 0 ? body : null,
        }),
      );
      if (response.type === "error") return outgoing.destroy();
      outgoing.writeHead(response.status, [...response.headers].flat());
      const reader = response.body?.getReader();
      outgoing.on("close", () => void reader?.cancel().catch(() => {}));
      try {
        for (let next = await reader?.read(); next?.value; next = await reader?.read())
          outgoing.write(next.value);
        return outgoing.end();
      } catch {
        return outgoing.destroy();
      }
    });

  /** An origin whose port was opened and closed again. */
  readonly closedOrigin = async (): Promise<string> => {
    const origin = await this.listen(() => {});
    await once(this.#servers.pop()!.close(), "close");
    return origin;
  };

  async close(): Promise<void> {
    const closed = this.#servers.map((server) => once(server.close(), "close"));
    for (const server of this.#servers.splice(0)) server.closeAllConnections();
    await Promise.all(closed);
  }
}
