/** The fact `loses` for the discards of one call. */
import { groupBy } from "../../core/base/collections.ts";
import type { Discard } from "../../core/effects/discards.ts";
import { joinLosses, type Loss, type Work } from "../../core/facts/loss.ts";
import type { CheckoutGit } from "./checkout-git.ts";
import type { Grounds } from "./grounds.ts";
import { reasonOf, type Saving, SECRET } from "./make-save.ts";
import type { Ownership } from "./ownership.ts";
import type { Save } from "./saves.ts";
import type { StakeFinding, Stake } from "./stake.ts";
import { BRANCHES } from "./survey-history.ts";
import { surveyor } from "./survey.ts";

/** Undefined where nothing can be looked at. */
type Surveyed = StakeFinding[] | { failure: string } | undefined;

export interface Keeper {
  ownership: Ownership;
  save(git: CheckoutGit, stakes: Stake[]): Saving;
}

const keyOf = (discard: Discard): string => JSON.stringify(discard);

/** Surveys all of a call's discards at once, and saves what they would take if there is a keeper. */
export class Losses {
  readonly #savings = new Map<CheckoutGit, Saving>();
  readonly #surveyed = new Map<string, Surveyed>();
  readonly #keeper: Keeper | undefined;

  constructor(grounds: Grounds, discards: readonly Discard[], keeper?: Keeper) {
    this.#keeper = keeper;
    const survey = surveyor(grounds, discards);
    for (const discard of discards) {
      if (this.#surveyed.has(keyOf(discard))) continue;
      try {
        this.#surveyed.set(keyOf(discard), survey(discard));
      } catch (thrown) {
        this.#surveyed.set(keyOf(discard), { failure: reasonOf(thrown) });
      }
    }
    if (!keeper) return;
    const findings = [...this.#surveyed.values()].flatMap((each) => (Array.isArray(each) ? each : []));
    for (const [git, found] of groupBy(findings, (finding) => finding.git))
      this.#savings.set(
        git,
        keeper.save(
          git,
          found.map(({ stake }) => stake),
        ),
      );
  }

  get saves(): Save[] {
    return [...this.#savings.values()].flatMap(({ save }) => save ?? []);
  }

  /** Undefined when some of the discards may be outside the clone. */
  of(discards: readonly Discard[]): Loss | undefined {
    const work: Work[] = [];
    for (const discard of discards) {
      const surveyed = this.#surveyed.get(keyOf(discard));
      if (Array.isArray(surveyed))
        work.push(...surveyed.flatMap((finding) => this.#workIn(finding, discard)));
      else if (discard.kept) continue;
      else if (!surveyed) return undefined;
      else work.push({ ...unsurveyed(discard), owner: "unknown", unsaved: surveyed.failure });
    }
    return joinLosses([{ work }]);
  }

  #workIn({ git, stake, repository }: StakeFinding, discard: Discard): Work[] {
    if (discard.kept && discard.of !== "changes") return [];
    const isInexact = discard.inexact ?? stake.inexact;
    const unsaved = this.#savings.get(git)?.unsaved;
    const piece = (
      kind: Work["kind"],
      name: string,
      why: string | undefined,
      ownerBy: (ownership: Ownership) => Work["owner"],
    ): Work => {
      const owner = this.#ownerBy(ownerBy);
      return {
        kind,
        name,
        owner: isInexact && owner === "others" ? "unknown" : owner,
        ...(why !== undefined && { unsaved: why }),
      };
    };
    const files = stake.files
      .filter(({ spared }) => !spared)
      .flatMap((file) => {
        const why = unsaved ? unsaved.get(file.path) : (git.isSecret(file.path) && SECRET) || undefined;
        // A search is seldom after the secret file that merely lies in its folder.
        if (why === SECRET && isInexact && discard.of === "path" && !discard.names) return [];
        return piece("file", file.path, why, (ownership) => ownership.ofFile(git, file));
      });
    const stashes = stake.stashes.map(({ id, name }) =>
      piece("stash", name, unsaved?.get(id), (ownership) => ownership.ofCommit(git, id)),
    );
    const commits = stake.branches
      .filter(({ spared }) => !spared)
      .flatMap(({ ref, id, commits }) =>
        commits.map((commit) =>
          piece(
            "commit",
            `${commit.slice(0, 7)} on ${ref.replace(BRANCHES, "")}`,
            unsaved?.get(id),
            (ownership) => ownership.ofCommit(git, commit),
          ),
        ),
      );
    const whole: Work[] = repository
      ? [{ kind: "file", name: ".git", owner: "others", unsaved: "the whole repository" }]
      : [];
    return [...whole, ...files, ...stashes, ...commits];
  }

  #ownerBy(ask: (ownership: Ownership) => Work["owner"]): Work["owner"] {
    try {
      return this.#keeper ? ask(this.#keeper.ownership) : "unknown";
    } catch {
      // Git failed or the time is up.
      return "others";
    }
  }
}

function unsurveyed(discard: Discard): Pick<Work, "kind" | "name"> {
  if (discard.of === "stash") return { kind: "stash", name: "any stash" };
  if (discard.of === "commits") return { kind: "commit", name: `any unpushed commit on ${discard.branch}` };
  return { kind: "file", name: discard.of === "path" ? discard.path : "any uncommitted change" };
}
