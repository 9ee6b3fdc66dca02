const WIDTH = 124;

/** Cuts the middle out of each long line, so that a call and its outcome both stay in view. */
export const fit = (text: string): string =>
  text.replaceAll(/^.+$/gm, (line) =>
    line.length > WIDTH ? `${line.slice(0, 60)} … ${line.slice(63 - WIDTH)}` : line,
  );

/** Prints text under the current heading. */
export function say(text = "", depth = 1): void {
  console.log(text.replaceAll(/^(?=.)/gm, "  ".repeat(depth)));
}

export function heading(text: string): void {
  console.log(`\n${text}\n${"─".repeat(text.length)}`);
}
