import { noAmbientAccess, noGlobalPatching, noIndirectMocking, noRealSleep } from "./ambient-rules.js";
import {
  noConditionalExpect,
  noConditionalSkip,
  noDomEnvironment,
  noMirroredTests,
  noWeakMatchers,
} from "./test-rules.js";

/** The rules that oxlint lacks. The preset, `stillport/oxlint`, loads them and turns them on. */
const plugin: { readonly meta: { readonly name: string }; readonly rules: Readonly<Record<string, object>> } =
  {
    meta: { name: "stillport" },
    rules: {
      "no-ambient-access": noAmbientAccess,
      "no-conditional-expect": noConditionalExpect,
      "no-conditional-skip": noConditionalSkip,
      "no-dom-environment": noDomEnvironment,
      "no-global-patching": noGlobalPatching,
      "no-indirect-mocking": noIndirectMocking,
      "no-mirrored-tests": noMirroredTests,
      "no-real-sleep": noRealSleep,
      "no-weak-matchers": noWeakMatchers,
    },
  };

export default plugin;
