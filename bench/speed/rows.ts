import { report, type Sample, sampleOf } from "../sample.ts";
import { suite } from "../suite/run.ts";
import { eachRun, fileStart } from "../workflow/index.ts";
import { figure } from "../table.ts";

type Contender = (budgetMs: number) => Sample;
type Target = (ms: (contender: string) => number) => { target: string; isMet: boolean };

export interface Row {
  readonly work: string;
  readonly rounds: number;
  /** Ratios are to the first. */
  readonly contenders: Readonly<Record<string, Contender>>;
  /** By the contender on whose line each is shown. */
  readonly targets: Readonly<Record<string, Target>>;
  /** For work that is mostly waiting, which CPU time does not show. */
  readonly time?: "wall";
}

const OURS = "Stillport";
const ISOLATED = "Stillport, isolated";
const MSW = "vi.mock and msw, isolated";
const STUB = "vi.mock and a stubbed fetch, isolated";
const FLOOR = "floor: only the imports, shared";
const EMPTY = "floor: empty tests, isolated";

/** The target that `peer` takes at least `ratio` times as long as Stillport. */
function beats(peer: string, ratio: number, target = `${ratio}x`): Row["targets"] {
  return { [peer]: (ms) => ({ target, isMet: ms(peer) / ms(OURS) >= ratio }) };
}

/** Stillport's and the others' workloads, which a module names "<variant> <contender>". */
function of(module: string, variant: string, size: number, others: string[]): Row["contenders"] {
  const entries = [OURS, ...others].map((name): [string, Contender] => [
    name,
    (budgetMs) => sampleOf(`speed/${module}.ts`, `${variant} ${name}`, size, budgetMs),
  ]);
  return Object.fromEntries(entries);
}

/** Times `code` in a process that has loaded nothing else. */
function cold(code: string): Contender {
  const program = `const cpu = process.cpuUsage(), start = performance.now(); ${code}
    const wall = performance.now() - start, { user, system } = process.cpuUsage(cpu);
    console.log(JSON.stringify({ wall, cpu: (user + system) / 1000 }));`;
  return () => report("--input-type=module", "--eval", program);
}

