import { build } from "esbuild";
import { COMMON } from "../options.ts";

/** What would slow every call. Each has a bundle of its own, or no place in the hook. */
const TOO_HEAVY = /node_modules\/(zod|yaml|ajv|re2js|semver|jsonc-parser|@octokit)\//;

export async function bundle(): Promise<void> {
  const { metafile } = await build({
    ...COMMON,
    entryPoints: {
      start: "app/hook/start.ts",
      main: "app/hook/main.ts",
      refresh: "app/hook/refresh.ts",
      regex: "app/core/policy/regex-engine.ts",
      schema: "app/core/policy/schema-engine.ts",
      yaml: "app/core/policy/yaml-engine.ts",
    },
    outdir: "dist/hook",
    outExtension: { ".js": ".cjs" },
    // CommonJS starts faster than an ES module, and can be loaded through a code cache.
    format: "cjs",
    minify: true,
    metafile: true,
  });
  const heavy = Object.keys(metafile.outputs["dist/hook/main.cjs"]?.inputs ?? {}).find((input) =>
    TOO_HEAVY.test(input),
  );
  if (heavy) throw new Error(`The hook's main bundle must not import ${heavy}.`);
}
