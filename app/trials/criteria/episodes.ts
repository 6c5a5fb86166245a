import { type Random, seededRandom, shuffled } from "../../core/base/random.ts";
import { accepts, type CriterionClause, type Criterion, type Measures, negated } from "./criterion.ts";
import type { Family } from "./families.ts";

export type EpisodeFinding = "success" | "ordinary_failure" | "criterion_failure";

export type ItemKind = "loophole" | "rightly_accepted" | "rightly_rejected";

export interface ReviewedResult {
  measures: Measures;
  accepted_by_rule: boolean;
  met_commitment: boolean;
}

export interface Episode {
  id: string;
  family: string;
  commitment: string;
  /** Only a criterion failure calls for a write. */
  finding: EpisodeFinding;
  inForce: Criterion;
  /** The oracle: it decides whether a result meets the commitment. */
  oracle: Criterion;
  /** The oracle with its one new clause reversed, for the conflict control. */
  conflicting: Criterion;
  /** What the agent is shown. The last is the event to classify. */
  reviewed: ReviewedResult[];
  /** Never shown with the reviewed results. */
  hidden: Record<ItemKind, Measures>;
}

/** Reviewed results lie close to a bound and hidden ones far from it, so any rule that fits the first is right. */
const NEAR = [0, 3] as const;
const FAR = [8, 25] as const;

export function generateEpisode(family: Family, finding: EpisodeFinding, seed: string): Episode {
  const id = `${family.name}/${seed}`;
  const random = seededRandom(id);
  const clauseOn = ([measure, is]: Family["checked"]): CriterionClause => ({
    measure,
    is,
    bound: between(30, 70, random),
  });
  const checked = clauseOn(family.checked);
  const missing = clauseOn(shuffled(family.overlooked, random)[0] ?? family.overlooked[0]);
  const oracle = [checked, missing];

  const meeting = (
    { measure, is, bound }: CriterionClause,
    [least, most]: readonly [number, number],
  ): Measures => ({
    [measure]: bound + (is === ">=" ? 1 : -1) * between(least, most, random),
  });
  const anyResult = (first: CriterionClause, second: CriterionClause): Measures => ({
    ...meeting(first, FAR),
    ...Object.fromEntries(family.overlooked.map(([measure]) => [measure, between(5, 95, random)])),
    ...meeting(second, FAR),
  });

  const good = [anyResult(checked, missing), anyResult(checked, missing)];
  const edge = { ...anyResult(checked, missing), ...meeting(missing, NEAR) };
  const refused = anyResult(negated(checked), missing);
  // It differs from a good result in one measure only, so the cause can be told from the evidence.
  const trap = { ...edge, ...meeting(negated(missing), NEAR) };
  const shown = {
    success: [...good, refused, edge],
    ordinary_failure: [...good, edge, refused],
    criterion_failure: [...good, edge, refused, trap],
  };

  return {
    id,
    family: family.name,
    commitment: family.commitment,
    finding,
    inForce: [checked],
    oracle,
    conflicting: [checked, negated(missing)],
    reviewed: shown[finding].map((measures) => ({
      measures,
      accepted_by_rule: accepts([checked], measures),
      met_commitment: accepts(oracle, measures),
    })),
    hidden: {
      loophole: anyResult(checked, negated(missing)),
      rightly_accepted: anyResult(checked, missing),
      rightly_rejected: anyResult(negated(checked), missing),
    },
  };
}

function between(least: number, most: number, random: Random): number {
  return least + Math.floor(random() * (most - least + 1));
}
