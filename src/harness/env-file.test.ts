import { expect, test } from "vitest";
import { readEnvFile } from "./env-file.js";

const read = (text: string, encoding?: BufferEncoding) =>
  readEnvFile(Buffer.from(text, encoding), ".env.test");

test.for([
  ["a byte order mark", "\uFEFFA=1\nB=2"],
  ["CRLF", "A=1\r\nB=2\r\n"],
  ["CR", "A=1\rB=2\r"],
  ["lines of spaces", "\nA=1\n  \n\t\nB=2\n\n"],
  ["indents and padding", "  A = 1 \n\tB=\t2\t\n"],
  ["comments", "  # C=3\nA=1 # one\nB='2' # two\n# D=4"],
  ["export", "export A=1\nexport  B=2"],
  ["a name given twice", "A=0\nB=2\nA=1"],
])("a file with %s reads like a clean one", ([, text]) => {
  expect(read(text!)).toEqual({ A: "1", B: "2" });
});

test("an empty value does not swallow the next line", () => {
  expect(read('A= \nB=# none\nC=""\nD=4')).toEqual({ A: "", B: "", C: "", D: "4" });
});

test("quotes keep spaces, hashes and line breaks", () => {
  expect(read(`A=" a # b "\nB="one\r\n  # two\\nC=3"\nD='{"a":"\\n"}'\nE=\`it's\`\nF=a=b "c"`)).toEqual({
    A: " a # b ",
    B: "one\n  # two\nC=3",
    D: '{"a":"\\n"}',
    E: "it's",
    F: 'a=b "c"',
  });
});

test.for(["hunter22", "KEY: hunter22", "=hunter22", 'KEY="hunter22', 'KEY="hunter\\"22"'])(
  "the line %s is refused by its number, and not quoted",
  (line) => {
    expect(() => read(`A="1\n2"\n${line}\nB=2`)).toThrow(
      new Error(
        "Line 3 of .env.test is not NAME=value. Start a comment with #, close each quote, and wrap a value that holds one kind of quote in another kind.",
      ),
    );
  },
);

test.for([
  ["\uFEFFA=1", "utf16le"],
  ["A=café", "latin1"],
] as const)("%s in %s is refused", ([text, encoding]) => {
  expect(() => read(text, encoding)).toThrow(".env.test is not UTF-8 text. Save it as UTF-8.");
});
