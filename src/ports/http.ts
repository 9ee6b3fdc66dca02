/** HTTP, as the platform's `fetch`. */
export interface Http {
  /** The platform's `fetch`. It needs no `this`, so hand it to any SDK that takes one: `new OpenAI({ fetch: http.fetch })`. */
  readonly fetch: typeof globalThis.fetch;
}
