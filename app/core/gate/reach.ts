/** Which projects a change to a central repository reaches. */
import { groupBy, unique } from "../base/collections.ts";
import { count, series } from "../base/words.ts";
import { type Follower, isCentre, unreadFollower } from "../central/followers.ts";
import { reachesProject } from "../central/inherit.ts";
import type { ControlChange } from "../changes/changes.ts";
import { isEnabled, sameStanding, versionsOf } from "../records/control-state.ts";
import { type Control, isShared } from "../records/snapshot.ts";
import type { Proposal } from "./gate-input.ts";
import type { Reached } from "./gate-result.ts";
import { changesVocabulary } from "./proof/corpus-impact.ts";

const MOST_NAMED = 12;
const UNLISTED = 'List them in "evidence_from" to have them named here.';

/** Says whom each part of a change reaches. It is empty in a repository that shares nothing and lists no project. */
export function reachOf(proposal: Proposal): Reached[] {
  const { base, head, changes } = proposal;
  if (!isCentre(base) && !isCentre(head)) return [];
  const followers =
    proposal.followers ??
    base.config.evidence_from.map((project) => unreadFollower(project, "This is a rehearsal."));
  const shared = [...head.controls.values()].filter(isShared);
  const reached = [
    ...changes.controls
      .filter(({ before, after }) => !sameStanding(before, after))
      .map((change) => ofControl(change, followers)),
    ...changes.exceptions.flatMap(({ id, before, after }) => {
      const records = [before, after].flatMap((filed) => filed?.record ?? []);
      const subject = `Exception ${id}`;
      const named = unique(records.flatMap(({ project }) => project ?? []));
      if (named.length > 0)
        return { subject, projects: named, reason: `${subject} reaches ${listOf(named)}.` };
      const controls = shared.filter(({ ref }) => records.some(({ control }) => control === ref));
      return controls.length > 0 ? ofShared(subject, controls, followers) : [];
    }),
    ...(changesVocabulary(base, head) && shared.length > 0
      ? [ofShared('The change to "programs" or "tools"', shared, followers)]
      : []),
  ];
  return reached.length > 0 ? [...reached, ...doubtsAbout(followers)] : [];
}

function ofControl({ ref, before, after }: ControlChange, followers: readonly Follower[]): Reached {
  const [had, has] = [versionsOf(before), versionsOf(after)];
  // A live version that stays as it is reaches nobody anew, so its next version's canary names only its own projects.
  const moved = [...had, ...has].filter(
    (control) => !sameStanding(onlyVersion(before, control), onlyVersion(after, control)),
  );
  const shared = moved.filter(isShared);
  if (shared.length === 0) {
    const reason = `${ref} reaches no project: without "reach: global" it applies in this repository alone.`;
    return { subject: ref, projects: [], reason, warning: has.length > 0 };
  }
  const enabled = shared.filter(isEnabled);
  const reached = ofShared(ref, enabled.length > 0 ? enabled : shared, followers);
  const notes = [
    enabled.length === 0 && "It is disabled, so nothing changes there yet.",
    has.length > 0 && !has.some(isShared) && "It leaves them, as its reach is no longer global.",
    has.some((control) => control.kind === "skill" && isShared(control)) &&
      reached.warning !== true &&
      "Each project approves a skill's content for itself.",
  ];
  return { ...reached, reason: [reached.reason, ...notes].filter(Boolean).join(" ") };
}

function onlyVersion(state: ControlChange["before"], { next }: Control): ControlChange["before"] {
  return { ...state, ...(next ? { live: undefined } : { next: undefined }) };
}

function ofShared(subject: string, controls: readonly Control[], followers: readonly Follower[]): Reached {
  const candidates = followers.filter(({ standing }) => standing !== "left").map(({ project }) => project);
  const projects = candidates.filter((project) => controls.some((each) => reachesProject(each, project)));
  if (projects.length > 0) {
    const others = candidates.filter((project) => !projects.includes(project));
    const rest = others.length > 0 ? ` Its scope leaves out ${listOf(others)}.` : "";
    return { subject, projects, reason: `${subject} reaches ${listOf(projects)}.${rest}` };
  }
  const scoped = unique(controls.flatMap(projectsNamedBy));
  const within = scoped.length > 0 ? ` Its scope names only ${listOf(scoped)}.` : "";
  if (followers.length > 0)
    return { subject, projects, reason: `${subject} reaches no listed project.${within}`, warning: true };
  const reason = `${subject} reaches the projects that extend this repository.${within} ${UNLISTED}`;
  return { subject, projects, reason };
}

function projectsNamedBy(control: Control): string[] {
  const own = control.kind === "skill" ? control.record.scope.projects : undefined;
  return own ?? control.record.rollout.scope?.projects ?? [];
}

function doubtsAbout(followers: readonly Follower[]): Reached[] {
  const others = followers.filter(({ standing }) => standing !== "follows");
  return [...groupBy(others, ({ standing, reason }) => `${standing} ${reason}`).values()].map((alike) => {
    const [{ standing, reason }] = alike as [Follower];
    const names = listOf(alike.map(({ project }) => project));
    const heading = standing === "left" ? "Not following this repository" : "Not read, and taken to follow";
    return {
      subject: names,
      projects: [],
      reason: `${heading}: ${names}. ${reason}`,
      warning: standing === "left",
    };
  });
}

function listOf(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return series(more > 1 ? [...names.slice(0, MOST_NAMED), count(more, "more", "more")] : names);
}
