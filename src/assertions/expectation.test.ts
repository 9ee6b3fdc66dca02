import { P } from "ts-pattern";
import { describe, expect, test } from "../vitest/index.js";
import { errorOf } from "./failure.fixture.js";

const SUBJECTS = {
  toHaveSent: "email",
  toHaveRequested: "http",
  toHavePrompted: "ai",
  toHaveLogged: "logger",
  toHaveRun: "subprocess",
  toHaveSlept: "clock",
  toHaveCalledInOrder: "journal",
} as const;
type Name = keyof typeof SUBJECTS;

/** The assertion, on the subject that goes with it. */
const state = (ports: any, name: Name, expected: unknown, isNot = false) => {
  const assertion: any = expect(ports[SUBJECTS[name]]);
  return () => (isNot ? assertion.not : assertion)[name](expected);
};

const url = "https://a.test/users";
const text = expect.stringContaining("a");
const list = expect.arrayContaining(["a"]);
const fields = expect.objectContaining({ a: 1 });

describe("an item that nothing could match is refused, alone, under .not and inside arrayContaining", () => {
  test.for<[Name, unknown, string]>([
    ["toHaveSent", { to: "a", subjct: "Hi" }, 'knows no field "subjct". The fields are'],
    ["toHaveSent", expect.objectContaining({ subjct: "Hi" }), 'knows no field "subjct"'],
    ["toHaveSent", expect.not.objectContaining({ subjct: "Hi" }), 'knows no field "subjct"'],
    ["toHaveSent", text, "one of its items is a pattern for text."],
    ["toHaveSent", list, "one of its items is a pattern for a list."],
    [
      "toHaveSent",
      { to: /a/ },
      '"to", which must be as it was given to `send`. For a RegExp, use expect.stringMatching().',
    ],
    ["toHaveSent", { subject: "a\nb" }, '"subject", which must be a string with no line break.'],
    ["toHaveSent", { accepted: "a" }, '"accepted", which must be a list in which each item is a string.'],
    ["toHaveSent", { time: new Date(0) }, '"time", which must be a number.'],
    ["toHaveRequested", "POST /charge", 'a method and a whole URL, such as "GET https://api.test/users".'],
    ["toHaveRequested", `post ${url}`, "a method and a whole URL"],
    ["toHaveRequested", `GET: ${url}`, "a method and a whole URL"],
    [
      "toHaveRequested",
      { url: "localhost:3000/a" },
      '"url", which must be a whole http or https URL, or a URL object.',
    ],
    ["toHaveRequested", { url: "httpx://a.test" }, '"url"'],
    ["toHaveRequested", { url: /users/ }, '"url"'],
    ["toHaveRequested", { url, method: "Get" }, '"method", which must be a method in capitals.'],
    [
      "toHaveRequested",
      { url, headers: { a: "1", b: 1 } },
      '"headers", which must be an object in which each value is a string.',
    ],
    ["toHaveRequested", { url, headers: fields }, '"headers"'],
    ["toHaveRequested", { url, headers: text }, '"headers"'],
    ["toHaveRequested", { url, form: new URLSearchParams() }, '"form"'],
    [
      "toHaveRequested",
      { url, form: { a: [1] } },
      "a string, or a file as { name, type, content }, or a list of those.",
    ],
    ["toHaveRequested", { url, text: fields }, '"text"'],
    ["toHaveRequested", { url, body: {} }, '"body", which must be a string, or bytes.'],
    ["toHavePrompted", { prompt: /a/ }, '"prompt"'],
    [
      "toHavePrompted",
      { messages: ["a"] },
      '"messages", which must be a list in which each item is an object.',
    ],
    ["toHavePrompted", { stream: "true" }, '"stream", which must be true or false.'],
    ["toHaveLogged", { level: "fatal" }, '"level", which must be debug, info, warn or error.'],
    ["toHaveLogged", { args: text }, '"args"'],
    ["toHaveLogged", { message: list }, '"message"'],
    ["toHaveRun", [], "a list of the program and its arguments"],
    ["toHaveRun", ["sleep", 1], "a list of the program and its arguments"],
    ["toHaveRun", expect.arrayContaining([1]), "a list of the program and its arguments"],
    ["toHaveRun", text, "a pattern for text"],
    ["toHaveRun", { env: { A: 1 } }, '"env"'],
    ["toHaveSlept", P.string, "a pattern for text"],
    ["toHaveSlept", fields, "a pattern for an object"],
    ["toHaveCalledInOrder", "email.sned", '"email.sned", which names no method of the email fake.'],
    ["toHaveCalledInOrder", "email", "names no method"],
    ["toHaveCalledInOrder", fields, "takes recorded methods"],
  ])("%s: %o", ([name, item, message], { ports }) => {
    for (const expected of [[item], expect.arrayContaining([item]), expect.not.arrayContaining([item])]) {
      expect(errorOf(state(ports, name, expected)).message).toContain(message);
      expect(state(ports, name, expected, true)).toThrow(TypeError);
    }
  });
});

