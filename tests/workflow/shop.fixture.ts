import { createHook, FatalError, getStepMetadata, getWritable, sleep } from "workflow";
import { bank } from "./bank.fixture.js";

export async function reserve(item: string) {
  "use step";
  return (await fetch(`https://stock.test/${item}`, { method: "POST" })).text();
}

export async function charge(cents: number, isKeyed = true) {
  "use step";
  if (cents < 0) throw new FatalError("A negative price");
  return bank.charge(cents, isKeyed ? getStepMetadata().stepId : undefined);
}

export async function attempt() {
  "use step";
  return getStepMetadata().attempt;
}

async function announce(news: string) {
  "use step";
  // The lock is never released, so the runtime keeps asking about it.
  await getWritable<string>().getWriter().write(news);
}

export async function order(item: string, cents: number) {
  "use workflow";
  return [await reserve(item), await charge(cents)];
}

export async function pay(cents: number, isKeyed: boolean) {
  "use workflow";
  if (cents === 0) throw new Error("Nothing to pay");
  await sleep("1h");
  return charge(cents, isKeyed);
}

export async function approval(token: string) {
  "use workflow";
  return await createHook<string>({ token });
}

export async function takeOver(token: string) {
  "use workflow";
  return await createHook<string>({ token, experimental_force: true });
}

export async function weekly() {
  "use workflow";
  await announce("before");
  await sleep("7 days");
  await announce("after");
  return new Date().toISOString();
}

export async function escrow(token: string) {
  "use workflow";
  await charge(100);
  return await createHook<string>({ token });
}

export async function instalments(count: number) {
  "use workflow";
  for (let paid = 0; paid < count; paid++) await attempt();
}

export async function deposit(token: string) {
  "use workflow";
  const hook = createHook<string>({ token });
  await charge(100);
  await charge(200);
  return Promise.race([hook, sleep("14d").then(() => "expired")]);
}

async function signOff() {
  "use step";
  await getWritable().close();
}

export async function postscript() {
  "use workflow";
  await announce("before");
  await signOff();
  await announce("after");
}

async function watch(signal: AbortSignal) {
  "use step";
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  return "stopped";
}

export async function shortWatch() {
  "use workflow";
  const controller = new AbortController();
  const watching = watch(controller.signal);
  await sleep("1s");
  controller.abort();
  return watching;
}
