import { FatalError, RetryableError, SerializationError } from "@workflow/errors";
import { describe, expect, test } from "vitest";
import { byValue, type Payload } from "./by-value.js";

const cross = <T>(value: T) => byValue(value, "step arguments");

function refusal(value: unknown, payload: Payload = "step arguments") {
  try {
    byValue(value, payload);
  } catch (error) {
    return error as Error & { cause: Error };
  }
  throw new Error("The value crossed.");
}

class Point {
  x = 1;
}

class Box {
  constructor(readonly content: unknown) {}
  static [Symbol.for("workflow-serialize")](box: Box) {
    return box.content;
  }
  static [Symbol.for("workflow-deserialize")](content: unknown) {
    return new Box(content);
  }
}

describe("values", () => {
  test.for([
    [[null, undefined, -0, Number.NaN, 1n, "a", true]],
    [{ nested: { missing: undefined } }],
    [Object.assign([], { 1: "b", length: 3 })],
    [new Date(5)],
    [/a/gi],
    [new Map([[{ id: 1 }, new Set([[2]])]])],
    [new URL("https://a.test/")],
    [new URLSearchParams("a=1&a=2")],
    [new Headers({ a: "1" })],
    [new Float64Array([1.5])],
    [new Uint8Array([1]).buffer],
    [Object(1n)],
    [new Box({ id: 1 })],
  ])("%o arrives as an equal copy", ([value]) => {
    expect(cross(value)).toStrictEqual(value);
    expect(cross(value)).not.toBe(value);
  });

  test("an object keeps its lack of a prototype", () => {
    expect([Object.create(null), {}].map((value) => Object.getPrototypeOf(cross(value)))).toEqual([
      null,
      Object.prototype,
    ]);
  });

  test("a view brings only its own bytes, and a Buffer arrives as a Uint8Array", () => {
    const { buffer } = new Uint8Array([1, 2, 3, 4]);
    const [bytes, view] = cross([Buffer.from(buffer, 1, 2), new DataView(buffer, 1, 2)] as const);
    expect(bytes).toStrictEqual(new Uint8Array([2, 3]));
    expect([bytes, view].map((copy) => [...new Uint8Array(copy.buffer)])).toEqual([
      [2, 3],
      [2, 3],
    ]);
  });

  test("cycles and shared parts survive", () => {
    const date = new Date(5);
    const value = { dates: [date, date], map: new Map<string, unknown>() };
    value.map.set("up", value);
    const copy = cross(value);
    expect(copy.map.get("up")).toBe(copy);
    expect(copy.dates[1]).toBe(copy.dates[0]);
  });

  test.for([
    new WritableStream(),
    new AbortController(),
    AbortSignal.abort(),
    Box,
    ...["stepId", "workflowId", "classId"].map((id) => Object.assign(() => {}, { [id]: "id" })),
  ])("what the runtime links or names is the same on both sides: %#", (value) => {
    expect(cross(value)).toBe(value);
  });
});

describe("what cannot cross", () => {
  test.for([
    [{ list: [{ "on done": () => {} }] }, '.list[0]["on done"]', "a function"],
    [{ "1a": { $B1: Symbol("s") } }, '["1a"].$B1', "a Symbol primitive"],
    [[Object(Symbol("s"))], "[0]", "arbitrary non-POJOs"],
    [new Map([["at", new Set([new Point()])]]), "[0][1][0]", "arbitrary non-POJOs"],
    [new Error("down", { cause: new Point() }), ".cause", "arbitrary non-POJOs"],
    [new AggregateError([new Point()]), ".errors[0]", "arbitrary non-POJOs"],
    [new Box(new Point()), ".data", "arbitrary non-POJOs"],
    [[{ [Symbol("s")]: 1 }], "[0]", "POJOs with symbolic keys"],
    [JSON.parse('[{ "__proto__": 1 }]'), "[0]", "objects with __proto__ keys"],
    [[Promise.resolve()], "[0]", "a Promise or thenable — use stringifyAsync instead"],
  ])("is refused with its path: %#", ([value, path, what]) => {
    const { message, cause } = refusal(value);
    expect(message.split("\n")[0]).toBe(`Failed to serialize step arguments at path "${path}"`);
    expect([cause.name, cause.message]).toEqual(["DevalueError", `Cannot stringify ${what}`]);
  });

  test.for([
    ["step arguments", "passing"],
    ["step return value", "returning"],
  ] as const)("as %s gives the SDK's error and hint", ([payload, verb]) => {
    const error = refusal(new Point(), payload);
    expect(error).toBeInstanceOf(SerializationError);
    expect(error.message).toBe(
      `Failed to serialize ${payload}\n╰▶ hint: Ensure you're ${verb} workflow serializable types. Check the serialization docs to see what's serializable: https://workflow-sdk.dev/docs/foundations/serialization`,
    );
  });
});

describe("errors", () => {
  test("a custom error keeps its name, message, stack and cause, and loses its class and fields", () => {
    class HttpError extends Error {
      override name = "HttpError";
      status = 503;
    }
    const error = new HttpError("down", { cause: { id: 1 } });
    const copy = cross(error);
    expect([copy.constructor, { ...copy }]).toEqual([Error, { name: "HttpError" }]);
    expect([copy.message, copy.stack, copy.cause]).toEqual(["down", error.stack, { id: 1 }]);
    expect(Object.getOwnPropertyDescriptor(copy, "cause")).toEqual(
      Object.getOwnPropertyDescriptor(error, "cause"),
    );
  });

  test.for([
    EvalError,
    RangeError,
    ReferenceError,
    SyntaxError,
    TypeError,
    URIError,
    FatalError,
    RetryableError,
  ])("a subclass arrives as the class whose name it has: %o", (Base) => {
    const copy = cross(new (class extends (Base as ErrorConstructor) {})("down"));
    expect([copy.constructor, copy.message, "cause" in copy]).toEqual([Base, "down", false]);
  });

  test("a RetryableError keeps its date, and a look-alike gets one", () => {
    expect(cross(new RetryableError("busy", { retryAfter: new Date(5) })).retryAfter).toEqual(new Date(5));
    expect(cross(Object.assign(new Error("busy"), { name: "RetryableError" }))).toBeInstanceOf(
      RetryableError,
    );
  });

  test("an AggregateError keeps its errors", () => {
    const copy = cross(new AggregateError([new RangeError("part")], "all"));
    expect([copy.constructor, copy.message, copy.errors]).toStrictEqual([
      AggregateError,
      "all",
      [new RangeError("part")],
    ]);
  });

  test("a DOMException stays one", () => {
    const copy = cross(new DOMException("late", "TimeoutError"));
    expect([copy.constructor, copy.name, copy.message]).toEqual([DOMException, "TimeoutError", "late"]);
  });

  test.for([new FatalError("no"), new RetryableError("busy"), new DOMException("late")])(
    "the cause of %s is an ordinary field",
    (error) => {
      expect(Object.keys(cross(Object.assign(error, { cause: "why" })))).toContain("cause");
    },
  );
});

test("a DataView crosses with only the bytes in view", () => {
  const view = cross(new DataView(Uint8Array.of(1, 2, 3, 4).buffer, 1, 2));
  expect([...new Uint8Array(view.buffer)]).toEqual([2, 3]);
});
