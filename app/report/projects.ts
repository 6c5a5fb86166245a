/** A central repository's projects, in the words that the terminal and the dashboard share. */
import { count, series } from "../core/base/words.ts";
import { stemOf } from "../core/records/control-key.ts";
import type { Overview, ProjectStatus } from "../core/status/overview.ts";

export const STANDINGS = { follows: "follows", left: "does not follow", unread: "not read" };

const SKILL_STATES = {
  approved: "approved",
  other_version: "approved in another version only",
  not_approved: "not approved",
};

export function tallyOfProjects({ projects }: Overview): string {
  const following = projects.filter(({ standing }) => standing === "follows").length;
  const unread = projects.filter(({ standing }) => standing === "unread").length;
  return `${following} of ${projects.length} known to follow${unread > 0 ? `, ${unread} not read` : ""}`;
}

export function describeMachines({ machines }: ProjectStatus): string {
  if (!machines) return "machines unknown";
  if (machines.reporting === 0) return "no machine reporting";
  return `${machines.current} of ${count(machines.reporting, "reporting machine")} current`;
}

/** One phrase for each state that some skill is in. */
export function describeSkills({ skills }: ProjectStatus): string[] {
  return Object.entries(SKILL_STATES).flatMap(([state, words]) => {
    const names = (skills ?? []).filter((each) => each.state === state);
    return names.length > 0
      ? `Skills ${words}: ${names.map(({ skill, version }) => `${stemOf(skill)} ${version}`).join(", ")}.`
      : [];
  });
}

/** Names the controls that stay in the central repository, which their author may not know. */
export function describeUnshared({ controls }: Overview): string | undefined {
  const names = controls
    .filter(({ reach, stage, inherited_from: from }) => reach === "project" && stage !== "disabled" && !from)
    .map(({ control }) => control);
  if (names.length === 0) return undefined;
  return `Without "reach: global", ${series(names)} ${names.length > 1 ? "reach" : "reaches"} no project.`;
}
