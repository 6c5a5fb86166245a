/** The facts that the disk and Git can tell without knowing the session. */
import { lstatSync, readFileSync, statSync } from "node:fs";
import { groupBy } from "../core/base/collections.ts";
import { codeOf, unlessRefused } from "../core/base/errors.ts";
import { discardsOf } from "../core/effects/discards.ts";
import type { Effect } from "../core/effects/effect.ts";
import type { Gatherer } from "../core/facts/facts.ts";
import { pushedByDefault } from "../core/facts/pushes.ts";
import type { Budget } from "./budget.ts";
import type { Clone } from "./clone.ts";
import { defaultBranchOf, isOnDefaultBranch } from "./default-branch.ts";
import { gatherCommit } from "./gather-commit.ts";
import type { GuardedGit } from "./guarded-git.ts";
import { Grounds } from "./work/grounds.ts";
import { Losses } from "./work/losses.ts";

/** Makes the gatherer for a clone. Nothing is looked up until it is asked for. */
export function gathererIn(clone: Clone, git: GuardedGit, budget: Budget): Gatherer {
  const losses = new WeakMap<readonly Effect[], Losses>();
  const branchIn = (folder: string): string | undefined =>
    git(folder, ["symbolic-ref", "--quiet", "HEAD"], { okExits: [0, 1] })
      ?.toString()
      .trim()
      .replace(/^refs\/heads\//, "");
  return {
    // With no session, nobody's work is known to be its own, and nothing is saved.
    loses({ discards }, { effects }) {
      const surveyed =
        losses.get(effects) ?? new Losses(new Grounds(clone, git, budget), effects.flatMap(discardsOf));
      losses.set(effects, surveyed);
      return surveyed.of(discards);
    },
    exists: ({ path }) => exists(path),
    change({ path, measure }) {
      const before = textOf(path);
      return before === undefined ? undefined : measure(before);
    },
    default_branch: () => defaultBranchOf(clone, git),
    branch: ({ folder }) => (exists(folder) ? branchIn(folder) : undefined),
    pushes(need) {
      const list = ["config", "-z", "--get-regexp", "^(push|remote|branch)\\."];
      const output = git(need.folder, list, { okExits: [0, 1] })?.toString();
      if (output === undefined) return undefined;
      const settings = groupBy(
        output.split("\0").map((entry) => entry.split("\n")),
        ([key]) => key,
      );
      return pushedByDefault(need, (key) => settings.get(key)?.map(([, value = ""]) => value) ?? []);
    },
    commits: (need, sight) => gatherCommit(git, need, sight),
    tracked: ({ name }) => isOnDefaultBranch(clone, git, name),
  };
}

const LARGEST_TEXT = 4 * 1024 * 1024;

/** Reads a plain file of moderate size. One that is not there is empty. */
function textOf(path: string): string | undefined {
  return unlessRefused(() => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    return stats.isFile() && stats.size <= LARGEST_TEXT ? readFileSync(path, "utf8") : undefined;
  });
}

function exists(path: string): boolean | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (thrown) {
    return codeOf(thrown) === "ENOTDIR" ? false : undefined;
  }
}
