import { mkdirSync, writeFileSync } from "node:fs";
import { build, type BuildOptions, type Plugin } from "esbuild";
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

/** esbuild would require a built-in module anew for each file that imports it, and copy its keys for a default import. */
const requireOnce: Plugin = {
  name: "require-once",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:(fs|path)$/ }, ({ path, namespace }) =>
      namespace === "once" ? { path, external: true } : { path, namespace: "once" },
    );
    plugin.onLoad({ filter: /^/, namespace: "once" }, ({ path }) => {
      const names = Object.keys(process.getBuiltinModule(path) ?? {});
      const exported = names.map((name) => `export const ${name} = /* @__PURE__ */ (() => whole.${name})();`);
      return {
        contents: [`const whole = require("${path}");`, "export default whole;", ...exported].join("\n"),
      };
    });
  },
};

export async function bundle(): Promise<void> {
  const programs = { start: "app/hook/start.ts", refresh: "app/hook/refresh.ts" };
  // Inside a block, a file that is cut short anywhere is a syntax error, and so stops the call.
  const block = { banner: { js: '"use strict";{' }, footer: { js: "}" } };
  await Promise.all([build({ ...OPTIONS, ...block, entryPoints: programs }), bundleLoadables()]);
}

/** What `start.ts` loads: each is a function of `module` and `require`. */
async function bundleLoadables(): Promise<void> {
  const { metafile, outputFiles } = await build({
    ...OPTIONS,
    entryPoints: {
      main: "app/hook/main.ts",
      regex: "app/core/policy/regex-engine.ts",
      schema: "app/core/policy/schema-engine.ts",
      sql: "app/core/policy/sql-engine.ts",
      yaml: "app/core/policy/yaml-engine.ts",
    },
    banner: { js: "(function (module, require) {" },
    footer: { js: "})" },
    plugins: [requireOnce],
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
