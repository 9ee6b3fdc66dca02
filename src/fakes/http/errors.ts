import { withCode } from "../node-errors.js";
import type { HeaderList } from "./plain-headers.js";

/** How fetch fails before the headers have come. */
export function fetchFailed(cause: unknown): TypeError {
  return new TypeError("fetch failed", { cause });
}

/** How a body fails after them. */
export function terminated(cause: unknown): TypeError {
  return new TypeError("terminated", { cause });
}

/** An error of undici, the client behind Node's fetch. */
export function clientError(name: string, code: string, message: string): Error {
  return withCode(Object.assign(new Error(message), { name }), `UND_ERR_${code}`);
}

function endpoint(url: string | URL): { address: string; port: number } {
  const { hostname, port, protocol } = new URL(url);
  return {
    address: hostname === "localhost" ? "127.0.0.1" : hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  };
}

function socketClosed(url: string | URL): Error {
  const { address, port } = endpoint(url);
  const socket = {
    localAddress: "127.0.0.1",
    localPort: 49_152,
    remoteAddress: address,
    remotePort: port,
    remoteFamily: address.includes(":") ? "IPv6" : "IPv4",
    timeout: undefined,
    bytesWritten: 0,
    bytesRead: 0,
  };
  return Object.assign(clientError("SocketError", "SOCKET", "other side closed"), { socket });
}

function systemError(syscall: string, code: string, errno: number, detail: string, fields?: object): Error {
  return Object.assign(new Error(`${syscall} ${code} ${detail}`.trimEnd()), { errno, code, syscall }, fields);
}

const ANY_URL = "http://127.0.0.1";

/** The failures of Node's fetch, complete, for `journal.on(http.fetch).rejects(…)`. Each is a TypeError with a `cause.code`. */
export const httpErrors = {
  /** Nothing listens there: `ECONNREFUSED`. */
  refused(url: string | URL = ANY_URL): TypeError {
    const { address, port } = endpoint(url);
    return fetchFailed(systemError("connect", "ECONNREFUSED", -111, `${address}:${port}`, { address, port }));
  },
  /** The name has no address: `ENOTFOUND`. */
  unknownHost(url: string | URL = "http://unknown.invalid"): TypeError {
    const { hostname } = new URL(url);
    return fetchFailed(systemError("getaddrinfo", "ENOTFOUND", -3008, hostname, { hostname }));
  },
  /** The server closed the connection without answering: `UND_ERR_SOCKET`. */
  dropped: (url: string | URL = ANY_URL): TypeError => fetchFailed(socketClosed(url)),
  /** The connection was reset before an answer: `ECONNRESET`. */
  reset: (): TypeError => fetchFailed(systemError("read", "ECONNRESET", -104, "")),
  /** No connection was made in 10 seconds: `UND_ERR_CONNECT_TIMEOUT`. */
  connectTimeout(url: string | URL = ANY_URL): TypeError {
    const { address, port } = endpoint(url);
    const message = `Connect Timeout Error (attempted address: ${address}:${port}, timeout: 10000ms)`;
    return fetchFailed(clientError("ConnectTimeoutError", "CONNECT_TIMEOUT", message));
  },
  /** No headers came in 5 minutes: `UND_ERR_HEADERS_TIMEOUT`. */
  headersTimeout: (): TypeError =>
    fetchFailed(clientError("HeadersTimeoutError", "HEADERS_TIMEOUT", "Headers Timeout Error")),
  /** What reading a body fails with when the connection closes in the middle of it: `UND_ERR_SOCKET`. */
  cutShort: (url: string | URL = ANY_URL): TypeError => terminated(socketClosed(url)),
  /** The same, for a reply with a `content-length` and `connection: close`: `UND_ERR_RES_CONTENT_LENGTH_MISMATCH`. */
  lengthMismatch(): TypeError {
    const message = "Response body length does not match content-length header";
    return terminated(
      clientError("ResponseContentLengthMismatchError", "RES_CONTENT_LENGTH_MISMATCH", message),
    );
  },
  /** No more of the body came in 5 minutes: `UND_ERR_BODY_TIMEOUT`. */
  bodyTimeout: (): TypeError =>
    terminated(clientError("BodyTimeoutError", "BODY_TIMEOUT", "Body Timeout Error")),
};

/** The failure of a body whose connection closes early. A server closes if it says so, or else if it was `asked` to. */
export function brokenBody(url: string | undefined, headers: HeaderList, asked = ""): TypeError {
  const isClosing = /\bclose\b/i.test(headers.get("connection") ?? asked);
  return isClosing && headers.has("content-length") ? httpErrors.lengthMismatch() : httpErrors.cutShort(url);
}
