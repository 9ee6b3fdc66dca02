import type { Ai } from "./ai.js";
import type { Clock } from "./clock.js";
import type { Email } from "./email.js";
import type { Env } from "./env.js";
import type { FileSystem } from "./fs.js";
import type { Http } from "./http.js";
import type { Logger } from "./logger.js";
import type { Random } from "./random.js";
import type { Subprocess } from "./subprocess.js";
import type { Workflow } from "./workflow.js";

export type * from "./ai.js";
export type * from "./clock.js";
export type * from "./email.js";
export type * from "./env.js";
export type * from "./fs.js";
export type * from "./http.js";
export type * from "./logger.js";
export type * from "./random.js";
export type * from "./subprocess.js";
export type * from "./workflow.js";

/** The outside world. Production code names what it needs: `Pick<Ports, "clock" | "email">`. */
export interface Ports {
  readonly ai: Ai;
  readonly clock: Clock;
  readonly email: Email;
  readonly env: Env;
  readonly fs: FileSystem;
  readonly http: Http;
  readonly logger: Logger;
  readonly random: Random;
  readonly subprocess: Subprocess;
  readonly workflow: Workflow;
}
