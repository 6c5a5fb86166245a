/** Reads someone else's repository, without a checkout: none of its files, hooks or filters is ever run. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ThymusError } from "../core/base/errors.ts";
import { didYouMean } from "../core/base/suggest.ts";
import { openRepository } from "./local-repository.ts";
import { UNATTENDED } from "./remote.ts";
import type { Repository } from "./repository.ts";
import { causeOf, git, runGit, withoutCredentials } from "./run.ts";

export interface Upstream {
  repository: Repository;
  /** Its branches and tags, by their short names. */
  refs: string[];
  /** Fetches a branch, a tag or a commit, or else the default branch, and returns the commit's id. */
  fetch(ref?: string): Promise<string>;
}

const FETCH_MS = 300_000;

/** Tells a URL that Git can fetch, in either of its forms, from a path. */
export function isGitUrl(text: string): boolean {
  return /^((https?|ssh|git|file):\/\/|(\w[\w.-]*@)?\w[\w.-]+:(?![:/]{2}|:))\S/.test(text);
}

/** Lets `read` fetch from a repository, into a temporary one that is gone afterwards. */
export async function withUpstream<T>(url: string, read: (upstream: Upstream) => Promise<T>): Promise<T> {
  const place = { gitDir: mkdtempSync(path.join(tmpdir(), "thymus-upstream-")) };
  const shown = withoutCredentials(url);
  const ask = async (args: string[], hint: string): Promise<string> => {
    const ran = await runGit(place, args, { ...UNATTENDED, timeoutMs: FETCH_MS });
    if (ran.exit === 0) return ran.stdout.toString();
    throw new ThymusError(`Git could not fetch from ${shown}: ${causeOf(ran)}`, hint);
  };
  try {
    await git(place.gitDir, ["init", "--quiet", "--bare", "--template="]);
    const listed = await ask(
      ["ls-remote", "--refs", "--heads", "--tags", "--", url],
      'Check the URL, and that "git clone" can read it without asking for a password.',
    );
    const refs = Array.from(listed.matchAll(/\trefs\/(?:heads|tags)\/(.+)/g), ([, name = ""]) => name);
    const repository = openRepository(place);
    const fetch = async (ref = "HEAD"): Promise<string> => {
      const hint = didYouMean(ref, refs, "Name one of its branches, tags or commits with --ref.");
      const get = (...what: string[]): Promise<string> =>
        ask(["fetch", "--quiet", "--no-tags", ...what], hint);
      let commit: string | undefined;
      if (ref === "HEAD" || refs.includes(ref) || /^[\da-f]{40}$/.test(ref)) {
        await get("--depth=1", "--", url, ref);
        commit = await repository.resolve("FETCH_HEAD");
      } else if (/^[\da-f]{4,}$/.test(ref)) {
        // A server cannot be asked for a commit by the start of its id.
        await get("--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
        commit = await repository.resolve(ref);
      }
      if (commit === undefined) throw new ThymusError(`${shown} has no "${ref}".`, hint);
      return commit;
    };
    return await read({ repository, refs, fetch });
  } finally {
    rmSync(place.gitDir, { recursive: true, force: true });
  }
}
