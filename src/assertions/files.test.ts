import { P } from "ts-pattern";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

test("toHaveFiles passes for the whole tree, and journals nothing", ({ fs, journal }) => {
  expect(fs).toHaveFiles({});
  const files = {
    "/a/b.txt": "text",
    "/bin": Buffer.of(255),
    "/empty": { directory: true },
    "/link": { symlink: "a" },
  } as const;
  fs.seed(files);
  expect(fs).toHaveFiles(files);
  expect(fs).toHaveFiles({
    ...files,
    "/a/b.txt": P.string,
    "/link": { symlink: expect.any(String) },
    "/no": undefined,
  });
  expect(journal.calls).toEqual([]);
});

test("toHaveFiles fails on a wrong, missing or extra file", ({ fs }) => {
  fs.seed({ "/a": "one\ntwo\n", "/a.tmp": "half" });
  expect(errorOf(() => expect(fs).toHaveFiles({ "/a": "one\n2\n", "/b": "" })).message)
    .toMatchInlineSnapshot(`
    "The files are not as expected.
      ["/a"] line 2: expected "2\\n", received "two\\n"
      ["/b"]: expected "", received nothing
      ["/a.tmp"]: not expected, received "half""
  `);
});

test("toHaveFiles works under .not", ({ fs }) => {
  fs.seed({ "/a": "text" });
  expect(fs).not.toHaveFiles({});
  expect(failure(() => expect(fs).not.toHaveFiles({ "/a": "text" }))).toEqual([
    'The files match, and were expected not to: { "/a": "text" }',
  ]);
});

test("content may be stated as text or as bytes", ({ fs }) => {
  fs.seed({ "/text": "é", "/nul": "\0", "/bad": Buffer.of(255) });
  const files = { "/text": Buffer.from("é"), "/nul": "\0", "/bad": Buffer.of(255) };
  expect(fs).toHaveFiles(files);
  expect(fs).toHaveFiles({ ...files, "/nul": Buffer.of(0) });
  expect(fs).not.toHaveFiles({ ...files, "/bad": "\uFFFD" });
});

test("a directory that holds something may be stated", ({ fs }) => {
  fs.seed({ "/a/b": "text" });
  expect(fs).toHaveFiles({ "/a/": { directory: true }, "/a/b": "text" });
  expect(fs).toHaveFiles({ "/a": undefined, "/a/b": "text" });
  expect(fs).not.toHaveFiles({ "/a/b": "text", "/c": { directory: true } });
});

test("a file behind a link is not taken for a directory", ({ fs }) => {
  const files = { "/a/b": "text", "/link": { symlink: "a" } };
  fs.seed(files);
  expect(fs).not.toHaveFiles({ ...files, "/link/b": { directory: true } });
});

test("a relative path is resolved as seed resolves it", ({ fs, env }) => {
  env.set({ cwd: "/project" });
  fs.seed({ "a.txt": "text" });
  expect(fs).toHaveFiles({ "a.txt": "text" });
  expect(fs).toHaveFiles({ "./a.txt": "text", "/project/a.txt": "text" });
  expect(fs).toHaveFiles(expect.objectContaining({ "a.txt": "text" }));
});

test("under looks at one directory, which need not exist", ({ fs }) => {
  fs.seed({ "/in/a": "1", "/out/b": "2" });
  expect(fs).toHaveFiles({ b: "2" }, { under: "/out" });
  expect(fs).toHaveFiles({}, { under: "/nowhere" });
  expect(fs).not.toHaveFiles({}, { under: "/out" });
});

test("what no disk could hold is refused, under .not too", ({ fs }) => {
  expect([
    // @ts-expect-error not an object
    ...failure(() => expect(fs).not.toHaveFiles(["/a"])),
    // @ts-expect-error not an object
    ...failure(() => expect(fs).not.toHaveFiles(null)),
    // @ts-expect-error paths do not nest
    ...failure(() => expect(fs).not.toHaveFiles({ "/a": { b: "text" } })),
    // @ts-expect-error not content
    ...failure(() => expect(fs).not.toHaveFiles({ "/a": null })),
    // @ts-expect-error no such option
    ...failure(() => expect(fs).not.toHaveFiles({}, { in: "/a" })),
    // @ts-expect-error not a path
    ...failure(() => expect(fs).not.toHaveFiles({}, { under: 1 })),
  ]).toMatchInlineSnapshot(`
    [
      "toHaveFiles takes an object such as { "/a.txt": "text" }, and was given a list.",
      "toHaveFiles takes an object such as { "/a.txt": "text" }, and was given null.",
      "toHaveFiles cannot expect {…} at "/a". Give text, bytes, { directory: true }, { symlink: target } or a pattern. Paths do not nest, and JSON needs JSON.stringify.",
      "toHaveFiles cannot expect null at "/a". Give text, bytes, { directory: true }, { symlink: target } or a pattern. Paths do not nest, and JSON needs JSON.stringify.",
      "The options of toHaveFiles cannot have "in". Use any of under.",
      "The options of toHaveFiles: "under" must be a string.",
    ]
  `);
});

test("a file may be stated twice, by its absolute path and by a relative one", ({ fs, env }) => {
  fs.seed({ "/app/a.txt": "text" });
  env.set({ cwd: "/app" });
  expect(fs).toHaveFiles({ "/app/a.txt": "text", "a.txt": P.string });
  expect(fs).not.toHaveFiles({ "/app/a.txt": "other", "a.txt": P.string });
});
