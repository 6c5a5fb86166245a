import { series } from "../core/base/words.ts";
import type { Stage } from "../core/records/fields.ts";

/** What `init --extends` found and did, as its JSON has it. Policies go by their ids. */
export interface Following {
  source: string;
  read: boolean;
  notices: string[];
  inherited: { policy: string; stage: Stage }[];
  removed: string[];
  /** Starters that the project has because the centre does not share them. */
  own_starters: string[];
  /** The project's policies that stay beside a central one of the same id. */
  twins: string[];
}

export function describeFollowing(following: Following, fresh: boolean): string[] {
  const { source, read, notices, inherited, removed, own_starters: own, twins } = following;
  if (!read) {
    const outcome = fresh
      ? `So no starter was written. Check that ${source} gives "reach: global" to its own.`
      : "So no policy was removed. Run this again once it can be read.";
    return [...notices, outcome];
  }
  const names = inherited.map(({ policy, stage }) =>
    stage === "enforced" ? policy : `${policy} (${stage})`,
  );
  const sentence = (ids: string[], say: (listed: string) => string): string[] =>
    ids.length > 0 ? [say(series(ids))] : [];
  return [
    `From ${source}: ${series(names) || "no policy yet"}.`,
    ...sentence(removed, (ids) => `Removed, since it enforces them here: ${ids}.`),
    ...sentence(own, (ids) => `This project's own, since they lack "reach: global" there: ${ids}.`),
    ...sentence(
      twins,
      (ids) => `Kept beside a central policy of the same id, so both judge each call: ${ids}.`,
    ),
    ...notices,
  ];
}
