import type { Ports } from "stillport";
import { type AgentPorts, summarise } from "./agent.js";
import { assemble } from "./digest.js";
import { withBackoff } from "./failures.js";
import { mailOnce, type MailPorts } from "./mail.js";
import { fetchEvent, scrape } from "./news.js";
import type { Steps } from "./orchestration.js";
import { saveReport } from "./report.js";

/** All that the application takes from the outside world. */
export type DigestPorts = AgentPorts & MailPorts & Pick<Ports, "fs" | "http">;

export interface Settings {
  /** With no slash at its end. */
  readonly newsUrl: string;
  readonly reportDirectory: string;
  readonly from: string;
}

/** One attempt of each step. A runtime, real or fake, adds the retries. */
export function createSteps(ports: DigestPorts, { newsUrl, reportDirectory, from }: Settings): Steps {
  const { clock, store } = ports;
  const attempt = <Value>(work: () => Promise<Value>): Promise<Value> => withBackoff(ports, work);
  return {
    load: (eventId) => attempt(() => store.find(eventId)),
    fetchEvent: (eventId) => attempt(() => fetchEvent(ports, newsUrl, eventId)),
    scrape: (listing) => attempt(() => scrape(ports, listing)),
    summarise: (title, pages) => attempt(() => summarise(ports, title, pages)),
    save: (event, summary) => attempt(() => store.save(assemble(event, summary, new Date(clock.now())))),
    report: (digest) => attempt(() => saveReport(ports, reportDirectory, digest)),
    subscribers: (eventId) => attempt(() => store.subscribers(eventId)),
    mail: (digest, address) => attempt(() => mailOnce(ports, from, digest, address)),
  };
}

/** Passes each step through `wrap`, such as the fake's `workflow.step`. */
export function mapSteps(
  steps: Steps,
  wrap: (name: string, step: (...args: unknown[]) => Promise<unknown>) => unknown,
): Steps {
  return Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, wrap(name, step)])) as never;
}
