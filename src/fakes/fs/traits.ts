import type { Stats } from "node:fs";
import { type Call, count, type PortTraits, show } from "../../engine/index.js";
import { AbortError } from "../node-errors.js";
import type { Options } from "./arguments.js";
import { abortedAtCall } from "./contents.js";
import type { Disk } from "./disk.js";
import { faultsOf } from "./faults.js";
import { Handle } from "./handles.js";

const LONGEST_PATH = 100;

/** The options of the three methods that heed a signal. */
function abortable({ method, args }: Call): Options | undefined {
  if (method === "readFile") return args[1] as Options | undefined;
  return method === "writeFile" || method === "appendFile" ? (args[2] as Options | undefined) : undefined;
}

function sizeOf(data: unknown): number | undefined {
  if (Array.isArray(data)) return data.reduce<number>((sum, item) => sum + (sizeOf(item) ?? 0), 0);
  return typeof data === "string" ? Buffer.byteLength(data) : (data as Partial<Buffer> | null)?.byteLength;
}

/** What the engine needs to know of the fs port: its signals, its faults and how a timeline shows it. */
export function traitsOf(disk: Disk): PortTraits {
  const { redactor } = disk.engine;
  // Contents are shown by size alone, since files hold keys and passwords under any name.
  const showData = (data: unknown): string => {
    const size = data === undefined ? undefined : sizeOf(data);
    return size === undefined ? show(data, redactor, { depth: 0 }) : `<${count(size, "byte")}>`;
  };
  const showArg = (arg: unknown): string => {
    const path = disk.handles.originOf(arg instanceof Handle ? arg.openedAs : arg)?.path;
    if (path) return `<open ${JSON.stringify(path)}>`;
    return typeof arg === "string" && arg.length <= LONGEST_PATH ? JSON.stringify(arg) : show(arg, redactor);
  };
  return {
    callLimit: 500_000,
    keepsArguments: true,
    onCall(call) {
      const options = abortable(call);
      if (options?.signal?.aborted) abortedAtCall.add(options);
    },
    signal: (call) => abortable(call)?.signal,
    abortError: (signal) => new AbortError(signal),
    showArgs: ({ method, args }) =>
      args
        .slice(0, args.findLastIndex((arg) => arg !== undefined) + 1)
        .map((arg, at) => {
          if (at === 1 && /^(?:write|append|readv?(?:Sync)?$)/.test(method)) return showData(arg);
          const isMode =
            typeof arg === "number" && at === (method.startsWith("open") ? 2 : /chmod/.test(method) && 1);
          return isMode ? `0o${arg.toString(8)}` : showArg(arg);
        })
        .join(", "),
    showValue(value, { method }) {
      if (value === undefined || /^(?:open|create|watch|glob$)/.test(method)) return "";
      if (method.startsWith("readFile")) return showData(value);
      if (!/^[lf]?stat/.test(method)) return showArg(value);
      const stats = value as Partial<Stats> | null;
      if (stats?.isFile?.()) return `file of ${count(Number(stats.size), "byte")}`;
      return stats?.isDirectory?.() ? "directory" : stats?.isSymbolicLink?.() ? "link" : undefined;
    },
    faults: (call) => faultsOf(disk, call),
  };
}
