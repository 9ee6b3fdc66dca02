import { z } from "zod";

const whole = z.int().nonnegative();

/** Every field of `Stats`. From Node 22 the dates are getters, which a spread leaves out. */
export const statsSchema = z.strictObject({
  dev: whole,
  mode: whole,
  nlink: whole,
  uid: whole,
  gid: whole,
  rdev: whole,
  blksize: whole,
  ino: z.number(),
  size: whole,
  blocks: whole,
  atimeMs: z.number(),
  mtimeMs: z.number(),
  ctimeMs: z.number(),
  birthtimeMs: z.number(),
  atime: z.date(),
  mtime: z.date(),
  ctime: z.date(),
  birthtime: z.date(),
});

/** The own fields of an error from a system call, as in `fsErrorSchema.parse({ ...error })`. */
export const fsErrorSchema = z.strictObject({
  errno: z.int().negative(),
  code: z.string().regex(/^E[A-Z]+$/),
  syscall: z.string(),
  path: z.string().optional(),
  dest: z.string().optional(),
});
