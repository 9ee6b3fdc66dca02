import { PassThrough, Writable } from "node:stream";
import { describe, expect, test } from "vitest";
import { redactorFor } from "./failure.js";
import { capture, Tail } from "./output.js";

const SECRET = "correct-horse-battery";
const KEY = "-----BEGIN RSA PRIVATE KEY-----\nMIIEfirstline\nMIIEsecondline\n-----END RSA PRIVATE KEY-----\n";
const MASKED_KEY = "-----BEGIN RSA PRIVATE KEY-----\n***\n-----END RSA PRIVATE KEY-----\n";

const { mask } = redactorFor({
  command: "app",
  args: [],
  env: { API_TOKEN: SECRET, SIGNING_SECRET: "first-half\nsecond-half", UNSET: undefined },
});

function mirrored(masking = mask) {
  const stream = new PassThrough();
  const written: string[] = [];
  const mirror = new Writable({ write: (chunk, _encoding, done) => (written.push(String(chunk)), done()) });
  capture(stream, [], mirror, masking);
  const print = (...chunks: (string | Buffer)[]) =>
    chunks.forEach((chunk) => stream.emit("data", Buffer.from(chunk)));
  return { written, print, end: () => (stream.emit("close"), written.join("")) };
}

describe("the mirror", () => {
  test.for([
    ["a variable's value", `é ${SECRET} é\nnext\n`, "é *** é\nnext\n"],
    ["a secret known by its look", "Authorization: Bearer abc123def456\r\n", "Authorization: Bearer ***\r\n"],
    ["a secret in a last line that never ends", `a\n${SECRET}`, "a\n***"],
    ["a value of several lines", "is first-half\nsecond-half\n", /^is \*\*\*\n(\*\*\*\n)?$/],
    ["a private key", `before\n${KEY}after\n`, `before\n${MASKED_KEY}after\n`],
    ["two private keys", KEY + KEY, MASKED_KEY + MASKED_KEY],
    ["a private key that is cut off", KEY.slice(0, 50), "-----BEGIN RSA PRIVATE KEY-----\n***"],
    ["a secret in colour", "{ password: \x1b[32m'opensesame'\x1b[39m }\n", "{ password: '***' }\n"],
    [
      "a secret in a link",
      `\x1b]8;;https://a.test/${SECRET}\x07open\n`,
      "\x1b]8;;https://a.test/***\x07open\n",
    ],
  ] as const)("masks %s, wherever the chunks end", ([, text, shown]) => {
    const bytes = Buffer.from(text);
    const halves = Array.from(bytes, (_, at) => [bytes.subarray(0, at), bytes.subarray(at)]);
    for (const chunks of [...halves, Array.from(bytes, (byte) => Buffer.of(byte))]) {
      const { print, end } = mirrored();
      print(...chunks);
      expect(end()).toEqual(typeof shown === "string" ? shown : expect.stringMatching(shown));
    }
  });

  test("masks another key although a variable holds one", () => {
    const { print, end } = mirrored(
      redactorFor({ command: "app", args: [], env: { PRIVATE_KEY: KEY } }).mask,
    );
    print(KEY.replaceAll("MIIE", "other"));
    expect(end()).toBe(MASKED_KEY);
  });

  test("copies each line as soon as it ends, in its colours", () => {
    const { written, print } = mirrored();
    print("\x1b[32mready\x1b[39m\nhalf");
    expect(written).toEqual(["\x1b[32mready\x1b[39m\n"]);
    print(" a line", `\n${KEY}`);
    expect(written.slice(1)).toEqual([`half a line\n${MASKED_KEY}`]);
  });

  test.for([0, 8192])(
    "lets a very long line out, but not half of a secret %i characters from its end",
    (after) => {
      const { written, print, end } = mirrored();
      const [head, rest] = [". ".repeat(33_000), ". ".repeat(after / 2)];
      const line = head + SECRET + rest;
      print(line.slice(0, -10));
      expect(written.join("").length).toBeGreaterThan(50_000);
      print(line.slice(-10));
      expect(end()).toBe(`${head}***${rest}`);
    },
  );

  test("gives up on a key that never ends", () => {
    const { written, print } = mirrored();
    print(KEY.slice(0, 32) + "MIIE\n".repeat(14_000));
    expect(written).toEqual(["-----BEGIN RSA PRIVATE KEY-----\n***"]);
  });

  test("holds the server back while it is full", () => {
    const stream = new PassThrough();
    const waiting: (() => void)[] = [];
    const mirror = new Writable({
      highWaterMark: 5,
      write: (_chunk, _encoding, done) => void waiting.push(done),
    });
    capture(stream, [], mirror, mask);
    stream.emit("data", Buffer.from("a\n"));
    expect(stream.isPaused()).toBe(false);
    stream.emit("data", Buffer.from("long line\n"));
    expect(stream.isPaused()).toBe(true);
    waiting[0]!();
    expect(stream.isPaused()).toBe(false);
  });
});

test("a tail keeps the end of the output as it was, with no mirror too", () => {
  const stream = new PassThrough();
  const tail = new Tail(21);
  capture(stream, [tail], undefined, mask);
  for (const text of ["x".repeat(50), "\n", SECRET]) stream.emit("data", Buffer.from(text));
  stream.emit("close");
  expect(tail.text).toBe(SECRET);
});

test("a tail starts empty", () => {
  const tail = new Tail(5);
  tail.add("a");
  expect(tail.text).toBe("a");
});

test("the password of a URL among the arguments is masked on its own too", () => {
  const redactor = redactorFor({ command: "app", args: ["postgres://ada:opensesame@localhost"], env: {} });
  expect(redactor.mask("tried opensesame")).toBe("tried ***");
});
