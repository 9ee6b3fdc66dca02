// An oxlint plugin for this repo alone: it holds the direction of imports between the folders of src/.
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** What each folder may import, besides itself. */
const LAYERS = {
  ports: [],
  rules: ["ports"],
  adapters: ["ports", "rules"],
  contracts: ["ports"],
  engine: [],
  fakes: ["ports", "rules", "engine"],
  assertions: ["ports", "rules", "engine", "fakes"],
  explore: ["ports", "engine", "fakes"],
  harness: ["engine"],
  vitest: ["ports", "engine", "fakes", "assertions"],
  config: [],
  lint: ["config"],
};
/** A test beside the source may also use the tools that users' tests have. */
const FOR_TESTS = ["ports", "engine", "fakes", "contracts", "assertions", "vitest"];
const VITEST_TYPES_ALLOWED = ["config", "harness"];

function layerOf(path) {
  const [top, layer] = relative(ROOT, path).split(sep);
  return top === "src" ? layer : undefined;
}

function problemWith(specifier, isType, filename) {
  const from = layerOf(filename);
  if (!Object.hasOwn(LAYERS, from)) return `Give src/${from} a place in scripts/lint-layers.js.`;
  const isTest = /\.(?:test|test-d|fixture)\.ts$/.test(filename);

  if (/^(?:vitest|@vitest)(?:\/|$)/.test(specifier)) {
    const isAllowed = isTest || from === "vitest" || (isType && VITEST_TYPES_ALLOWED.includes(from));
    return isAllowed ? undefined : "Only src/vitest loads Vitest. Move this code there.";
  }
  if (/^stillport(?:\/|$)/.test(specifier)) return "Inside src/, import by a relative path.";
  if (!specifier.startsWith(".")) return undefined;

  const allowed = new Set([from, ...LAYERS[from], ...(isTest ? FOR_TESTS : [])]);
  if (allowed.has(layerOf(resolve(dirname(filename), specifier)))) return undefined;
  return `src/${from} imports only from ${[...allowed].join(", ")}. Move what it needs into one of those.`;
}

const direction = {
  create(context) {
    function check({ source, importKind, exportKind, type }) {
      if (typeof source?.value !== "string") return;
      const isType = importKind === "type" || exportKind === "type" || type === "TSImportType";
      const message = problemWith(source.value, isType, context.filename);
      if (message) context.report({ node: source, message });
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
};

export default { meta: { name: "layers" }, rules: { direction } };
