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
      `${figure(ms(name) / ms(contenders[0]![0]))}x`,
      isQuick ? "" : `${Math.round(spread * 100)}%`,
      ...(verdict ? [verdict.target, verdict.isMet ? "yes" : "**no**"] : []),
    ];
  });
}

const COLUMNS = ["Work", "Contender", "Median", "Ratio", "Spread", "Target", "Met"];

/** Stillport beside its peers. The manual's table has only the first four columns, and the terminal's has all. */
export function tables(settings: Settings): string {
  const lines = ROWS.filter(({ work }) => settings.picks(work)).flatMap((row) => linesOf(row, settings));
  if (lines.length === 0) return "";
  if (!settings.isForManual) return table(COLUMNS, lines);
  console.error(`\n${table(COLUMNS, lines)}\n`);
  return table(
    COLUMNS.slice(0, 4),
    lines.map((line) => line.slice(0, 4)),
  );
}
