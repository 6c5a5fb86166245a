import { rmSync } from "node:fs";
import { build } from "esbuild";
import { bundleParts } from "../hook-parts.ts";
import { COMMON, ROOT } from "../options.ts";

export async function bundle(): Promise<void> {
  // A part that is no longer made would still be installed.
  rmSync(`${ROOT}/dist/hook`, { recursive: true, force: true });
  await build({
    ...COMMON,
    entryPoints: { start: "app/hook/start.ts", refresh: "app/hook/refresh.ts" },
    outdir: "dist/hook",
    outExtension: { ".js": ".cjs" },
    // CommonJS starts faster than an ES module.
    format: "cjs",
    minify: true,
    // Inside a function, a file that is cut short anywhere is a syntax error, and so stops the call.
    banner: { js: '(function(){"use strict";' },
    footer: { js: "}())" },
  });
  await bundleParts(`${ROOT}/dist/hook`);
}
