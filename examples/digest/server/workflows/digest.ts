// The directives, and nothing else. Ports cannot be serialized, so each step finds its own.
import type { Digest, Listing, NewsEvent, Page, Summary } from "../../app/digest.js";
import type { Delivery } from "../../app/mail.js";
import { runDigest, type RunResult } from "../../app/orchestration.js";
import { liveSteps } from "../live-steps.js";

export async function digestWorkflow(eventId: string): Promise<RunResult> {
  "use workflow";
  return runDigest({ load, fetchEvent, scrape, summarise, save, report, subscribers, mail }, eventId);
}

async function load(eventId: string): Promise<Digest | null> {
  "use step";
  return liveSteps().load(eventId);
}

async function fetchEvent(eventId: string): Promise<NewsEvent> {
  "use step";
  return liveSteps().fetchEvent(eventId);
}

async function scrape(listing: Listing): Promise<Page> {
  "use step";
  return liveSteps().scrape(listing);
}

async function summarise(title: string, pages: readonly Page[]): Promise<Summary> {
  "use step";
  return liveSteps().summarise(title, pages);
}

async function save(event: NewsEvent, summary: Summary | null): Promise<Digest> {
  "use step";
  return liveSteps().save(event, summary);
}

async function report(digest: Digest): Promise<string> {
  "use step";
  return liveSteps().report(digest);
}

async function subscribers(eventId: string): Promise<string[]> {
  "use step";
  return liveSteps().subscribers(eventId);
}

async function mail(digest: Digest, address: string): Promise<Delivery> {
  "use step";
  return liveSteps().mail(digest, address);
}
