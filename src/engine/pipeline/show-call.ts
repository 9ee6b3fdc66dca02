import { clip, show } from "../text/print.js";
import type { Redactor } from "../text/redactor.js";
import { isSecretName } from "../text/secret-names.js";
import { valueOf } from "../values/snapshot.js";
import type { Entry } from "./call.js";

const LONGEST_PART = 140;
const MOST_ARGUMENTS = 10;
const SETTER = /(?:^|\.)(?:set|change|update|reset|check|verify|hash|save|store|revoke)[^.]*$/;
const SIGN_IN = /(?:log_?in|sign_?(?:in|up)|authenticate)$/i;

const oneLine = (text: string): string => text.replaceAll("\n", String.raw`\n`);

/** The arguments of a call to the method `name`. */
export function showArguments(name: string, args: readonly unknown[], redactor: Redactor): string {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  // In `setPassword(user, text)` and `logIn(user, text)` the method names the last text, and in `set("token", text)` the one before does.
  const takesSecret =
    (SETTER.test(name) && isSecretName(name)) || (SIGN_IN.test(name) && typeof given[1] === "string");
  const lastText = given.findLastIndex((arg) => typeof arg === "string");
  const nameAt = (at: number): unknown =>
    takesSecret && at === lastText ? "secret" : (at === 1 || at === given.length - 1) && given[at - 1];
  // A command often comes as a program and a list of words.
  if (typeof given[0] === "string") redactor.addWords(given.flat().slice(0, 100));
  return given
    .slice(0, MOST_ARGUMENTS)
    .map((arg, at) => show(arg, redactor, { name: nameAt(at) }))
    .join(", ");
}

/** A call and its arguments, such as `repo.save({ id: 1 })`. */
export function showCall(call: Entry): string {
  const { label, port } = call.owner;
  const { redactor } = port.engine;
  const { isNew, links = [] } = call.details;
  const inBrackets = (text: string): string => `(${oneLine(clip(text, LONGEST_PART, redactor))})`;
  const own = port.traits.showArgs?.(call) ?? showArguments(label, call.args, redactor);
  const chain = links
    .filter(({ name }) => name !== "then")
    .map(({ name, args }) => `.${name}${inBrackets(showArguments(name, valueOf(args), redactor))}`);
  return `${isNew ? "new " : ""}${label}${inBrackets(own)}${chain.join("")}`;
}

/** How a call ended, with an arrow or a cross before it. Empty for a call that gave nothing. */
export function showOutcome(call: Entry): string {
  const { owner, outcome } = call;
  const { traits, engine } = owner.port;
  if (!outcome) return engine.held.has(call) ? " … held" : " … pending";
  const { redactor } = engine;
  if (!outcome.ok) return ` ✗ ${clip(show(outcome.error, redactor), LONGEST_PART, redactor)}`;
  // `getToken()` and `get("token")` both give a secret.
  const name = isSecretName(owner.label) ? owner.label : call.args[0];
  const text =
    traits.showValue?.(outcome.value, call) ??
    (outcome.value === undefined ? "" : show(outcome.value, redactor, { name }));
  return text && ` → ${oneLine(clip(text, LONGEST_PART, redactor))}`;
}
