const READY_FOR_QUERY = Buffer.from("Z\0\0\0\u0005", "latin1");
const HEADER = 5;
/** The messages that a client sends once it has logged in. */
const FRONTEND = new Set(Buffer.from("QPBDESCHFXdcf"));
/** Those that the server answers with one ReadyForQuery: a simple query, and a Sync. */
const ANSWERED = new Set(Buffer.from("QS"));

/**
 * Knows when a PostgreSQL server has finished answering. Its replies come in parts with long pauses, as
 * after a notice, so quiet says nothing. Bytes that are not its protocol are never counted.
 */
export class PostgresReplies {
  #owed = 0;
  #tail: Buffer = Buffer.alloc(0);

  /** Whether a query has not had its whole answer. */
  get isOutstanding(): boolean {
    return this.#owed > 0;
  }

  sent(chunk: unknown): void {
    if (!Buffer.isBuffer(chunk)) return;
    let [at, asked] = [0, 0];
    for (; at + HEADER <= chunk.length && FRONTEND.has(chunk[at]!); at += 1 + chunk.readUInt32BE(at + 1))
      asked += Number(ANSWERED.has(chunk[at]!));
    if (at === chunk.length) this.#owed += asked;
  }

  /** Gives whether this ends the last answer that was owed. */
  received(chunk: Uint8Array): boolean {
    if (this.#owed === 0) return false;
    const bytes = Buffer.concat([this.#tail, chunk]);
    for (
      let at = bytes.indexOf(READY_FOR_QUERY);
      at >= 0 && this.#owed > 0;
      at = bytes.indexOf(READY_FOR_QUERY, at + 1)
    )
      this.#owed--;
    this.#tail = Buffer.from(bytes.subarray(1 - HEADER));
    return this.#owed === 0;
  }
}
