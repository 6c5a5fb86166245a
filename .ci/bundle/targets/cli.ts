import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { renderNotices } from "../notices.ts";
import { COMMON, REQUIRE_BANNER, ROOT } from "../options.ts";

export async function bundle(): Promise<void> {
  rmSync(`${ROOT}/dist/cli`, { recursive: true, force: true });
  const { metafile } = await build({
    ...COMMON,
    entryPoints: {
      cli: "app/cli/main.ts",
      "cli/replay-worker": "app/flows/replay/replay-worker.ts",
      "cli/notes-worker": "app/flows/suggestions/notes-worker.ts",
      "cli/job-worker": "app/server/job-worker.ts",
    },
    outdir: "dist",
    format: "esm",
    // Commands load lazily, so each pays only for what it uses: only `serve` loads Probot and the queue.
    splitting: true,
    chunkNames: "cli/[name]-[hash]",
    banner: { js: REQUIRE_BANNER },
    // An optional native add-on, which the queue does without.
    external: ["msgpackr-extract"],
    metafile: true,
  });
  // The hook and the library bundle no package that the commands do not.
  writeFileSync(`${ROOT}/dist/NOTICES.txt`, renderNotices(metafile));
  chmodSync(`${ROOT}/dist/cli.js`, 0o755);
}
