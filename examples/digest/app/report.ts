import { join } from "node:path";
import { fs } from "stillport/context";
import { getStepMetadata } from "workflow";
import { services } from "../config.js";
import type { Digest } from "./digest.js";

/** The digest as plain text, for the report and the mail. */
export function render({ headline, overview, articles }: Digest): string {
  const entries = articles.map(
    ({ title, publisher, summary, url }, index) =>
      `${index + 1}. ${title} (${publisher})\n   ${summary ?? "This article could not be read."}\n   ${url}`,
  );
  return `${[headline, overview, ...entries].filter((part) => part !== null).join("\n\n")}\n`;
}

/** Writes beside the report and then renames, so that nobody ever reads half of one. Gives its path. */
export async function saveReport(digest: Digest): Promise<string> {
  "use step";
  const directory = services().DIGEST_REPORT_DIRECTORY;
  const path = join(directory, `${digest.eventId}.txt`);
  // A retry reuses its step's draft, and another run has its own.
  const draft = `${path}.${getStepMetadata().stepId}.tmp`;
  await fs.mkdir(directory, { recursive: true });
  try {
    await fs.writeFile(draft, render(digest));
    await fs.rename(draft, path);
  } catch (error) {
    await fs.rm(draft, { force: true });
    throw error;
  }
  return path;
}
