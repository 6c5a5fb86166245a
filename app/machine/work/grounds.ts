/** The checkouts of one clone: the only places where work is looked at. */
import { existsSync } from "node:fs";
import path from "node:path";
import { unique } from "../../core/base/collections.ts";
import { isAtOrBelow } from "../../core/effects/paths.ts";
import type { Budget } from "../budget.ts";
import { worktreesOf } from "../checkout.ts";
import { type Clone, findEnrolment } from "../clone.ts";
import type { GuardedGit } from "../guarded-git.ts";
import { CheckoutGit } from "./checkout-git.ts";

export class Grounds {
  readonly clone: Clone;
  readonly checkouts: CheckoutGit[];

  constructor(clone: Clone, git: GuardedGit, budget: Budget) {
    this.clone = clone;
    this.checkouts = unique([clone.root, ...worktreesOf(clone.gitDir)])
      .filter((root) => existsSync(path.join(root, ".git")))
      .map((root) => new CheckoutGit(clone, root, git, budget));
  }

  /** Finds the innermost checkout that holds a path. */
  checkoutOf(file: string): CheckoutGit | undefined {
    return this.checkouts
      .filter(({ root }) => isAtOrBelow(file, root))
      .sort((a, b) => b.root.length - a.root.length)[0];
  }

  /** Lists the commits into which work is merged. What the default branch has on any remote is not lost. */
  mainlines(git: CheckoutGit): string[] {
    const branch = findEnrolment(this.clone)?.branch;
    const list = [
      "for-each-ref",
      "--format=%(objectname)",
      `refs/remotes/**/${branch}`,
      `refs/heads/${branch}`,
    ];
    return [branch === undefined ? [] : git.lines(list), git.resolve("HEAD^{commit}") ?? []].flat();
  }
}
