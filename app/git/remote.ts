import { LIST_SETTINGS, ownRemoteIn, type Remote, remotesIn, USUAL_BRANCHES } from "./own-remote.ts";
import { tryGit } from "./run.ts";

export type { Remote };

/** Options for a Git command that uses the network: it must end, and never ask for a password. */
export const UNATTENDED = { env: { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never" }, timeoutMs: 60_000 };

/**
 * Added to `UNATTENDED` when no person started the command, so that it opens no dialog either. Git skips an empty
 * askpass program. SSH is made to ask one that declines, which leaves the user's own SSH command as it is.
 */
export const NO_DIALOGS = { GIT_ASKPASS: "", SSH_ASKPASS: "false", SSH_ASKPASS_REQUIRE: "force" };

const settingsOf = async (dir: string): Promise<string> => (await tryGit(dir, LIST_SETTINGS)) ?? "";

/** Lists the remotes that have a URL, `origin` and then `upstream` first. */
export async function listRemotes(dir: string): Promise<Remote[]> {
  return remotesIn(await settingsOf(dir));
}

/** Finds the project's own remote. `guessed` says that there are several and nothing tells them apart. */
export async function findRemote(dir: string): Promise<(Remote & { guessed?: true }) | undefined> {
  const settings = await settingsOf(dir);
  const remotes = remotesIn(settings);
  if (remotes.length < 2) return remotes[0];
  return ownRemoteIn(settings, await Promise.all(remotes.map((remote) => headOf(dir, remote))));
}

/** The remote's default branch, as this clone last heard. */
async function headOf(dir: string, { name }: Remote): Promise<string | undefined> {
  const prefix = `refs/remotes/${name}/`;
  return (await tryGit(dir, ["symbolic-ref", "--quiet", `${prefix}HEAD`]))?.slice(prefix.length);
}

/** Undefined on a detached HEAD. */
function currentBranch(dir: string): Promise<string | undefined> {
  return tryGit(dir, ["symbolic-ref", "--quiet", "--short", "HEAD"]);
}

/** Asks the remote for its default branch. Returns undefined when it is unreachable or empty. */
export async function askDefaultBranch(dir: string, url: string): Promise<string | undefined> {
  const output = await tryGit(dir, ["ls-remote", "--symref", "--", url, "HEAD"], UNATTENDED);
  return output?.match(/^ref: refs\/heads\/(\S+)\tHEAD$/m)?.[1];
}

/** Guesses the default branch from what this clone knows, without the network. */
export async function guessDefaultBranch(dir: string, remote?: Remote): Promise<string> {
  const prefix = `refs/remotes/${remote?.name}/`;
  const head = remote && (await headOf(dir, remote));
  if (head) return head;
  for (const namespace of remote ? [prefix, "refs/heads/"] : ["refs/heads/"]) {
    for (const name of USUAL_BRANCHES) {
      if (await tryGit(dir, ["rev-parse", "--verify", "--quiet", namespace + name])) return name;
    }
  }
  return (await currentBranch(dir)) ?? "main";
}

/** Returns `owner/name`, from the last two parts of a remote's URL or path. */
export function projectOf(url: string): string {
  const parts = url.replace(/(\.git)?\/*$/, "").split(/[/:\\]/);
  return parts.filter(Boolean).slice(-2).join("/");
}
