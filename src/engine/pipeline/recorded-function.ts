import { METHOD } from "../values/brand.js";
import type { Entry } from "./call.js";
import type { Method } from "./method.js";

type Recorded = ((...args: unknown[]) => unknown) & { [METHOD]: Method };

function settledResult({ outcome }: Entry): { type: string; value: unknown } {
  if (!outcome) return { type: "incomplete", value: undefined };
  return outcome.ok
    ? { type: "fulfilled", value: outcome.value }
    : { type: "rejected", value: outcome.error };
}

function result(call: Entry): { type: string; value: unknown } {
  const { type, value } = settledResult(call);
  if (!call.isAsync) return { type: { fulfilled: "return", rejected: "throw" }[type] ?? type, value };
  const promise = new Promise((resolve, reject) => {
    if (call.outcome) (call.outcome.ok ? resolve : reject)(value);
  });
  promise.catch(() => {});
  return { type: "return", value: promise };
}

/** The journal's calls to one method, in the form that `toHaveBeenCalledWith` and its family read. */
class MockState {
  readonly #entries: readonly Entry[];

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  get calls(): unknown[][] {
    // Large arguments are rebuilt only when they are read, which counting the calls never does.
    const calls: unknown[][] = [];
    this.#entries.forEach((call, at) => {
      const { get, value } = Object.getOwnPropertyDescriptor(call, "args")!;
      if (get) Object.defineProperty(calls, at, { get, enumerable: true });
      else calls[at] = value as unknown[];
    });
    return calls;
  }

  get lastCall(): unknown[] | undefined {
    return this.#entries.at(-1)?.args;
  }

  get results(): unknown[] {
    return this.#entries.map(result);
  }

  get settledResults(): unknown[] {
    return this.#entries.map(settledResult);
  }

  get invocationCallOrder(): number[] {
    return this.#entries.map((call) => call.index + 1);
  }
}

/** What `vi.when` and a mock's own controls call. */
const MOCK_CONTROLS =
  "getMockImplementation mockImplementation mockImplementationOnce mockReturnValue mockReturnValueOnce mockResolvedValue mockResolvedValueOnce mockRejectedValue mockRejectedValueOnce mockClear mockReset mockRestore";

function refuseControl(this: Recorded): never {
  const { label } = this[METHOD];
  throw new TypeError(
    `${label} is not a Vitest mock, so vi.when and the mock… controls do not work on it. ` +
      `Script it with journal.on(${label}).resolves(…), or journal.on(${label}).when(…args).resolves(…).`,
  );
}

/** The Jest mock protocol, which every recorded function inherits. */
export const MOCK_PROTOCOL: object = Object.create(Function.prototype, {
  ...Object.fromEntries(MOCK_CONTROLS.split(" ").map((name) => [name, { value: refuseControl }])),
  _isMockFunction: { value: true },
  mock: {
    get(this: Recorded) {
      return new MockState(this[METHOD].calls);
    },
  },
  getMockName: {
    value(this: Recorded) {
      return this[METHOD].label;
    },
  },
}) as object;

/** The function that callers are given. It has no use for `this`, so it works detached. */
export function recordedFunction(method: Method): Recorded {
  const recorded = Object.setPrototypeOf(
    (...args: unknown[]) => method.invoke(args),
    MOCK_PROTOCOL,
  ) as Recorded;
  recorded[METHOD] = method;
  return recorded;
}
