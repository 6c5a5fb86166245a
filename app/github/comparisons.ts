import { ThymusError } from "../core/base/errors.ts";
import type { Account } from "../core/gate/pull-request.ts";
import { accountsOf } from "./accounts.ts";
import { PAGE_SIZE, type Api } from "./client.ts";
import { ask, unless } from "./errors.ts";
import { shelfOf, type ObjectCache } from "./object-cache.ts";

/** GitHub stops listing files here, and does not say that it has. */
const MAX_FILES = 300;

interface Page {
  mergeBase: string;
  paths: string[] | undefined;
  total: number;
  commits: number;
  contributors: Account[];
}

/** All take commit ids, never names, since the answers are cached. */
export interface Comparisons {
  mergeBase(base: string, head: string): Promise<string | undefined>;
  /** What `head` changed since the merge base, with both ends of a rename. Undefined when GitHub cannot list it all. */
  changedPaths(base: string, head: string): Promise<string[] | undefined>;
  /** Who authored or committed any commit that `head` has and `base` lacks. */
  contributors(base: string, head: string): Promise<Account[]>;
}

export function openComparisons({ octokit, name }: Api, cache: ObjectCache): Comparisons {
  const pages = shelfOf<Page>(cache, name, "comparison");

  function load(base: string, head: string, page: number): Promise<Page> {
    const basehead = `${base}...${head}`;
    return pages.getOrLoad(`${basehead} ${page}`, async () => {
      const { data } = await ask(`compare ${basehead}`, "contents: read", () =>
        octokit.rest.repos.compareCommitsWithBasehead({ ...name, basehead, per_page: PAGE_SIZE, page }),
      );
      const files = data.files && data.files.length < MAX_FILES ? data.files : undefined;
      return {
        mergeBase: data.merge_base_commit.sha,
        paths: files?.flatMap((file) => [file.filename, file.previous_filename ?? []].flat()),
        total: data.total_commits,
        commits: data.commits.length,
        contributors: accountsOf(data.commits.flatMap(({ author, committer }) => [author, committer])),
      };
    });
  }

  return {
    mergeBase: async (base, head) => (await unless([404], load(base, head, 1)))?.mergeBase,
    changedPaths: async (base, head) => (await load(base, head, 1)).paths,
    async contributors(base, head) {
      const accounts = new Map<number, Account>();
      for (let number = 1, seen = 0; ; number++) {
        const page = await load(base, head, number);
        for (const account of page.contributors) accounts.set(account.id, account);
        seen += page.commits;
        if (seen >= page.total) return [...accounts.values()];
        if (page.commits === 0) {
          throw new ThymusError(
            `GitHub lists only ${seen} of the ${page.total} commits, so their authors cannot be told from reviewers.`,
            "Squash the commits, or split the pull request.",
          );
        }
      }
    },
  };
}
