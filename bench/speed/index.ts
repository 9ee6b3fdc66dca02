import { median, progress, type Sample, type Settings } from "../sample.ts";
import { duration, figure, table } from "../table.ts";
import { type Row, ROWS } from "./rows.ts";

function linesOf(row: Row, { isQuick, time }: Settings): string[][] {
  const contenders = Object.entries(row.contenders);
  const samples = new Map<string, Sample[]>(contenders.map(([name]) => [name, []]));
  for (let round = 0; round < (isQuick ? 1 : row.rounds); round++) {
    for (const [name, sample] of round % 2 ? contenders.toReversed() : contenders) {
      progress(`${row.work}: ${name}, round ${round + 1}`);
      samples.get(name)!.push(sample(isQuick ? 250 : 600));
    }
  }

  const times = (name: string): number[] => samples.get(name)!.map((one) => one[row.time ?? time]);
  const ms = (name: string): number => median(times(name));
  return contenders.map(([name], index) => {
    const spread = (Math.max(...times(name)) - Math.min(...times(name))) / ms(name);
    const verdict = row.targets[name]?.(ms);
    return [
      index === 0 ? row.work : "",
      name,
      duration(ms(name)),
      isQuick ? "" : `${Math.round(spread * 100)}%`,
      `${figure(ms(name) / ms(contenders[0]![0]))}x`,
      ...(verdict ? [verdict.target, verdict.isMet ? "yes" : "**no**"] : []),
    ];
  });
}

/** Stillport beside its peers. */
export function tables(settings: Settings): string {
  const lines = ROWS.filter(({ work }) => settings.picks(work)).flatMap((row) => linesOf(row, settings));
  return lines.length > 0
    ? table(["Work", "Contender", "Median", "Spread", "Ratio", "Target", "Met"], lines)
    : "";
}
