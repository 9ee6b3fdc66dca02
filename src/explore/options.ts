import { z } from "zod";
import type { FakePortsOptions } from "../fakes/ports.js";

/** The options of the explorers that rerun a scenario many times. Each run's ports get those of `createFakePorts`. */
export interface RerunOptions extends FakePortsOptions {
  /**
   * Stops after so many runs, with `stoppedShort` in the result. Without it, an exploration that needs
   * more than 10,000 runs rejects.
   */
  readonly maxRuns?: number | undefined;
  /** Makes just one run: the one whose failure printed this value. */
  readonly replay?: string | undefined;
}

/** `createFakePorts` checks these itself. */
const PORTS_SHAPE = {
  now: z.any().optional(),
  seed: z.any().optional(),
  files: z.any().optional(),
  env: z.any().optional(),
  limits: z.any().optional(),
} satisfies Record<keyof FakePortsOptions, z.ZodType>;

export const RERUN_SHAPE = { maxRuns: z.int().min(1).optional(), replay: z.string().optional() };

/** Throws unless `options` holds only the ports' options and those in `shape`. Gives the ports' options. */
export function checkOptions(explorer: string, options: unknown, shape: z.ZodRawShape): FakePortsOptions {
  const schema = z.strictObject({ ...shape, ...PORTS_SHAPE });
  const { data, error } = schema.safeParse(options);
  if (!error) return z.object(PORTS_SHAPE).parse(data);
  throw new TypeError(
    `${explorer} was given bad options. It takes ${Object.keys(schema.shape).join(", ")}.\n${z.prettifyError(error)}`,
  );
}
