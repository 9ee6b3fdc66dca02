import { z } from "zod";

const fieldsOf = (error: unknown): unknown =>
  error instanceof Error
    ? {
        ...error,
        name: error.name,
        message: error.message,
        ...("cause" in error && { cause: fieldsOf(error.cause) }),
      }
    : error;

/** A TypeError of fetch's, with this message and cause. */
export const failure = <Cause extends z.ZodType>(message: string, cause: Cause): z.ZodType =>
  z.preprocess(
    fieldsOf,
    z.strictObject({ name: z.literal("TypeError"), message: z.literal(message), cause }),
  );

const socketClosed = z.strictObject({
  name: z.literal("SocketError"),
  message: z.literal("other side closed"),
  code: z.literal("UND_ERR_SOCKET"),
  socket: z.strictObject({
    localAddress: z.string(),
    localPort: z.int(),
    remoteAddress: z.string(),
    remotePort: z.int(),
    remoteFamily: z.enum(["IPv4", "IPv6"]),
    timeout: z.number().optional(),
    bytesWritten: z.int(),
    bytesRead: z.int(),
  }),
});

/** The complete shapes of fetch's failures, by their names in `httpErrors`. Each parses the error itself. */
export const httpErrorSchemas: Readonly<Record<"refused" | "dropped" | "cutShort", z.ZodType>> = {
  refused: failure(
    "fetch failed",
    z.strictObject({
      name: z.literal("Error"),
      message: z.string().startsWith("connect ECONNREFUSED "),
      errno: z.int().negative(),
      code: z.literal("ECONNREFUSED"),
      syscall: z.literal("connect"),
      address: z.string(),
      port: z.int(),
    }),
  ),
  dropped: failure("fetch failed", socketClosed),
  cutShort: failure("terminated", socketClosed),
};
