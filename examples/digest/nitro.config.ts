import { defineNitroConfig } from "nitro/config";

export default defineNitroConfig({
  compatibilityDate: "2026-01-01",
  srcDir: "server",
  modules: ["workflow/nitro"],
  // Packages stay outside the bundle, but Rollup's CommonJS plugin reads them all the same. It fails on
  // one that npm has nested inside the Workflow SDK: "Could not load …/semver/internal/re".
  commonJS: { exclude: /node_modules/ },
});
