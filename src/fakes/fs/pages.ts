const PAGE = 65_536;
const EMPTY = Buffer.alloc(0);

/** A file's bytes, in pages, so that growing copies nothing and a hole takes no memory. */
export class Pages {
  size = 0;
  /** A page may be short or missing. What it lacks is zero, as is all that lies past `size`. */
  #pages: (Buffer | undefined)[] = [];

  /** How many bytes take no memory. */
  get hole(): number {
    return Math.max(this.size - Object.values(this.#pages).reduce((sum, page) => sum + page!.length, 0), 0);
  }

  /** Fills `target` from `at`, as far as the file goes, and gives the number of bytes. */
  read(target: Uint8Array, at: number): number {
    const length = Math.max(Math.min(target.length, this.size - at), 0);
    for (let done = 0; done < length;) {
      const start = (at + done) % PAGE;
      const wanted = Math.min(PAGE - start, length - done);
      const page = this.#pages[Math.floor((at + done) / PAGE)] ?? EMPTY;
      const held = start < page.length ? page.copy(target, done, start, start + wanted) : 0;
      if (held < wanted) target.fill(0, done + held, done + wanted);
      done += wanted;
    }
    return length;
  }

  /** A copy of the bytes from `at` to the end. */
  copy(at = 0): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(this.size - at, 0));
    this.read(bytes, at);
    return bytes;
  }

  /** The bytes, not to be changed or kept. */
  view(): Buffer {
    return this.#pages[0]?.length === this.size ? this.#pages[0] : this.copy();
  }

  /** With `isOwn`, nobody else holds `data`, so it need not be copied. */
  write(data: Uint8Array, at: number, isOwn: boolean): void {
    for (let done = 0; done < data.length;) {
      const index = Math.floor((at + done) / PAGE);
      const start = (at + done) % PAGE;
      const length = Math.min(PAGE - start, data.length - done);
      const piece = length === data.length ? data : data.subarray(done, done + length);
      let page = this.#pages[index] ?? EMPTY;
      if (start === 0 && length >= page.length) page = isOwn ? (piece as Buffer) : Buffer.from(piece);
      else {
        if (start + length > page.length) {
          const room = index > 0 ? PAGE : Math.min(Math.max(start + length, page.length * 4), PAGE);
          page = Buffer.concat([page], room);
        }
        page.set(piece, start);
      }
      this.#pages[index] = page;
      done += length;
    }
    this.size = Math.max(this.size, at + data.length);
  }

  resize(size: number): void {
    if (size < this.size) {
      const last = Math.floor(size / PAGE);
      const kept = size % PAGE > 0 ? this.#pages[last]?.subarray(0, size % PAGE) : undefined;
      this.#pages.length = Math.min(this.#pages.length, last);
      if (kept) this.#pages[last] = kept;
    }
    this.size = size;
  }
}