export const ROWS: readonly Row[] = [
  {
    work: "suite: 40 files on context ports, with zod, Drizzle and Stripe",
    rounds: 3,
    contenders: {
      [OURS]: suite("shop-ports", "sorted"),
      "vi.mock, isolated": suite("shop-mocks", "isolated"),
      [FLOOR]: suite("shop-floor", "shared"),
    },
    targets: { ...beats("vi.mock, isolated", 10), ...beats(FLOOR, 1 / 1.25, "0.8x") },
  },
  {
    work: "suite: 40 files, 320 tests",
    rounds: 3,
    contenders: {
      [OURS]: suite("stillport", "shared"),
      "Stillport, by testProjects()": suite("stillport", "sorted"),
      [ISOLATED]: suite("stillport", "isolated"),
      [MSW]: suite("msw", "isolated"),
      "vi.mock and msw, shared": suite("msw", "shared"),
      [STUB]: suite("stub", "isolated"),
      "vi.mock and a stubbed fetch, shared": suite("stub", "shared"),
      [EMPTY]: suite("empty", "isolated"),
      "floor: empty tests, shared": suite("empty", "shared"),
    },
    targets: {
      ...beats(MSW, 8),
      ...beats(STUB, 5),
      [ISOLATED]: (ms) => {
        const share = (ms(ISOLATED) - ms(EMPTY)) / (ms(STUB) - ms(EMPTY));
        return { target: `0.5 of the stub's time above the floor: ${figure(share)}`, isMet: share <= 0.5 };
      },
    },
  },
  {
    work: "import: cold, and one set of fakes",
    rounds: 9,
    contenders: {
      [OURS]: cold(`(await import("stillport/fakes")).createFakePorts();`),
      "msw, memfs and fake-timers": cold(
        `const [, msw, memfs, timers] = await Promise.all(
           ["msw/http", "msw/node", "memfs", "@sinonjs/fake-timers"].map((name) => import(name)));
         msw.setupServer(); memfs.memfs(); timers.createClock();`,
      ),
    },
    targets: beats("msw, memfs and fake-timers", 4.4),
  },
  {
    work: "http: JSON over 30 routes",
    rounds: 5,
    contenders: of("http", "fixed", 300, [
      "fetch-mock",
      "undici MockAgent",
      "nock",
      "msw",
      "floor: a Response",
    ]),
    targets: beats("fetch-mock", 2.7),
  },
  {
    work: "http: the same, from handlers",
    rounds: 5,
    contenders: of("http", "computed", 300, ["fetch-mock"]),
    targets: {},
  },
  ...["async", "sync"].map((variant) => ({
    work: `fs: write, rename, read, stat; ${variant}`,
    rounds: 5,
    contenders: of("fs", variant, 500, ["memfs"]),
    targets: beats("memfs", 2),
  })),
  {
    work: "clock: sleeps in turn",
    rounds: 5,
    contenders: of("clock", "serial", 5000, ["fake-timers"]),
    targets: beats("fake-timers", 2),
  },
  {
    work: "clock: 20,000 sleepers at once",
    rounds: 5,
    contenders: of("clock", "parallel", 20_000, ["fake-timers"]),
    targets: beats("fake-timers", 2),
  },
  {
    work: "email: send a mail",
    rounds: 5,
    contenders: of("email", "send", 300, ["jsonTransport"]),
    targets: beats("jsonTransport", 5),
  },
  ...(
    [
      ["tree", 200, "build a tree of files", []],
      ["streams", 30, "pipe 1 MB", ["floor: Node's streams, storing one copy"]],
      ["handles", 500, "open, ten writes, a read, close", []],
    ] as const
  ).map(([variant, size, words, floors]) => ({
    work: `fs: ${words}`,
    rounds: 5,
    contenders: of("fs", variant, size, ["memfs", ...floors]),
    targets: beats("memfs", 2),
  })),
  {
    work: "record: an async call on a user's port",
    rounds: 5,
    contenders: of("record", "call", 5000, ["vi.fn and structuredClone", "vi.fn"]),
    targets: { ...beats("vi.fn and structuredClone", 2), ...beats("vi.fn", 0.5) },
  },
  {
    work: "context: a port's call of a microsecond, in production",
    rounds: 5,
    contenders: of("context", "call", 20_000, ["a direct call", "floor: a Proxy that only forwards"]),
    targets: beats("a direct call", 1 / 1.03, "0.97x"),
  },
  {
    work: "bridge: a node:http call",
    rounds: 5,
    contenders: of("bridge", "node:http", 300, ["nock"]),
    targets: beats("nock", 2.5),
  },
  ...["openai", "stripe"].map((sdk) => ({
    work: `bridge: ${sdk}'s call with one retry, on fresh fakes`,
    rounds: 5,
    contenders: of("bridge", sdk, 300, ["nock and fake-timers"]),
    targets: beats("nock and fake-timers", 5),
  })),
  ...(
    [
      ["a run of three steps", eachRun, 15],
      ["the start of its test file", fileStart, 2],
    ] as const
  ).map(([words, measure, ratio]) => ({
    work: `workflow: ${words}`,
    rounds: 1,
    contenders: { [OURS]: measure(OURS), "@workflow/vitest": measure("@workflow/vitest") },
    targets: beats("@workflow/vitest", ratio),
  })),
  {
    work: "ai: a scripted generateText",
    rounds: 5,
    contenders: of("ai", "text", 200, ["ai/test"]),
    targets: {},
  },
  {
    work: "ai: two 429s, then success",
    rounds: 3,
    time: "wall",
    contenders: {
      ...of("ai", "retries", 1, []),
      "ai/test": () => sampleOf("speed/ai.ts", "retries ai/test", 1, 0),
    },
    targets: beats("ai/test", 500),
  },
];
