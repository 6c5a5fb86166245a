import { unique } from "../base/collections.ts";
import type { Instant } from "../base/time.ts";
import { changesBetween } from "../changes/changes.ts";
import { looseningsOf } from "../changes/loosening.ts";
import { kindOfKey } from "../records/control-key.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { onCallFor } from "./approvals/on-call.ts";
import { isTeam, isUnmapped, resolveNames } from "./approvals/people.ts";
import { changesOnlyRoles, requirementsOf, taskOwners } from "./approvals/requirements.ts";
import { agentUnitsOf } from "./skill-review.ts";

/** What the gate may ask about people. Look it up before evaluating. */
export interface PeopleWanted {
  /** Lower-case `org/team` names. */
  teams: readonly string[];
  /** The logins that each seat names. It is enough to know that one of a seat's has write access. */
  seats?: readonly string[][];
  /** Whether administrators may stand in, so that everyone's access must be known. */
  administrators?: boolean;
  /** Whether a comment can approve. */
  comments?: boolean;
}

/** Lists whom the approvals of a change may turn on. */
export function peopleThatMatter(
  { base, head }: { base: Snapshot; head: Snapshot },
  now: Instant,
): PeopleWanted {
  const changes = changesBetween(base, head);
  if (changes.files.length === 0 || !base.present) return { teams: [] };
  const { roles, approvals } = base.config;
  // What agents load may turn out to need a security owner, once it is read.
  const isLoaded =
    agentUnitsOf(changes).length > 0 || changes.controls.some(({ ref }) => kindOfKey(ref) === "skill");
  const loosens = isLoaded || looseningsOf(changes).length > 0;
  // Who wrote the change is not known yet, so allow for a task control's owner having done so.
  const owners = unique(changes.controls.flatMap((change) => taskOwners(change, base)));
  const seats = [[], owners]
    .flatMap((authors) =>
      [false, true].map((rollback) => ({ base, changes, loosens, authors, rollback, now })),
    )
    .flatMap(requirementsOf)
    .flatMap((requirement) => requirement.seats);
  const named = seats.flatMap(({ names, deputies = [] }) => [...names, ...deputies]);
  const onCall = onCallFor(base, changes);
  const always = [...roles.bots, ...(approvals.solo ? [...roles.maintainers, ...roles.security] : [])];
  return {
    teams: unique([...named, ...onCall, ...resolveNames(always, base.config)])
      .filter(isTeam)
      .sort(),
    seats: seats.map(({ names }) => names.filter((name) => !isTeam(name) && !isUnmapped(name))),
    administrators: changesOnlyRoles(changes),
    comments: approvals.solo || onCall.length > 0,
  };
}
