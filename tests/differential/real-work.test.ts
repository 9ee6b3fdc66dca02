import { generateKeyPair, pbkdf2, pbkdf2Sync, randomBytes, scrypt, subtle } from "node:crypto";
import { createReadStream, createWriteStream, readFile as readFileCallback } from "node:fs";
import { open, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate, setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { brotliCompress, createGunzip, createGzip, gunzip, gzip, gzipSync } from "node:zlib";
import { createFakePorts } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";

const bytes = randomBytes(40_000);
const RACES = 200;

const WORK: Record<string, (dir: string) => Promise<unknown>> = {
  "subtle.digest": () => subtle.digest("SHA-256", bytes),
  "subtle encryption": async () => {
    const key = await subtle.generateKey({ name: "AES-GCM", length: 128 }, true, ["encrypt"]);
    return subtle.encrypt({ name: "AES-GCM", iv: bytes.subarray(0, 12) }, key, bytes);
  },
  "subtle signatures": async () => {
    const pair = await subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign", "verify"]);
    const algorithm = { name: "ECDSA", hash: "SHA-256" };
    await subtle.exportKey("spki", pair.publicKey);
    await subtle.verify(
      algorithm,
      pair.publicKey,
      await subtle.sign(algorithm, pair.privateKey, bytes),
      bytes,
    );
  },
  "subtle.deriveBits": async () => {
    const key = await subtle.importKey("raw", bytes, "HKDF", false, ["deriveBits"]);
    return subtle.deriveBits(
      { name: "HKDF", hash: "SHA-256", salt: bytes, info: new Uint8Array() },
      key,
      256,
    );
  },
  "node:crypto callbacks": async () => {
    await promisify(pbkdf2)("a", "b", 10, 8, "sha1");
    await new Promise((resolve) => scrypt("a", "b", 8, { N: 16 }, resolve));
    await promisify(generateKeyPair)("ed25519", {});
    await promisify(randomBytes)(8);
  },
  "gzip and gunzip": async () => promisify(gunzip)(await promisify(gzip)(bytes)),
  "bad gzip": () => promisify(gunzip)(bytes).catch(() => {}),
  brotli: () => promisify(brotliCompress)(bytes.subarray(0, 100)),
  CompressionStream: () =>
    new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer(),
  "fs promises": async (dir) => {
    await writeFile(join(dir, "a"), bytes);
    await readFile(join(dir, "a"));
    await (await open(join(dir, "a"))).close();
  },
  "fs callbacks and streams": async (dir) => {
    await pipeline(createReadStream(import.meta.filename), createGzip(), createWriteStream(join(dir, "a")));
    await promisify(readFileCallback)(join(dir, "a"));
  },
  "a Response with FormData": () => {
    const form = new FormData();
    form.set("file", new Blob([bytes]));
    return new Response(form).formData();
  },
  setImmediate: () => setImmediate().then(() => setImmediate()),
};

describe.for(Object.entries(WORK))("%s never loses to a virtual timeout", ([, work]) => {
  test("under run", async ({ clock, tempDir }) => {
    for (let race = 0; race < RACES; race++)
      await clock.run(() => Promise.race([work(tempDir), clock.sleep(5000)]));
    expect(clock.monotonic()).toBe(0);
  });

  test("when it starts before advance", async ({ clock, tempDir }) => {
    const winners = new Set<string>();
    for (let race = 0; race < RACES; race++) {
      const job = Promise.race([work(tempDir).then(() => "work"), clock.sleep(5000).then(() => "timeout")]);
      await clock.advance(5000);
      winners.add(await job);
    }
    expect([...winners]).toEqual(["work"]);
  });
});

test("a job that starts before advance holds a clock that the test made itself", async ({
  ports: _marksTheTest,
}) => {
  const { clock } = createFakePorts();
  const job = Promise.race([readFile(import.meta.filename).then(() => "work"), clock.sleep(1)]);
  await clock.advance(1);
  expect(await job).toBe("work");
});

test("work that is over or resting does not hold time", async ({ clock }) => {
  await clock.run(async () => {
    for (let job = 0; job < 600; job++) pbkdf2Sync("a", "b", 1, 8, "sha1");
    clearImmediate(globalThis.setImmediate(() => {}));
    createGzip();
    createGunzip().write(gzipSync(Buffer.alloc(5_000_000)));
    await clock.sleep(10);
  });
  expect(clock.monotonic()).toBe(10);
});

test("work under one clock's run does not hold another clock", async ({ clock }) => {
  const done = new AbortController();
  const busy = createFakePorts().clock.run(async () => {
    while (!done.signal.aborted) await readFile(import.meta.filename);
  });
  await clock.advance(1000);
  done.abort();
  await busy;
  expect(clock.monotonic()).toBe(1000);
});

test("run is patient with a real timer", async () => {
  const { clock } = createFakePorts({ limits: { stuckMs: 1 } });
  // oxlint-disable-next-line stillport/no-real-sleep -- The real timer is the subject.
  expect(await clock.run(() => setTimeout(50, "done"))).toBe("done");
});
