/** Sees which client sockets await a reply, whenever they were opened. */
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage } from "node:http";
import { Socket } from "node:net";
import type { Fn } from "../values/objects.js";
import { OpenWork, type Origin, originNow } from "./origin.js";
import { realNow } from "./own-timers.js";
import { PostgresReplies } from "./postgres-replies.js";
import { handlingReply, noteRealRequest } from "./timer-purpose.js";

/** A reply counts as whole after this much quiet. */
const QUIET_MS = 20;
/** The same for one that has filled a sender's buffer, and for a server that may yet send a greeting. */
const LONG_QUIET_MS = 250;
const SEND_BUFFER = 8192;

/** Sockets that a server in this process has accepted, by the two ports. */
const accepted = new Map<string, Socket>();
const known = new WeakMap<Socket, Connection>();

/** The connections that have been used since they were last at rest. */
export const connections = new OpenWork<Socket, Connection>((connection) => connection.isAtRest);

/** One client socket. */
export class Connection {
  /** The latest use by each scope, since it was last at rest. */
  readonly users = new Map<Origin["scope"], Origin>();
  /** Grows whenever something happens on it. */
  events = 0;
  readonly #socket: Socket;
  readonly #postgres = new PostgresReplies();
  #address = "a socket";
  #isAsking = false;
  #isMidReply: (() => boolean) | undefined;
  #quietUntil = 0;
  #bytesInReply = 0;

