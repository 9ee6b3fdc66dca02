// Each workflow does N of something, and gives N.
import { createHook, getWritable, sleep } from "workflow";

async function count(items: readonly unknown[]): Promise<number> {
  "use step";
  return items.length;
}

async function write(chunks: number): Promise<number> {
  "use step";
  const writer = getWritable<number>().getWriter();
  for (let chunk = 0; chunk < chunks; chunk++) await writer.write(chunk);
  await writer.close();
  return chunks;
}

export async function inTurn(n: number): Promise<number> {
  "use workflow";
  let done = 0;
  while (done < n) done += await count([done]);
  return done;
}

export async function atOnce(n: number): Promise<number> {
  "use workflow";
  return (await Promise.all(Array.from({ length: n }, (_, id) => count([id])))).length;
}

export async function sleeps(n: number): Promise<number> {
  "use workflow";
  for (let slept = 0; slept < n; slept++) await sleep(1);
  return n;
}

export async function rows(n: number): Promise<number> {
  "use workflow";
  return count(Array.from({ length: n }, (_, id) => ({ id, name: `User ${id}` })));
}

export async function chunks(n: number): Promise<number> {
  "use workflow";
  return write(n);
}

export async function hooked(token: string): Promise<number> {
  "use workflow";
  return await createHook<number>({ token });
}
