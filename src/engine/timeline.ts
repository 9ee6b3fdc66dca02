import type { Entry } from "./call.js";
import { parameterNames } from "./functions.js";
import { clip, count, duration, show, showNamed } from "./render.js";
import { isSecretName } from "./secrets.js";

const LONGEST_PART = 140;
/** A timeline longer than this keeps its start and its end. */
const DEFAULT_LINES = 100;

export interface TimelineOptions {
  /** The most calls to show; a longer timeline loses its middle. Default 100. */
  readonly limit?: number;
}

/** The name that each argument goes by, which tells whether it is a secret. */
function argumentNames({ original, name, label }: Entry["owner"], args: readonly unknown[]): unknown[] {
  const parameters = parameterNames(original);
  const takesSecret = /^(?:set|change|update|reset|check|verify|hash|save|store|revoke)/.test(name || label);
  return args.map((_arg, at) => {
    if (isSecretName(parameters[at] ?? "")) return parameters[at];
    // In `setPassword(user, text)` the method names the last argument, and in `set("token", text)` the first does.
    if (takesSecret && at === args.length - 1 && isSecretName(label)) return label;
    return at === 1 ? args[0] : undefined;
  });
}

const oneLine = (text: string): string => text.replaceAll("\n", String.raw`\n`);

/** A call and its arguments, such as `repo.save({ id: 1 })`. */
export function showCall(call: Entry): string {
  const { owner, args } = call;
  const { secrets } = owner.port.engine;
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const names = argumentNames(owner, given);
  const text =
    owner.port.traits.showArgs?.(call) ??
    given
      .slice(0, 10)
      .map((arg, at) => showNamed(names[at], arg, secrets))
      .join(", ");
  return `${owner.label}(${oneLine(clip(text, LONGEST_PART, secrets))})`;
}

/** How a call ended, with an arrow or a cross before it. Empty for a call that gave nothing. */
export function showOutcome(call: Entry): string {
  const { owner, outcome } = call;
  const { traits, engine } = owner.port;
  if (!outcome) return engine.held.has(call) ? " … held" : " … pending";
  const { secrets } = engine;
  if (!outcome.ok) return ` ✗ ${clip(show(outcome.error, secrets), LONGEST_PART, secrets)}`;
  // `getToken()` and `get("token")` both give a secret.
  const name = isSecretName(owner.label) ? owner.label : call.args[0];
  const text =
    traits.showValue?.(outcome.value, call) ??
    (outcome.value === undefined ? "" : showNamed(name, outcome.value, secrets));
  return text && ` → ${oneLine(clip(text, LONGEST_PART, secrets))}`;
}

function isQuiet({ owner, outcome }: Entry): boolean {
  return outcome?.ok === true && owner.port.traits.quiet?.includes(owner.name) === true;
}

function line(call: Entry): string {
  const isWait = call.owner.port.traits.isBackground && call.outcome?.ok;
  const took = call.duration > 0 && !isWait ? ` (took ${duration(call.duration)})` : "";
  return `${showCall(call)}${showOutcome(call)}${took}`;
}

/** One line for each call, after the virtual time that had passed when it started. */
export function timeline(calls: readonly Entry[], { limit = DEFAULT_LINES }: TimelineOptions = {}): string {
  const all = calls.filter((call) => !isQuiet(call));
  if (all.length === 0) return "(no calls)";
  const head = Math.floor(Math.min(limit, all.length) / 4);
  const skipped = Math.max(all.length - limit, 0);
  const shown = [...all.slice(0, head), ...all.slice(head + skipped)];
  // Showing a call can reveal that a value is secret, and earlier lines must lose it too.
  shown.forEach(line);
  const times = shown.map((call) => `+${duration(call.start)}`);
  const width = times.reduce((widest, time) => Math.max(widest, time.length), 0);
  const lines = shown.map((call, at) => `${times[at]!.padEnd(width)}  ${line(call)}`);
  if (skipped > 0) lines.splice(head, 0, `… ${count(skipped, "more call")}`);
  return lines.join("\n");
}