  constructor(socket: Socket) {
    this.#socket = socket;
    const hear = (quietMs: number): void => {
      this.events++;
      this.#quietUntil = realNow() + quietMs;
    };
    socket.prependListener("connect", () => handlingReply(() => hear(LONG_QUIET_MS)));
    // A `data` listener would change how the stream flows.
    const { push } = socket;
    socket.push = (chunk: Uint8Array | null, encoding): boolean => {
      this.#isAsking = false;
      this.#bytesInReply += chunk?.length ?? 0;
      const isWhole = chunk instanceof Uint8Array && this.#postgres.received(chunk);
      hear(isWhole ? 0 : this.#bytesInReply < SEND_BUFFER ? QUIET_MS : LONG_QUIET_MS);
      return handlingReply(() => push.call(socket, chunk, encoding));
    };
  }

  get name(): string {
    const { remoteAddress, remotePort } = this.#socket;
    return `a reply from ${remoteAddress ? `${remoteAddress}:${remotePort}` : this.#address}`;
  }

  /** The other end, if a server in this process has it. Under TLS the two ends count different bytes. */
  get peer(): Socket | undefined {
    const socket = this.#socket;
    return accepted.size === 0 || "encrypted" in socket
      ? undefined
      : accepted.get(`${socket.remotePort} ${socket.localPort}`);
  }

  /** Whether it has asked, and has not had the whole answer. */
  get isOutstanding(): boolean {
    return this.#isAsking || this.#postgres.isOutstanding || this.#isMidReply?.() === true;
  }

  /** Whether something is on its way to it. What a server in this process does meanwhile can be seen, and is not counted here. */
  get isBusy(): boolean {
    const socket = this.#socket;
    if (socket.destroyed) return !socket.closed;
    // One that has been given up with `unref` is not waited for by Node either.
    if ((Reflect.get(socket, "_handle") as { hasRef?(): boolean } | null)?.hasRef?.() === false) return false;
    if (socket.connecting || Reflect.get(socket, "secureConnecting") === true) return true;
    // Its reader has fallen behind, so it is the program that is waited for.
    if (socket.readableLength >= socket.readableHighWaterMark) return false;
    const { peer } = this;
    if (!peer) return this.isOutstanding || realNow() < this.#quietUntil;
    const isEnding = peer.destroyed || peer.writableEnded;
    const isRead = socket.bytesWritten <= peer.bytesRead || peer.isPaused();
    return isEnding
      ? socket.readableLength === 0 && !socket.readableEnded
      : !isRead || peer.bytesWritten > socket.bytesRead;
  }

  get isAtRest(): boolean {
    const isAtRest = this.#socket.closed || !(this.peer || this.isBusy || this.isOutstanding);
    if (isAtRest) this.users.clear();
    return isAtRest;
  }

  connects(address: string): void {
    this.#address = address;
  }

  asks(chunks: readonly unknown[]): void {
    for (const chunk of chunks) this.#postgres.sent(chunk);
    this.events++;
    this.#isAsking = true;
    this.#bytesInReply = 0;
  }

  /** Tells it how to know that a reply has more to come, for a protocol that says so. */
  expects(isMidReply: () => boolean): void {
    this.#isMidReply = isMidReply;
  }
}

function noteAccepted(socket: Socket): void {
  const key = `${socket.localPort} ${socket.remotePort}`;
  if (socket.remotePort === undefined || "encrypted" in socket || accepted.get(key) === socket) return;
  accepted.set(key, socket);
  // The client may not have heard of the close yet, and then falls back on waiting for its reply.
  socket.once("close", () => accepted.get(key) === socket && accepted.delete(key));
}

/** The connection of a socket that is being used now. Undefined for a server's end, for standard streams and under a hold. */
function use(socket: Socket): Connection | undefined {
  if (Reflect.get(socket, "server")) return void noteAccepted(socket);
  const origin = socket.readable && !("fd" in socket) ? originNow() : undefined;
  if (!origin) return undefined;
  const connection = known.get(socket) ?? known.set(socket, new Connection(socket)).get(socket)!;
  connection.users.set(origin.scope, origin);
  if (!connections.all.has(socket)) connections.add(socket, connection);
  return connection;
}

/** Where `socket.connect` was told to go. It takes many forms, and Node passes its own in a list. */
export function destinationOf([first, second]: unknown[]): { host: string; port?: unknown; path?: string } {
  const given = (Array.isArray(first) ? first[0] : first) as
    | string
    | number
    | { host?: string; port?: unknown; path?: string };
  if (typeof given === "object") return { ...given, host: given?.host || "localhost" };
  if (Number.isNaN(Number(given))) return { host: "localhost", path: String(given) };
  return { host: typeof second === "string" ? second : "localhost", port: given };
}

/** Puts `around` between every caller and a method of sockets. */
export function wrapSocket(
  name: "connect" | "_write" | "_writev",
  around: (socket: Socket, args: unknown[], proceed: () => unknown) => unknown,
): void {
  const original = Socket.prototype[name] as Fn;
  Reflect.set(Socket.prototype, name, function wrapped(this: Socket, ...args: unknown[]): unknown {
    return around(this, args, () => original.apply(this, args));
  });
}

interface FetchMessage {
  readonly request: { readonly completed: boolean; readonly aborted: boolean };
  readonly socket: Socket;
}

const whileOpen =
  ({ request }: FetchMessage) =>
  (): boolean =>
    !request.completed && !request.aborted;

/** Starts watching, for good. */
export function watchConnections(): void {
  wrapSocket("connect", (socket, args, proceed) => {
    const result = proceed();
    const { host, port, path } = destinationOf(args);
    use(socket)?.connects(path ?? `${host}:${String(port)}`);
    return result;
  });
  for (const name of ["_write", "_writev"] as const) {
    wrapSocket(name, (socket, [data], proceed) => {
      use(socket)?.asks(
        name === "_write" ? [data] : (data as { chunk: unknown }[]).map(({ chunk }) => chunk),
      );
      return proceed();
    });
  }
  subscribe("net.server.socket", (message) => noteAccepted((message as { socket: Socket }).socket));
  subscribe("undici:request:create", (message) => noteRealRequest(whileOpen(message as FetchMessage)));
  subscribe("undici:client:sendHeaders", (message) => {
    const { socket } = message as FetchMessage;
    // The bridge's sockets are in memory, and have no port.
    if (socket.localPort !== undefined || known.has(socket))
      use(socket)?.expects(whileOpen(message as FetchMessage));
  });
  subscribe("http.client.response.finish", (message) => {
    const { response } = message as { response: IncomingMessage };
    known.get(response.socket)?.expects(() => !response.complete);
  });
}
