/** The records that a World keeps, as far as this one reads them. The runtime owns their other fields. */

export type Fields = Record<string, unknown>;

export interface EventRequest {
  readonly eventType: string;
  readonly correlationId?: string;
  readonly specVersion?: number;
  readonly eventData?: Fields | undefined;
}

export interface Event extends EventRequest {
  readonly runId: string;
  readonly eventId: string;
  readonly createdAt: Date;
}

export interface RunRecord extends Fields {
  readonly runId: string;
  readonly workflowName: string;
  status: "pending" | "running" | "completed" | "failed" | "cancelled";
  attributes: object;
}

export interface StepRecord extends Fields {
  status: "pending" | "running" | "completed" | "failed";
  attempt: number;
  retryAfter?: Date | undefined;
}

export interface HookRecord extends Fields {
  readonly runId: string;
  readonly hookId: string;
  readonly token: string;
  readonly isWebhook: boolean;
  readonly isSystem: boolean;
  readonly tokenRetentionUntil: Date | undefined;
}

export interface Pagination {
  readonly cursor?: string | null;
  readonly limit?: number;
  readonly sortOrder?: "asc" | "desc";
}

export interface Page<T> {
  readonly data: T[];
  readonly cursor: string | null;
  readonly hasMore: boolean;
}

export function hasEnded({ status }: RunRecord | StepRecord): boolean {
  return status !== "pending" && status !== "running";
}

/** Some of `items`, which are oldest first, as copies unless they are frozen. A cursor is the number of items before it. */
export function page<T extends object>(items: readonly T[], given: Pagination = {}, order = "desc"): Page<T> {
  const sorted = (given.sortOrder ?? order) === "asc" ? items : items.toReversed();
  const from = Number(given.cursor ?? 0);
  const data = sorted
    .slice(from, from + (given.limit ?? Infinity))
    .map((item) => (Object.isFrozen(item) ? item : { ...item }));
  const end = from + data.length;
  return { data, cursor: data.length > 0 ? String(end) : null, hasMore: end < items.length };
}

/** The function's name at the end of an id such as `step//./billing//charge`. */
export function nameIn(id: string): string {
  return id.split("//").at(-1)!;
}
