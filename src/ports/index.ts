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

export type { Ai, Clock, Email, Env, FileSystem, Http, Logger, Random, Subprocess, Workflow };
export type { Timer } from "./clock.js";
export type { Address, Attachment, EmailMessage, EmailResult } from "./email.js";
export type { EnvError } from "./env.js";
export type { Watcher } from "./fs.js";
export type { LogLevel } from "./logger.js";
export type { Child, ExitStatus, RunOptions, RunResult, RunSyncOptions } from "./subprocess.js";
export type {
  FatalStepError,
  RetryableStepError,
  StepMetadata,
  WorkflowDuration,
  WorkflowMetadata,
} from "./workflow.js";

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
