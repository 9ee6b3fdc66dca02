import { P } from "ts-pattern";
import type { FakeHttp } from "../fakes/index.js";
import { expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";

const url = "https://api.test/upload";
const request = { method: "POST", url };

function post(http: FakeHttp, ...fields: [string, string | File][]) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  return http.fetch(url, { method: "POST", body });
}

test("a multipart form is stated by its fields and files", async ({ http }) => {
  http.post(url, {});
  const file = new File(["a,é\r\n"], 'my "list".csv', { type: "text/csv" });
  await post(http, ["títle", "two\nlines"], ["tag", "a"], ["tag", "b\n"], ["none", ""], ["file", file]);
  const form = { títle: "two\nlines", tag: ["a", "b\n"], none: "" };
  const stated = { name: file.name, content: "a,é\r\n" };
  const files = [
    stated,
    { ...stated, type: "text/csv" },
    { ...stated, content: Buffer.from(stated.content) },
  ];
  for (const each of [
    ...files,
    expect.any(File),
    expect.objectContaining({ size: 6 }),
    P.shape({ type: "text/csv" }),
  ])
    expect(http).toHaveRequested([{ ...request, form: { ...form, file: each } }]);
  expect(
    failure(() =>
      expect(http).toHaveRequested([{ ...request, form: { ...form, file: { ...stated, content: "" } } }]),
    )[1],
  ).toBe('  [0].form.file.content: expected "", received "a,é\\r\\n"');
  expect(http).not.toHaveRequested([{ ...request, form }]);
});

test("a file of bytes keeps them", async ({ http }) => {
  http.post(url, {});
  const content = Uint8Array.of(255, 13, 10, 45, 45, 0);
  await post(http, ["file", new File([content], "a.bin")]);
  expect(http).toHaveRequested([{ ...request, form: { file: { name: "a.bin", content } } }]);
});

test("a field that is there once may be stated as a list of one", async ({ http }) => {
  http.post(url, {});
  await http.fetch(`${url}#top`, { method: "POST", body: new URLSearchParams({ tag: "a" }) });
  expect(http).toHaveRequested([{ ...request, url: `${url}#top`, form: { tag: ["a"] } }]);
});

test("a route can ask for a multipart field", async ({ http }) => {
  http.post(url, { status: 400 });
  http.post(url, { status: 201 }, { when: { form: { kind: "photo" } } });
  expect([(await post(http, ["kind", "photo"])).status, (await post(http, ["kind", "film"])).status]).toEqual(
    [201, 400],
  );
});

test.for(['--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1', "--b\r\n\r\n1\r\n--b--"])(
  "a malformed multipart body is no form (%#)",
  async (body, { http }) => {
    http.post(url, {});
    await http.fetch(url, {
      method: "POST",
      body,
      headers: { "content-type": "multipart/form-data; boundary=b" },
    });
    expect(http).not.toHaveRequested([{ ...request, form: P.any.and(P.nonNullable) }]);
    expect(http).toHaveRequested([{ ...request, text: body }]);
  },
);
