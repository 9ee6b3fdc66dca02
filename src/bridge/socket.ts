import { CallbackTimer } from "../fakes/clock/callback-timer.js";
import { net } from "./builtins.js";
import type { Host } from "./route.js";

type Done = (error?: Error | null) => void;

/** The other end of a `MemorySocket`. */
export interface Peer {
  receive(chunk: Buffer): void;
  /** The client has read what it was sent, and can take more. */
  drain(): void;
  close(): void;
}

/** A client's socket whose other end is in memory, and whose idle time is measured on the fake clock. */
export class MemorySocket extends net.Socket {
  /** Node's type lacks it. */
  declare timeout: number | undefined;
  declare connecting: boolean;
  readonly #host: Host;
  readonly #peer: Peer;
  readonly #url: URL;
  #idle: CallbackTimer | undefined;
  #bytesRead = 0;
  #bytesWritten = 0;

  constructor(host: Host, url: URL, peer: Peer) {
    super();
    this.#host = host;
    this.#peer = peer;
    this.#url = url;
    this.connecting = true;
    if (url.protocol === "https:") Object.assign(this, TLS, { servername: url.hostname });
  }

  /** Goes through the events of a real connection, which clients time their phases by. */
  open(): void {
    if (this.destroyed) return;
    const { hostname, protocol } = this.#url;
    if (!net.isIP(hostname.replace(/^\[|\]$/g, ""))) this.emit("lookup", null, ADDRESS, 4, hostname);
    this.connecting = false;
    this.emit("connect");
    this.emit("ready");
    if (protocol === "https:") this.emit("secureConnect");
  }

  /** Gives the client bytes, or with null the end. False asks the peer to wait for `drain`. */
  deliver(chunk: Uint8Array | null): boolean {
    this.#idle?.refresh();
    this.#bytesRead += chunk?.length ?? 0;
    return this.push(chunk);
  }

  override setTimeout(ms: number, callback?: () => void): this {
    // Node refuses a bad time in its own words.
    if (!(Number.isFinite(ms) && ms >= 0)) return super.setTimeout(ms);
    if (callback) this[ms > 0 ? "once" : "removeListener"]("timeout", callback);
    this.timeout = ms;
    this.#idle?.close();
    if (ms > 0 && !this.destroyed)
      this.#idle = new CallbackTimer(
        this.#host,
        "socket.setTimeout",
        () => this.emit("timeout"),
        ms,
      ).refresh();
    return this;
  }

  override address(): { address: string; family: string; port: number } {
    return { address: "127.0.0.1", family: "IPv4", port: 49_152 };
  }

  override _read(): void {
    this.#peer.drain();
  }

  override _write(chunk: Buffer | string, encoding: BufferEncoding, done: Done): void {
    this._writev([{ chunk, encoding }], done);
  }

  override _writev(chunks: { chunk: Buffer | string; encoding: BufferEncoding }[], done: Done): void {
    if (this.connecting) return void this.once("ready", () => this._writev(chunks, done));
    this.#idle?.refresh();
    for (const { chunk, encoding } of chunks) {
      const bytes = typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk;
      this.#bytesWritten += bytes.length;
      this.#peer.receive(bytes);
    }
    done();
  }

  override _final(done: Done): void {
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.connecting = false;
    this.#idle?.close();
    this.#peer.close();
    done(error);
    process.nextTick(() => this.emit("close", error !== null));
  }

  static {
    // Node's own getters for these ask a handle, which this lacks.
    const getters: Record<string, (socket: MemorySocket) => unknown> = {
      bytesRead: (socket) => socket.#bytesRead,
      bytesWritten: (socket) => socket.#bytesWritten,
      pending: (socket) => socket.connecting || socket.destroyed,
      remoteAddress: () => ADDRESS,
      remoteFamily: () => "IPv4",
      remotePort: (socket) => Number(socket.#url.port || (socket.#url.protocol === "https:" ? 443 : 80)),
    };
    for (const [name, read] of Object.entries(getters))
      Object.defineProperty(this.prototype, name, {
        get(this: MemorySocket): unknown {
          return read(this);
        },
      });
  }
}

/** Every name seems to lead to this address, which is reserved for documentation. */
const ADDRESS = "192.0.2.1";

/** What clients ask of a TLS socket. There is no certificate. */
const TLS = {
  encrypted: true,
  authorized: true,
  authorizationError: null,
  alpnProtocol: false,
  getProtocol: (): string => "TLSv1.3",
  getPeerCertificate: (): object => ({}),
  getSession: (): undefined => undefined,
  isSessionReused: (): boolean => false,
};
