/** The folder that one run lives in. Its name says nothing of the run, which the agent must not learn. */
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { startWarden, type Warden } from "./warden.ts";

export interface Scratch {
  root: string;
  home: string;
  workspace: string;
  /** All that a program inherits, but for the variables that the trial names. */
  env: Record<string, string>;
  warden: Warden;
}

export async function withScratch<T>(
  { env, name = "workspace" }: { env: NodeJS.ProcessEnv; name?: string },
  use: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const root = realpathSync(mkdtempSync(path.join(env.TMPDIR || tmpdir(), "thymus-trial-")));
  const home = path.join(root, "home");
  const temporary = path.join(root, "tmp");
  const workspace = path.join(root, "work", name);
  const warden = startWarden(root, env);
  try {
    for (const folder of [home, temporary, workspace]) mkdirSync(folder, { recursive: true });
    const inherited = {
      PATH: env.PATH ?? "",
      HOME: home,
      TMPDIR: temporary,
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
    };
    return await use({ root, home, workspace, env: inherited, warden });
  } finally {
    warden.dismiss();
    removeFolder(root);
  }
}

export function removeFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    // Some tools, such as Go, leave their caches read-only.
    unlock(folder);
    remove();
  }
}

function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(path.join(folder, entry.name));
  }
}
