/** A number to three significant digits. */
export const figure = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function duration(ms: number): string {
  if (Math.abs(ms) >= 1000) return `${figure(ms / 1000)} s`;
  return Math.abs(ms) >= 1 ? `${figure(ms)} ms` : `${figure(ms * 1000)} µs`;
}

export const megabytes = (bytes: number): string => `${(Math.max(bytes, 0) / 1e6).toFixed(1)} MB`;

/** A Markdown table whose columns also line up on a terminal. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = head.map((_, at) => Math.max(3, ...[head, ...rows].map((row) => row[at]?.length ?? 0)));
  const line = (row: readonly string[]): string =>
    `| ${widths.map((width, at) => (row[at] ?? "").padEnd(width)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
