import { copyFileSync } from "node:fs";
import { build } from "esbuild";
import { COMMON, REQUIRE_BANNER, ROOT } from "../options.ts";

export async function bundle(): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: { library: "app/library/main.ts" },
    outdir: "dist",
    format: "esm",
    banner: { js: REQUIRE_BANNER },
  });
  copyFileSync(`${ROOT}/app/library/api.d.ts`, `${ROOT}/dist/library.d.ts`);
}
