// An oxlint plugin for this repo alone: it holds the direction of imports between the folders of src/.
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** What each folder may import, besides itself. */
const LAYERS = {
  ports: [],
  options: [],
  scope: [],
  "port-logic": ["ports", "options"],
  adapters: ["ports", "options", "port-logic"],
  context: ["ports", "options", "scope", "adapters"],
  contracts: ["ports"],
  engine: ["options", "scope"],
  fakes: ["ports", "options", "scope", "port-logic", "engine"],
  bridge: ["ports", "options", "scope", "port-logic", "engine", "fakes"],
  assertions: ["ports", "options", "port-logic", "engine", "fakes"],
  explore: ["ports", "options", "scope", "engine", "fakes"],
  harness: ["options", "port-logic", "engine"],
  vitest: ["ports", "options", "scope", "engine", "fakes", "assertions"],
  config: ["options"],
  lint: ["config"],
};
/** The engine's folders. Each may import from those before it. */
const ENGINE = ["values", "text", "time", "pipeline", "journal"];
/** A test beside the source may also use the tools that users' tests have. */
const FOR_TESTS = ["ports", "scope", "context", "engine", "fakes", "contracts", "assertions", "vitest"];
const VITEST_TYPES_ALLOWED = ["config", "harness"];

/** The folder of src/ that a file is in, and what lies directly under that. */
function placeOf(path) {
  const [top, layer, part] = relative(ROOT, path).split(sep);
  return top === "src" ? [layer, part] : [];
}

function problemInEngine([from, fromPart], toPart, isTest) {
  if (from !== "engine")
    return toPart === "index.js" ? undefined : "Reach the engine through src/engine/index.ts.";
  if (isTest || fromPart === "index.ts") return undefined;
  const allowed = ENGINE.slice(0, ENGINE.indexOf(fromPart) + 1);
  return allowed.includes(toPart)
    ? undefined
    : `src/engine/${fromPart} imports only from ${allowed.join(", ")}.`;
}

function problemWith(specifier, isType, filename) {
  const [from] = placeOf(filename);
  if (!Object.hasOwn(LAYERS, from)) return `Give src/${from} a place in scripts/lint-layers.js.`;
  const isTest = /\.(?:test|test-d|fixture)\.ts$/.test(filename);

  if (/^(?:vitest|@vitest)(?:\/|$)/.test(specifier)) {
    const isAllowed = isTest || from === "vitest" || (isType && VITEST_TYPES_ALLOWED.includes(from));
    return isAllowed ? undefined : "Only src/vitest loads Vitest. Move this code there.";
  }
  if (/^stillport(?:\/|$)/.test(specifier)) return "Inside src/, import by a relative path.";
  if (!specifier.startsWith(".")) return undefined;

  const allowed = new Set([from, ...LAYERS[from], ...(isTest ? FOR_TESTS : [])]);
  const [to, toPart] = placeOf(resolve(dirname(filename), specifier));
  if (allowed.has(to))
    return to === "engine" ? problemInEngine(placeOf(filename), toPart, isTest) : undefined;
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
