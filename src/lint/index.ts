import type { OxlintConfig, OxlintOverride } from "oxlint";
import {
  AMBIENT_MODULES,
  type Bans,
  RESTRICTED_PROPERTIES,
  TEST_PACKAGES,
  UNDICI_MOCKS,
  VI_METHODS,
} from "./bans.js";

type Rules = NonNullable<OxlintOverride["rules"]>;

const TEST_FOLDERS = ["test", "tests", "__tests__", "__mocks__", "e2e"];
const TESTS = ["**/*.{test,spec,test-d,fixture}.*", `**/{${TEST_FOLDERS.join(",")}}/**`, "**/vitest.setup.*"];
const ADAPTERS = ["**/adapters/**", "**/{adapter,adapters}.*", "**/*[.-]adapter.*"];
const TOOLING = ["**/*.{config,bench,setup}.*", "**/{scripts,bench}/**"];

const named = (bans: Bans): { name: string; message: string }[] =>
  Object.entries(bans).map(([name, message]) => ({ name, message }));

function packagePatterns(bans: Bans): { regex: string; message: string }[] {
  return Array.from(new Set(Object.values(bans)), (message) => ({
    regex: `^(${Object.keys(bans)
      .filter((name) => bans[name] === message)
      .join("|")})(/|$)`,
    message,
  }));
}

const production: Rules = {
  "no-restricted-imports": [
    "error",
    { paths: named(AMBIENT_MODULES).map((path) => ({ ...path, allowTypeImports: true })) },
  ],
  "no-restricted-properties": [
    "error",
    ...named(RESTRICTED_PROPERTIES).map(({ name, message }) => {
      const [object, property] = name.split(".");
      return { object, property, message };
    }),
  ],
  "stillport/no-ambient-access": "error",
};

const tests: Rules = {
  "no-restricted-imports": [
    "error",
    {
      paths: [{ name: "undici", importNames: [...UNDICI_MOCKS], message: TEST_PACKAGES["msw"] }],
      patterns: packagePatterns(TEST_PACKAGES),
    },
  ],
  "vitest/no-restricted-vi-methods": ["error", VI_METHODS],
  "stillport/no-conditional-expect": "error",
  "stillport/no-conditional-skip": "error",
  "stillport/no-dom-environment": "error",
  "stillport/no-global-patching": "error",
  "stillport/no-indirect-mocking": "error",
  "stillport/no-mirrored-tests": "error",
  "stillport/no-real-sleep": "error",
  "stillport/no-weak-matchers": "error",
};

const MISFIRE_ON_TESTS = [
  // A fixture that needs no others is written `({}, use)`, and its `use` is not React's.
  "no-empty-pattern",
  "react/rules-of-hooks",
  // `journal.on(email.send)` names a method without calling it.
  "typescript/unbound-method",
  // Tests are long lists of literal cases, with stand-ins that do nothing.
  "max-lines",
  "max-lines-per-function",
  "max-nested-callbacks",
  "max-statements",
  "no-empty-function",
  "no-magic-numbers",
  "require-await",
  "typescript/explicit-function-return-type",
  "typescript/no-non-null-assertion",
  "typescript/require-await",
  "unicorn/consistent-function-scoping",
  // These misread a `test` that is not imported from "vitest", or an assertion that is not `expect`.
  "vitest/expect-expect",
  "vitest/no-standalone-expect",
  // The plugin's rules cover these.
  "vitest/no-conditional-expect",
  "vitest/no-conditional-tests",
  // Oxlint turns these on with its Vitest plugin. They are style, and no part of this preset.
  "vitest/prefer-snapshot-hint",
  "vitest/require-mock-type-parameters",
  "vitest/require-to-throw-message",
  "vitest/valid-expect",
  "vitest/valid-title",
  "vitest/warn-todo",
];

/** The preset for some folders only, such as `["src/billing"]`, relative to the lint config. */
export function presetFor(folders: readonly string[]): OxlintConfig {
  if (!Array.isArray(folders) || folders.length === 0)
    throw new TypeError('presetFor() takes a list of folders, such as ["src/billing"].');
  const prefixes = folders.map((folder: string) =>
    `${folder.replaceAll("\\", "/")}/`.replace(/\/+$/, "/").replace(/^\.\//, ""),
  );
  // A folder that is itself in a tests/ tree holds tests throughout.
  const testsIn = (prefix: string): string[] =>
    prefix.split("/").some((name) => TEST_FOLDERS.includes(name))
      ? [`${prefix}**`]
      : TESTS.map((glob) => prefix + glob);
  return {
    jsPlugins: ["stillport/oxlint/plugin"],
    overrides: [
      {
        files: prefixes.map((prefix) => `${prefix}**`),
        excludeFiles: [...TESTS, ...ADAPTERS, ...TOOLING],
        rules: production,
      },
      {
        files: prefixes.flatMap(testsIn),
        plugins: ["vitest"],
        rules: { ...tests, ...Object.fromEntries(MISFIRE_ON_TESTS.map((rule) => [rule, "off"])) },
      },
    ],
  };
}

/** Stillport's lint rules, for `defineConfig({ extends: [preset] })` in oxlint.config.ts. */
export const preset: OxlintConfig = presetFor(["."]);

export default preset;
