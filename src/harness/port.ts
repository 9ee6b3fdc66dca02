import { type AddressInfo, createServer } from "node:net";

/** Some systems let a port be bound on one of these while another process listens on another. */
const HOSTS = ["127.0.0.1", "::1", "0.0.0.0", "::"];

/** The ports of this process's servers that are still starting, and so may not be listening. */
const claimed = new Set<number>();

/** Binds and lets go, so that a process which holds the port sees nothing. Gives the port that was bound. */
function bind(port: number, host: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).once("error", reject);
    server.listen({ port, host, exclusive: true }, () => {
      const bound = (server.address() as AddressInfo).port;
      server.close(() => resolve(bound));
    });
  });
}

async function tryToClaim(port: number): Promise<boolean> {
  if (claimed.has(port)) return false;
  claimed.add(port);
  for (const host of HOSTS) {
    // Any other failure, such as having no IPv6, says nothing of a listener.
    const failure = await bind(port, host).then(
      () => undefined,
      (error: NodeJS.ErrnoException) => error.code,
    );
    if (failure !== "EADDRINUSE") continue;
    claimed.delete(port);
    return false;
  }
  return true;
}

/** Claims `wanted`, or for 0 a free port, until `releasePort`. */
export async function claimPort(wanted: number): Promise<number> {
  for (;;) {
    const port = wanted || (await bind(0, "127.0.0.1"));
    if (await tryToClaim(port)) return port;
    if (wanted) {
      throw new Error(
        `Port ${wanted} is already in use, so the tests would talk to some other server. Stop that one, or leave out \`port\` to get a free one.`,
      );
    }
  }
}

export function releasePort(port: number): void {
  claimed.delete(port);
}
