/** Such as "1 call" or "2,000 calls". */
export function count(amount: number, noun: string): string {
  const plural = noun.endsWith("y") && !noun.endsWith("ay") ? `${noun.slice(0, -1)}ies` : `${noun}s`;
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

/** Such as "250ms", "1.5s" or "1d 2h". */
export function duration(ms: number): string {
  if (ms === Infinity) return "for ever";
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  const parts: string[] = [];
  for (const [unit, size] of UNITS) {
    if (ms >= size) parts.push(`${Math.floor(ms / size)}${unit}`);
    ms %= size;
  }
  if (ms > 0) parts.push(`${Number((ms / 1000).toFixed(3))}s`);
  return parts.join(" ");
}