describe("an item that is too little to be a whole record", () => {
  const WHOLE = "An item states the whole record. To state a part, use expect.objectContaining().";

  test.for<[Name, unknown, string]>([
    ["toHaveSent", { subject: "Hi" }, `it has no recipient. ${WHOLE}`],
    ["toHaveRequested", { method: "DELETE" }, `it has no \`url\`. ${WHOLE}`],
    ["toHaveRequested", { url, json: null }, "it has a body, and no `method`."],
    ["toHaveRequested", { url, form: { a: "1" } }, "it has a body, and no `method`."],
    ["toHaveRequested", { url, text: "a" }, "it has a body, and no `method`."],
    ["toHaveRequested", { url, body: "a" }, "it has a body, and no `method`."],
    [
      "toHaveRequested",
      `DELETE ${url}/:id`,
      "its URL is a route's pattern. Give the URL itself, or use expect.stringMatching().",
    ],
    [
      "toHaveRequested",
      { url: `${url}/**/a` },
      "its URL is a route's pattern. Give the URL itself, or use expect.stringMatching().",
    ],
    ["toHavePrompted", { system: "a" }, `it has no \`prompt\`, \`messages\` or \`values\`. ${WHOLE}`],
    ["toHaveLogged", { level: "error" }, `it lacks \`level\` or \`message\`. ${WHOLE}`],
    ["toHaveLogged", { message: "a" }, `it lacks \`level\` or \`message\`. ${WHOLE}`],
    ["toHaveRun", { args: ["push"] }, `it has no \`command\`. ${WHOLE}`],
  ])(
    "is refused where it would pass, and gets a diff elsewhere: %s: %o",
    ([name, item, reason], { ports }) => {
      const message = `${name} can never match this item: ${reason}`;
      expect(errorOf(state(ports, name, [item], true)).message).toBe(message);
      expect(errorOf(state(ports, name, expect.not.arrayContaining([item]))).message).toBe(message);
      expect(state(ports, name, [item])).toThrow("are not as expected");
    },
  );
});

test.for<[Name, unknown]>([
  ["toHaveSent", { cc: "a", subject: text, accepted: list, time: P.number, text: undefined }],
  ["toHaveSent", { bcc: "a" }],
  ["toHaveSent", { envelope: {} }],
  ["toHaveSent", expect.objectContaining({ subject: "Hi" })],
  ["toHaveRequested", `patch ${url}/a:b/*c?select=/*`],
  ["toHaveRequested", "getall http://a.test/a b"],
  ["toHaveRequested", { url: text, headers: P.any, text: "" }],
  ["toHaveRequested", { url, headers: { a: undefined }, method: "forget", body: Uint8Array.of(1) }],
  ["toHavePrompted", { messages: P.array(), stream: P.boolean, tools: P.any }],
  ["toHavePrompted", { prompt: "a", stream: true }],
  ["toHaveLogged", { level: "debug", message: "a" }],
  ["toHaveLogged", { level: "warn", message: "a" }],
  ["toHaveRun", { command: "git" }],
])("%s takes %o under .not", ([name, item], { ports }) => {
  expect(state(ports, name, [item], true)).not.toThrow();
});

test.for<[unknown, string]>([
  [
    text,
    'toHaveLogged takes the whole list, such as [{ level, message }] or ["Saved"], and was given a pattern for text.',
  ],
  [expect.objectContaining({ length: 1, length2: 1 }), "was given a pattern for an object."],
  [P.not(P.string.includes("Saved")), "was given a pattern for text."],
  [P.not({ level: "error" }), "was given a pattern for one item."],
  [
    expect.arrayContaining([]),
    "toHaveLogged was given arrayContaining([]), which checks nothing. For none, write [].",
  ],
  [
    P.array(P.not({ levle: "error" })),
    'toHaveLogged knows no field "levle". The fields are level, message, args, time.',
  ],
  [P.not(P.array({ levle: "error" })), 'knows no field "levle"'],
  [
    P.array(P.not(text)),
    "toHaveLogged: an asymmetric matcher means nothing inside a `P` pattern. Use a `P` pattern in its place.",
  ],
])("a pattern for the whole list is refused if it checks nothing (%#)", ([expected, message], { ports }) => {
  ports.logger.error("Saved");
  expect(errorOf(state(ports, "toHaveLogged", expected)).message).toContain(message);
  expect(state(ports, "toHaveLogged", expected, true)).toThrow(TypeError);
});

test.for<[unknown, unknown, string]>([
  [text, undefined, "was given a pattern for text"],
  [expect.objectContaining({ "/a.json": { a: 1 } }), undefined, 'at "/a.json"'],
  [{ "/a": list }, undefined, 'at "/a"'],
  [{ "/a": { directory: false } }, undefined, 'at "/a"'],
  [{ "/in/a": "" }, { under: "/out" }, 'toHaveFiles looks only under "/out", so it can never find "/in/a".'],
  [{ "..": { directory: true } }, { under: "/out" }, "can never find"],
])("toHaveFiles refuses %o", ([files, options, message], { fs }) => {
  expect(() => expect(fs).not.toHaveFiles(files as never, options as never)).toThrow(message);
  expect(fs).not.toHaveFiles({ "..a": "", "a..": "" }, { under: "/out" });
});

test("toRetryAfter refuses a pattern for text", () => {
  expect(() => expect(new Error("a")).not.toRetryAfter(text)).toThrow("takes milliseconds");
});

test("a port of the user's may have a fake's name and other methods", ({ journal }) => {
  journal.record("email", { queue() {} }).queue();
  expect(journal).toHaveCalledInOrder(["email.queue"]);
  expect(() => expect(journal).not.toHaveCalledInOrder(["email.flush"])).toThrow("names no method");
});
