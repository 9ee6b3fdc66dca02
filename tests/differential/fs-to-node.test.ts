import realFs from "node:fs";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect } from "vitest";
import { createNodeFs, toNodeFs } from "../../src/adapters/index.js";
import { test } from "../../src/vitest/index.js";

/** Uses each shape of `node:fs`, and gives all that the callbacks were told. */
async function exercise(fs: any, directory: string) {
  const told: unknown[] = [];
  const call = (method: any, ...args: unknown[]) =>
    new Promise<any[]>((done) => method(...args, (...results: unknown[]) => done(results)));
  const note = async (method: any, ...args: unknown[]) => {
    const [error, ...results] = await call(method, ...args);
    told.push([error?.code ?? error, ...results.map((one) => (Buffer.isBuffer(one) ? one.length : one))]);
  };
  const file = `${directory}/f`;
  await note(fs.mkdir, `${directory}/d`, { recursive: true });
  await note(fs.writeFile, file, "one");
  await note(fs.readFile, file, "utf8");
  await note(fs.readFile, `${directory}/missing`);
  await note(fs.readdir, directory);
  await note((path: string, options: unknown, done: unknown) => fs.readdir(path, options, done), directory);
  await note(fs.realpath.native, `${directory}/d/../f`);
  await note(fs.exists, file);
  const [, fd] = await call(fs.open, file, "r+");
  await note(fs.read, fd, Buffer.alloc(4), 1, 2, 0);
  await note(fs.read, fd, { position: 1 });
  await note(fs.read, fd);
  await note(fs.write, fd, "two");
  await note(fs.write, fd, Buffer.from("three"), 1, 2);
  await note(fs.writev, fd, [Buffer.from("!")]);
  await note(fs.appendFile, fd, "?");
  told.push(await promisify(fs.read)(fd, Buffer.alloc(2), 0, 2, 0), await promisify(fs.exists)(file));
  await note(fs.close, fd);
  told.push(await text(new fs.ReadStream(file, "utf8")), await fs.promises.readFile(file, "utf8"));
  told.push(fs.statSync(file) instanceof fs.Stats, fs.realpathSync.native(file), fs.constants, "glob" in fs);
  const changes = fs.promises.watch(directory);
  const first = changes.next();
  await note(fs.unlink, file);
  told.push({ ...(await first).value }, await changes.return());
  realFs.rmSync(`${directory}/d`, { recursive: true, force: true });
  return told;
}

test("toNodeFs answers as node:fs does, over the adapter and over the fake", async ({ fs, tempDir }) => {
  fs.mkdirSync(tempDir, { recursive: true });
  const expected = await exercise(realFs, tempDir);
  expect(await exercise(toNodeFs(createNodeFs()), tempDir)).toEqual(expected);
  expect(await exercise(toNodeFs(fs), tempDir)).toEqual(expected);
});

test("toNodeFs refuses what is no port, and a call with no callback", ({ fs }) => {
  expect(() => toNodeFs({ fs } as never)).toThrow("toNodeFs takes an fs port");
  expect(() => Reflect.apply(toNodeFs(fs).stat, null, ["/"])).toThrow("fs.stat needs a callback");
});

test("the adapter refuses a callback, which it would never call", () => {
  expect(() => Reflect.apply(createNodeFs().readdir, null, [".", {}, () => {}])).toThrow("toNodeFs(fs)");
});
