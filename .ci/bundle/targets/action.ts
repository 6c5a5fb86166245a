/** Builds `dist/action/`, which `init` copies whole into a user's repository. */
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, type Plugin } from "esbuild";
import { VERSION } from "../../../app/core/base/version.ts";
import { renderNotices } from "../notices.ts";
import { COMMON, REQUIRE_BANNER, ROOT } from "../options.ts";

const OUT = path.join(ROOT, "dist/action");

/** @actions/core imports a whole HTTP stack for features that thymus does not use. This lets it be left out. */
const lazyToolkit: Plugin = {
  name: "lazy-toolkit",
  setup(builder) {
    builder.onResolve({ filter: /^\.\/(oidc-utils|platform)\.js$/ }, ({ path: name, importer }) => {
      if (!/@actions[\\/]core/.test(importer)) return undefined;
      return { path: path.join(path.dirname(importer), name), sideEffects: false };
    });
  },
};

export async function bundle(): Promise<void> {
  const names = readdirSync(path.join(ROOT, "actions")).filter((name) =>
    existsSync(path.join(ROOT, "actions", name, "action.yml")),
  );
  const exports = names.map((name) => `export { ${name} } from "./actions/${name}/action.ts";`);
  const { outputFiles, metafile } = await build({
    ...COMMON,
    stdin: { contents: exports.join("\n"), resolveDir: ROOT },
    format: "esm",
    banner: { js: REQUIRE_BANNER },
    // Users commit it, so it is small, and in lines that Git can diff.
    minify: true,
    lineLimit: 200,
    legalComments: "none",
    plugins: [lazyToolkit],
    metafile: true,
    write: false,
  });
  const code = outputFiles.map(({ text }) => text).join("");
  const digest = createHash("sha256").update(code).digest("hex");

  rmSync(OUT, { recursive: true, force: true });
  for (const name of names) {
    mkdirSync(path.join(OUT, name), { recursive: true });
    copyFileSync(path.join(ROOT, "actions", name, "action.yml"), path.join(OUT, name, "action.yml"));
    writeFileSync(
      path.join(OUT, name, "index.mjs"),
      `import { ${name} } from "../thymus.mjs";\n\nawait ${name}();\n`,
    );
  }
  const stamp = `// thymus ${VERSION}. The lines below have sha256:${digest}. Licences: NOTICES.txt.`;
  writeFileSync(path.join(OUT, "thymus.mjs"), `${stamp}\n${code}`);
  writeFileSync(path.join(OUT, "NOTICES.txt"), renderNotices(metafile));
  writeFileSync(path.join(OUT, ".gitattributes"), "* linguist-generated eol=lf\n");
}
