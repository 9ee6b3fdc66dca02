const STAY = "setInterval(() => {}, 1000);";

/**
 * The programs that `subprocessContract` runs, each as `node -e source -- ...args`.
 * To run the contract on a fake, script each of them.
 */
export const subprocessPrograms = {
  /** Prints "out\n" and "err\n", and exits with 3. It does not read its input. */
  fail: "console.log('out'); console.error('err'); process.exitCode = 3;",
  /** Prints `{ args, cwd, greeting }` as JSON. The last is the variable GREETING. */
  report:
    "console.log(JSON.stringify({ args: process.argv.slice(1), cwd: process.cwd(), greeting: process.env.GREETING }));",
  /** Reads all of its input, and prints it. */
  copy: "process.stdin.toArray().then((pieces) => process.stdout.write(Buffer.concat(pieces)));",
  /** Copies its input to its output, as it comes. */
  relay: "process.stdin.pipe(process.stdout);",
  /** Prints the bytes 0, 255 and 195, which are not UTF-8. */
  binary: "process.stdout.write(Buffer.of(0, 255, 195));",
  /** Ends itself with SIGKILL. */
  die: "process.kill(process.pid, 'SIGKILL');",
  /** Prints "ready\n", and runs until it is killed. */
  serve: `console.log('ready'); ${STAY}`,
  /** As `serve`, but on SIGTERM it prints "bye\n" and exits with 0. */
  tidy: `process.on('SIGTERM', () => process.stdout.write('bye\\n', () => process.exit())); console.log('ready'); ${STAY}`,
  /** As `serve`, but it ignores SIGTERM. */
  stubborn: `process.on('SIGTERM', () => {}); console.log('ready'); ${STAY}`,
} as const;

/** A path, because a search of PATH gives EACCES if one of its directories cannot be read. */
export const MISSING = "/no/such/program";
export const argsOf = (name: keyof typeof subprocessPrograms, ...args: string[]): string[] => [
  "-e",
  subprocessPrograms[name],
  "--",
  ...args,
];
