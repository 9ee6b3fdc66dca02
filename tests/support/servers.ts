import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** A server on loopback. */
export interface Loopback {
  readonly port: number;
  readonly url: string;
  close(): void;
}

/** An HTTP server in this process. */
export async function serveHere(listener: RequestListener): Promise<Loopback> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** A server in another process, whose work the clock cannot see. `source` is an expression for it. */
export async function serveElsewhere(source: string): Promise<Loopback> {
  const program = `const server = (${source}).listen(0, "127.0.0.1", () => console.log(server.address().port));
    process.stdin.resume().on("end", process.exit);`;
  const child = spawn(process.execPath, ["-e", program], { stdio: ["pipe", "pipe", "inherit"] });
  const port = Number(String(await once(child.stdout, "data")));
  return { port, url: `http://127.0.0.1:${port}`, close: () => void child.stdin.end() };
}
