import { bin, run } from "../../support/run.js";

export interface Finding {
  readonly file: string;
  readonly rule: string;
  readonly text: string;
}

export const EXTENDS = { ".oxlintrc.json": '{ "extends": ["./node_modules/stillport/oxlint.json"] }' };

/** What real oxlint reports in a directory. */
export async function lint(directory: string, ...args: string[]): Promise<Finding[]> {
  const { output } = await run(bin("oxlint"), ["--format=json", ...args], directory);
  const start = output.indexOf('{ "diagnostics"');
  if (start < 0) throw new Error(`oxlint gave no report:\n${output}`);
  const { diagnostics } = JSON.parse(output.slice(start, output.lastIndexOf("}") + 1));
  return diagnostics.map(({ filename, code, message, help = "" }: Record<string, string>) => ({
    file: filename,
    rule: code,
    text: `${message} ${help}`,
  }));
}

/** The files that have findings. */
export const filesOf = (findings: Finding[]): string[] =>
  [...new Set(findings.map(({ file }) => file))].sort();
