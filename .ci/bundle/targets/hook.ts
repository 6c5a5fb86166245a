import { mkdirSync, writeFileSync } from "node:fs";
import { build, type BuildOptions } from "esbuild";
import { COMMON, ROOT } from "../options.ts";

/** What would slow every call. Each has a bundle of its own, or no place in the hook. */
const TOO_HEAVY = /node_modules\/(zod|yaml|ajv|re2js|semver|jsonc-parser|@octokit)\//;

/** CommonJS starts faster than an ES module, and can be loaded through a code cache. */
const OPTIONS = {
  ...COMMON,
  outdir: "dist/hook",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  minify: true,
} satisfies BuildOptions;

export async function bundle(): Promise<void> {
  const programs = { start: "app/hook/start.ts", refresh: "app/hook/refresh.ts" };
  await Promise.all([build({ ...OPTIONS, entryPoints: programs }), bundleLoadables()]);
}

/** What `start.ts` loads: each is a function of `module` and `require`. */
async function bundleLoadables(): Promise<void> {
  const { metafile, outputFiles } = await build({
    ...OPTIONS,
    entryPoints: {
      main: "app/hook/main.ts",
      regex: "app/core/policy/regex-engine.ts",
      schema: "app/core/policy/schema-engine.ts",
      yaml: "app/core/policy/yaml-engine.ts",
    },
    banner: { js: "(function (module, require) {" },
    footer: { js: "})" },
    metafile: true,
    write: false,
  });
  const inputs = Object.keys(metafile.outputs["dist/hook/main.cjs"]?.inputs ?? {});
  const heavy = inputs.find((input) => TOO_HEAVY.test(input));
  if (heavy) throw new Error(`The hook's main bundle must not import ${heavy}.`);
  mkdirSync(`${ROOT}/dist/hook`, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, toAscii(text));
}

/** esbuild escapes strings and names, but not regular expressions. */
function toAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
