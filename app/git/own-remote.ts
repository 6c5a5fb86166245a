/** Which of a clone's remotes is the project's own, by its Git config. It starts no Git, so the hook's runner can ask too. */
import { unique } from "../core/base/collections.ts";

export interface Remote {
  name: string;
  url: string;
}

/** In a clone's Git config, the remote that a person chose with `install --remote`. */
export const REMOTE_KEY = "thymus.remote";

export const USUAL_BRANCHES = ["main", "master", "trunk"];

/** The Git command whose output the functions here take as `settings`. */
export const LIST_SETTINGS = ["config", "--null", "--get-regexp", "\\.(url|remote)$"];

/** Lists the remotes that have a URL, `origin` and then `upstream` first. */
export function remotesIn(settings: string): Remote[] {
  const remotes = Array.from(
    settings.matchAll(/(?<=^|\0)remote\.([^\n\0]+)\.url\n([^\0]+)\0/g),
    ([, name = "", url = ""]) => ({ name, url }),
  );
  const rank = ({ name }: Remote): number => ["upstream", "origin"].indexOf(name);
  // Git fetches from the first of a remote's URLs.
  return remotes
    .filter(({ name }, index) => remotes.findIndex((each) => each.name === name) === index)
    .sort((a, b) => rank(b) - rank(a));
}

/**
 * Picks the project's own remote: the one that a person chose, or that the default branch tracks, or else `origin`,
 * `upstream` or the only one. `guessed` says that there are several and nothing tells them apart. `heads` are the
 * default branches of `remotesIn`, where they are known.
 */
export function ownRemoteIn(
  settings: string,
  heads: readonly (string | undefined)[],
): (Remote & { guessed?: true }) | undefined {
  const remotes = remotesIn(settings);
  const [first] = remotes;
  if (!first || remotes.length === 1) return first;
  const entries = settings.split("\0");
  const branches = unique([...heads.flatMap((head) => head ?? []), ...USUAL_BRANCHES]);
  for (const key of [REMOTE_KEY, ...branches.map((branch) => `branch.${branch}.remote`)]) {
    const last = entries.findLast((entry) => entry.startsWith(`${key}\n`));
    const remote = remotes.find(({ name }) => last === `${key}\n${name}`);
    if (remote) return remote;
  }
  return ["origin", "upstream"].includes(first.name) ? first : { ...first, guessed: true };
}
