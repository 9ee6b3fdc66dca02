export interface Snippet {
  readonly name: string;
  readonly code: string;
}

const IS_TEST = /^\s*(?:test|it|describe)[.(]/m;

/**
 * The TypeScript blocks of a Markdown page, as files. A block that starts with a comment such as
 * `// remind.ts` has that name, so the page's other blocks can import it.
 */
export function snippetsOf(markdown: string): Snippet[] {
  const blocks = markdown.replaceAll("\r\n", "\n").matchAll(/^```(?:ts|typescript)\n(.*?)^```$/gms);
  return Array.from(blocks, ([, code = ""], index) => ({
    name:
      /^\/\/ ([\w./-]+\.ts)\b/.exec(code)?.[1] ?? `block-${index + 1}${IS_TEST.test(code) ? ".test" : ""}.ts`,
    code,
  }));
}
