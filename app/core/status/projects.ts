/** A central repository's view of its projects. */
import { entryOf, groupBy } from "../base/collections.ts";
import { addDays, dayOf, hasLapsed } from "../base/time.ts";
import type { Follower } from "../central/followers.ts";
import { reachesProject } from "../central/inherit.ts";
import type { Judge } from "../evidence/evidence.ts";
import { isEnabled } from "../records/control-state.ts";
import { holdsAt, isForProject } from "../records/pause.ts";
import { type Control, isShared, policiesOf, skillsOf } from "../records/snapshot.ts";
import type { StatusInput } from "./controls.ts";
import type { Attention, ProjectStatus } from "./overview.ts";

/** A machine counts as reporting for this many days after its last shared session. */
export const REPORTING_DAYS = 14;

export function listProjects(input: StatusInput): ProjectStatus[] {
  return (input.followers ?? []).map((follower) => ({
    project: follower.project,
    standing: follower.standing,
    reason: follower.reason ?? null,
    commit: follower.commit ?? null,
    skills: follower.standing === "follows" ? skillsIn(follower, input) : null,
    machines: machinesIn(follower, input),
  }));
}

/** Its machines enforce nothing of this repository, and nobody here was asked. */
export function departures({ followers = [] }: StatusInput): Attention[] {
  return followers
    .filter(({ standing }) => standing === "left")
    .map(({ project, reason }) => ({
      kind: "left_project",
      urgency: "today",
      subject: null,
      title: `Find out why ${project} does not follow`,
      reason: `${reason} None of these policies applies there. If that is meant, take it out of "evidence_from".`,
      command: null,
    }));
}

function skillsIn({ project, approvedSkills }: Follower, { snapshot }: StatusInput): ProjectStatus["skills"] {
  return skillsOf(snapshot)
    .filter((skill) => reachesProject(skill, project))
    .map(({ id, key, hash, record }) => {
      const hashes = entryOf(approvedSkills, id) ?? [];
      const other = hashes.length > 0 ? "other_version" : "not_approved";
      return { skill: key, version: record.version, state: hashes.includes(hash) ? "approved" : other };
    });
}

function machinesIn({ project }: Follower, input: StatusInput): ProjectStatus["machines"] {
  const reports = input.reports?.get(project);
  if (!reports) return null;
  const today = dayOf(input.now);
  const recent = reports.filter(
    ({ day }) => day > addDays(today, -REPORTING_DAYS) && day <= addDays(today, 1),
  );
  const isCurrent = currencyIn(project, input);
  return { reporting: recent.length, current: recent.filter(({ sets }) => sets.some(isCurrent)).length };
}

/**
 * Returns a test of the inherited controls that judged some sessions. Each must be today's version at today's stage,
 * and no policy may be missing that every session of the project gets.
 */
function currencyIn(project: string, { snapshot, now }: StatusInput): (judges: readonly Judge[]) => boolean {
  const shared = groupBy([...snapshot.controls.values()].filter(isShared), ({ hash }) => hash);
  const excused = [...snapshot.exceptions.values()]
    .map(({ record }) => record)
    .filter((each) => isForProject(each, project) && holdsAt(each, now));
  const isForAll = (policy: Control): boolean => {
    const { stage, scope = {} } = policy.record.rollout;
    // Outside its scope a canary still judges, in shadow.
    if (stage === "canary") return isShared(policy);
    return reachesProject(policy, project) && Object.keys(scope).every((key) => key === "projects");
  };
  const due = policiesOf(snapshot).filter(
    (policy) =>
      isEnabled(policy) &&
      isForAll(policy) &&
      !hasLapsed(policy.record.expires_at, now) &&
      !excused.some(({ control }) => control === policy.ref),
  );
  return (judges) => {
    const held = judges.map(({ hash, stage }) =>
      shared.get(hash)?.find(({ record }) => record.rollout.stage === stage),
    );
    // Inside its cohort a next version takes the live one's place.
    const has = (policy: Control): boolean =>
      held.some((each) => each === policy || (each?.ref === policy.ref && each.next));
    return held.every(Boolean) && due.every(has);
  };
}
