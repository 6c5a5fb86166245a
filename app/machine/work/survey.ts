/** From a discard to the checkouts that it reaches, and what it would take from each. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { Discard, GitDiscard } from "../../core/effects/discards.ts";
import { ELLIPSIS } from "../../core/effects/marks.ts";
import { isAtOrBelow } from "../../core/effects/paths.ts";
import { realPathOf } from "../checkout.ts";
import type { CheckoutGit } from "./checkout-git.ts";
import type { Grounds } from "./grounds.ts";
import type { StakeFinding } from "./stake.ts";
import { deleteSurveyor, surveyCheckout } from "./survey-deletes.ts";
import { surveyChanges, surveyUntracked } from "./survey-files.ts";
import { refsOf, surveyLostCommits, surveyStash } from "./survey-history.ts";

/** Where a Git command runs. Undefined outside the clone's checkouts. */
function siteOf(grounds: Grounds, { folder }: GitDiscard): { git: CheckoutGit; from: string } | undefined {
  if (folder === ELLIPSIS || !existsSync(folder)) return undefined;
  const from = realPathOf(folder);
  const git = grounds.checkoutOf(from);
  return git && !git.isNested(path.relative(git.root, from)) ? { git, from } : undefined;
}

function surveyWorktree(grounds: Grounds, from: string, name: string): StakeFinding[] {
  const linked = grounds.checkouts.filter(({ root }) => path.join(root, ".git") !== grounds.clone.gitDir);
  const named = linked.filter(
    ({ root }) =>
      name === ELLIPSIS || root === realPathOf(path.resolve(from, name)) || root.endsWith(`/${name}`),
  );
  return named.map((git) => ({ git, stake: surveyCheckout(grounds, git) }));
}

/** `all` are the discards of its call. */
function surveyGit(
  grounds: Grounds,
  discard: GitDiscard,
  all: readonly Discard[],
): StakeFinding[] | undefined {
  const site = siteOf(grounds, discard);
  if (!site) return undefined;
  const { git, from } = site;
  switch (discard.of) {
    case "changes": {
      const stake = surveyChanges(git, from, discard);
      const { orStash: entry } = discard;
      return [
        {
          git,
          stake:
            entry === undefined || stake.files.length > 0 ? stake : surveyStash(git, { of: "stash", entry }),
        },
      ];
    }
    case "untracked": {
      const stake = surveyUntracked(git, from, discard);
      const inside = grounds.checkouts.filter(
        (each) =>
          each !== git && stake.folders.some((folder) => isAtOrBelow(each.root, path.join(git.root, folder))),
      );
      return [{ git, stake }, ...inside.map((each) => ({ git: each, stake: surveyCheckout(grounds, each) }))];
    }
    case "stash":
      return [{ git, stake: surveyStash(git, discard) }];
    case "worktree":
      return surveyWorktree(grounds, from, discard.name);
    case "commits": {
      const going = all.flatMap((each) => {
        const where = each.of === "commits" ? siteOf(grounds, each) : undefined;
        return each.of === "commits" && where ? refsOf(where.git, each) : [];
      });
      return [
        { git, stake: surveyLostCommits(git, discard, { going, mainlines: () => grounds.mainlines(git) }) },
      ];
    }
  }
}

/**
 * Makes the function that finds what each discard of a call would take. That returns undefined for a discard that is not
 * known to be in the clone's checkouts, and throws when Git fails or the time is up.
 */
export function surveyor(
  grounds: Grounds,
  all: readonly Discard[],
): (discard: Discard) => StakeFinding[] | undefined {
  const surveyDelete = deleteSurveyor(
    grounds,
    all.filter((discard) => discard.of === "path"),
  );
  return (discard) => (discard.of === "path" ? surveyDelete(discard) : surveyGit(grounds, discard, all));
}
