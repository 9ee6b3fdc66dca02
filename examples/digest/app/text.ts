import { z } from "zod";

/** Text from outside, as one line: safe in a mail's subject, and free of the NUL that Postgres refuses. */
export const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();

/** Reads a string as one line that says something. */
export const line = z.string().overwrite(oneLine).min(1);
