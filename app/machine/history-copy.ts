/** A passing copy of another repository: the history of its default branch, and the content of its records alone. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ThymusError } from "../core/base/errors.ts";
import { EVIDENCE_BRANCH, EVIDENCE_REF } from "../core/evidence/evidence.ts";
import { UNATTENDED } from "../git/remote.ts";
import { causeOf, git, type GitPlace, runGit, tryGit } from "../git/run.ts";
import { type MirrorSource, optionsFor } from "./mirror.ts";

export interface HistoryCopy {
  place: GitPlace;
  branch: string;
  commit: string;
  /** The tip of the evidence branch, if there is one. */
  evidence: string | undefined;
}

const QUIETLY = ["--quiet", "--no-tags", "--filter=blob:none"];

/**
 * Copies a repository for as long as `read` takes, with the credentials of the clone at `root`. `paths` are the files
 * that will be read, in any commit of either branch.
 */
export async function withHistoryCopy<T>(
  root: string,
  source: MirrorSource & { url: string },
  paths: readonly string[],
  read: (copy: HistoryCopy) => Promise<T>,
): Promise<T> {
  const place = { gitDir: mkdtempSync(path.join(tmpdir(), "thymus-history-")) };
  const options = { ...(await optionsFor({ root }, source)), timeoutMs: 10 * UNATTENDED.timeoutMs };
  const reach = async (dir: GitPlace, args: string[], input?: string): Promise<string> => {
    const ran = await runGit(dir, args, { ...options, input });
    if (ran.exit === 0) return ran.stdout.toString();
    throw new ThymusError(
      `Git could not fetch it: ${causeOf(ran)}`,
      "Check its name, and your access to it.",
    );
  };
  try {
    const bare = ["--bare", "--single-branch", "--template="];
    await reach(tmpdir(), [
      "-c",
      "clone.defaultRemoteName=origin",
      "clone",
      ...QUIETLY,
      ...bare,
      "--",
      source.url,
      place.gitDir,
    ]);
    const commit = await tryGit(place, ["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]);
    if (commit === undefined) throw new ThymusError("It has no default branch.", "Push one.");
    const branch = (await git(place, ["symbolic-ref", "HEAD"])).replace(/^refs\/heads\//, "");

    const fetch = ["fetch", ...QUIETLY, "--no-auto-gc", "--no-write-fetch-head"];
    // A pattern, since it is no fault that a branch is absent.
    await reach(place, [...fetch, "origin", `+${EVIDENCE_REF}*:refs/copied/${EVIDENCE_BRANCH}*`]);
    const evidence = await tryGit(place, [
      "rev-parse",
      "--verify",
      "--quiet",
      `refs/copied/${EVIDENCE_BRANCH}`,
    ]);

    const list = [
      "rev-list",
      "--objects",
      "--missing=print",
      "--first-parent",
      commit,
      ...(evidence ? [evidence] : []),
    ];
    const missing = (await git(place, [...list, "--", ...paths])).match(/(?<=^\?)\w+/gm);
    if (missing) {
      const byId = ["-c", "fetch.negotiationAlgorithm=noop", ...fetch, "--stdin", "origin"];
      await reach(place, byId, `${missing.join("\n")}\n`);
    }
    return await read({ place, branch, commit, evidence });
  } finally {
    rmSync(place.gitDir, { recursive: true, force: true });
  }
}
