/** A checkout of a project's central repository, in which a person can record and fix one of its false blocks. */
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { ThymusError } from "../core/base/errors.ts";
import { UNATTENDED } from "../git/remote.ts";
import { causeOf, runGit, tryGit, withoutCredentials } from "../git/run.ts";
import type { Clone, Enrolment } from "./clone.ts";
import { ensureFolder } from "./private-files.ts";
import { fileKey } from "./state.ts";
import { isToken } from "./transport.ts";

type Source = Pick<Enrolment, "transport"> & { url: string };

const FOLDER = "central-checkouts";
const IDENTITY = ["user.name", "user.email"];

/** It is outside the clone's own state, so that `uninstall` leaves an incident that was not yet proposed. */
export function centralCheckoutOf({ state }: Clone, url: string): string {
  return path.join(state, FOLDER, fileKey(url));
}

export function isCentralCheckout(root: string): boolean {
  return path.basename(path.dirname(root)) === FOLDER;
}

/** Makes the checkout, or brings it up to date. Nothing in it is discarded: `isBehind` is set if it could not move. */
export async function ensureCentralCheckout(
  clone: Clone,
  source: Source,
): Promise<{ root: string; isBehind: boolean }> {
  const root = centralCheckoutOf(clone, source.url);
  if (existsSync(root)) {
    const pulled = await runGit(root, ["pull", "--quiet", "--ff-only", "--no-rebase"], UNATTENDED);
    return { root, isBehind: pulled.exit !== 0 };
  }
  ensureFolder(path.dirname(root));
  const draft = mkdtempSync(`${root}.new-`);
  try {
    const settings = (await settingsOf(clone, source)).flatMap(([key, value]) => [
      "--config",
      `${key}=${value}`,
    ]);
    const cloning = ["clone", "--quiet", "--template=", "--no-tags", ...settings, "--", source.url, draft];
    const cloned = await runGit(path.dirname(root), cloning, {
      ...UNATTENDED,
      timeoutMs: 10 * UNATTENDED.timeoutMs,
    });
    if (cloned.exit !== 0) {
      throw new ThymusError(
        `Could not clone ${withoutCredentials(source.url)}, where its policies' false blocks are recorded: ${causeOf(cloned)}`,
        "Check the network and your access to it, and run this again. Nothing was written.",
      );
    }
    renameSync(draft, root);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return { root, isBehind: false };
}

/** The project's way to its host, and who the person is there. A token is never stored. */
async function settingsOf({ root }: Clone, { transport }: Source): Promise<Enrolment["transport"]> {
  const settings = transport.filter((each) => !isToken(each));
  for (const key of IDENTITY) {
    const value = await tryGit(root, ["config", "--get", key]);
    if (value) settings.push([key, value]);
  }
  return settings;
}
