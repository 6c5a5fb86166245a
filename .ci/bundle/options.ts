import { fileURLToPath } from "node:url";
import type { BuildOptions } from "esbuild";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const COMMON: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20",
  // Some packages' UMD builds hide their requires from the bundler.
  mainFields: ["module", "main"],
  logLevel: "warning",
};

/** CommonJS dependencies call `require`, which an ES module lacks. */
export const REQUIRE_BANNER =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';
