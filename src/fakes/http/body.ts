import type { Transform } from "node:stream";
import { count, type Engine, Problem, show } from "../../engine/index.js";
import { isBytes, tagOf } from "../../port-logic/realms.js";
import { lazy } from "../load.js";
import { fetchFailed, terminated } from "./errors.js";

const loadZlib = lazy<typeof import("node:zlib")>("node:zlib");
const loadStream = lazy<typeof import("node:stream")>("node:stream");

/** Below the longest string, so that any body can be read as text. */
export const MOST_BYTES = 500_000_000;
const MOST_CHUNKS = 500_000;
const MOST_CODINGS = 5;

/** A body that is all there. */
export type Whole = string | Uint8Array;

/** A body on its way. Unlike an iterator, it can be cancelled while a read is waiting. */
export interface Flow {
  /** The next chunk, which is never empty and is the reader's to keep; undefined at the end. */
  read(): Promise<Uint8Array | undefined>;
  cancel(reason?: unknown): void;
}

export const isWhole = (body: unknown): body is Whole => typeof body === "string" || isBytes(body);

/** A copy in a buffer of its own. */
export function bytesOf(whole: Whole): Uint8Array {
  return typeof whole === "string" ? new TextEncoder().encode(whole) : new Uint8Array(whole);
}

/** Reads a user's chunks, within the limits. `what` names the body in problems. */
export function flowOf(
  engine: Engine,
  what: string,
  chunks: Iterable<unknown> | AsyncIterable<unknown>,
): Flow {
  const reader = chunks instanceof ReadableStream ? chunks.getReader() : undefined;
  const iterator = reader
    ? { next: () => reader.read(), return: (reason: unknown) => reader.cancel(reason) }
    : Symbol.asyncIterator in chunks
      ? chunks[Symbol.asyncIterator]()
      : chunks[Symbol.iterator]();
  const cancel = (reason?: unknown): void => void (async () => iterator.return?.(reason))().catch(() => {});
  const refuse = (kind: "limit" | "unsupported", message: string): never => {
    cancel();
    throw engine.problems.report(kind, `${what} ${message}`);
  };
  let [bytes, reads] = [0, 0];
  return {
    cancel,
    async read() {
      for (;;) {
        const { done, value } = await iterator.next();
        if (done) return undefined;
        const given: unknown = tagOf(value) === "ArrayBuffer" ? new Uint8Array(value as ArrayBuffer) : value;
        if (!isWhole(given))
          return refuse(
            "unsupported",
            `has the chunk ${show(value, engine.redactor)}. Give strings or Uint8Arrays.`,
          );
        const chunk = bytesOf(given);
        bytes += chunk.length;
        if (bytes > MOST_BYTES || ++reads > MOST_CHUNKS) {
          const limit = bytes > MOST_BYTES ? count(MOST_BYTES, "byte") : count(MOST_CHUNKS, "chunk");
          refuse("limit", `has more than ${limit}. Give the stream an end, or stop reading it.`);
        }
        if (chunk.length > 0) return chunk;
      }
    },
  };
}

async function* chunksOf(flow: Flow): AsyncGenerator<Uint8Array> {
  for (let chunk = await flow.read(); chunk; chunk = await flow.read()) yield chunk;
}

export async function readAll(flow: Flow): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of chunksOf(flow)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** A body as it comes off a connection: it ends at its declared length, and one that fails or falls short is cut. */
export function overConnection(flow: Flow, broken: () => Error, declaredLength: number | undefined): Flow {
  let left = declaredLength ?? Infinity;
  return {
    cancel: flow.cancel,
    async read() {
      // The client has all that it was promised. The server may finish, but not send more.
      if (left === 0)
        return void flow.read().then(
          (extra) => extra && flow.cancel(),
          () => {},
        );
      const chunk = await flow.read().catch((error: unknown) => {
        // A real client never sees the server's own error.
        throw error instanceof Problem ? error : broken();
      });
      if (!chunk && declaredLength !== undefined) throw broken();
      const kept = chunk?.subarray(0, left);
      left -= kept?.length ?? 0;
      return kept;
    },
  };
}

type Decoder = (firstByte: number) => Transform;

/** Like fetch's, these accept input that stops early. */
function decoderFor(coding: string): Decoder | undefined {
  const zlib = loadZlib();
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  const lenient = { finishFlush: Z_SYNC_FLUSH };
  if (coding === "gzip" || coding === "x-gzip") return () => zlib.createGunzip(lenient);
  if (coding === "br") return () => zlib.createBrotliDecompress({ finishFlush: BROTLI_OPERATION_FLUSH });
  // Servers send "deflate" both with and without zlib's header, whose low four bits are 8.
  if (coding === "deflate")
    return (first) => (first % 16 === 8 ? zlib.createInflate : zlib.createInflateRaw)(lenient);
  const hasZstd = Number.parseInt(process.versions["undici"]!, 10) >= 7;
  return coding === "zstd" && hasZstd ? () => zlib.createZstdDecompress() : undefined;
}

async function* decode(flow: Flow, decoder: Decoder): AsyncGenerator<Uint8Array> {
  const first = await flow.read();
  if (!first) return;
  let failure: unknown;
  async function* input(): AsyncGenerator<Uint8Array> {
    yield first!;
    // The input ends in peace, so that what came before a failure is still decoded.
    try {
      yield* chunksOf(flow);
    } catch (error) {
      failure = error;
    }
  }
  try {
    yield* loadStream().pipeline(input(), decoder(first[0]!), () => {});
  } catch (error) {
    failure ??= terminated(error);
  }
  if (failure) throw failure;
}

/** Undoes a `content-encoding`. As in fetch, one unknown coding leaves the whole body as it is. */
export function decoded(engine: Engine, what: string, flow: Flow, encoding: string): Flow {
  const codings = encoding.toLowerCase().split(",");
  if (codings.length > MOST_CODINGS) {
    flow.cancel();
    throw fetchFailed(
      new Error(
        `too many content-encodings in response: ${codings.length}, maximum allowed is ${MOST_CODINGS}`,
      ),
    );
  }
  const decoders = codings.map((coding) => decoderFor(coding.trim()));
  if (decoders.includes(undefined)) return flow;
  return decoders.reduceRight((input: Flow, decoder) => {
    const output = flowOf(engine, what, decode(input, decoder!));
    return {
      read: output.read,
      cancel(reason) {
        input.cancel(reason);
        output.cancel(reason);
      },
    };
  }, flow);
}
