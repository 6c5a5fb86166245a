/** What one project takes from its central repository. */
import { entryOf } from "../base/collections.ts";
import type { Instant } from "../base/time.ts";
import { type Config, DEFAULT_CONFIG } from "../records/config.ts";
import { inheritedKey } from "../records/control-key.ts";
import type { Exception } from "../records/exception.ts";
import type { Rollout, Scope } from "../records/fields.ts";
import { type Central, type Control, isSealed, isShared, type SkillControl } from "../records/snapshot.ts";
import { compileRollout } from "../policy/compile-rollout.ts";
import { isNamedProject } from "../policy/rollout.ts";
import { holdsAt, isForProject } from "../records/pause.ts";

/** The central repository's default branch. */
export interface CentralRecords {
  source: string;
  commit?: string;
  config: Config;
  controls: readonly Control[];
  exceptions: readonly Exception[];
  /** What could not be read of it. */
  notices: readonly string[];
}

export interface Project {
  /** `owner/name` of the project's remote. Never config's `project`, by which a project could pose as another. */
  project: string | undefined;
  approvedSkills: Config["approved_skills"];
  now: Instant;
}

export function inherit(records: CentralRecords, follower: Project): Central {
  const { source, commit, config } = records;
  const exceptions = records.exceptions.filter(
    (each) => isForProject(each, follower.project) && holdsAt(each, follower.now),
  );
  const shared = records.controls.filter(isShared).flatMap((control): Control[] => {
    const rollout = rolloutFor(control.record.rollout, follower.project);
    if (!rollout) return [];
    return [
      {
        ...control,
        ref: inheritedKey(control.ref),
        key: inheritedKey(control.key),
        record: { ...control.record, rollout },
        inherited: { source, exceptions: exceptions.filter((each) => each.control === control.ref) },
      } as Control,
    ];
  });
  const awaits = (control: Control): control is SkillControl =>
    control.kind === "skill" && !isApproved(control, follower);
  const unapproved = shared.filter(awaits);
  const offered = unapproved.filter((skill) => isInScope(skill.record.scope, follower.project));
  const notices = [...records.notices, ...outgrownApprovals(offered, follower)];
  if (config.extends !== undefined) {
    notices.push(`It extends ${config.extends}, which is not followed: there is one central layer.`);
  }
  return {
    source,
    commit,
    config,
    controls: new Map(shared.filter((each) => !awaits(each)).map((each) => [each.key, each])),
    offered,
    outOfScope: unapproved.filter((skill) => !offered.includes(skill)),
    notices: notices.map((notice) => `Central repository ${source}: ${notice}`),
  };
}

/** Returns the layer of a central repository that has never been read. */
export function unreached(source: string, why: string): Central {
  const notice = `The central repository ${source} has not been read, so NONE of its policies applies. ${why}`;
  return {
    source,
    config: DEFAULT_CONFIG,
    controls: new Map(),
    offered: [],
    outOfScope: [],
    notices: [notice],
  };
}

/** Tells whether a central control, once enabled and approved, acts in a project. Shadow outside a canary is not acting. */
export function reachesProject(control: Control, project: string): boolean {
  const scopes = [control.record.rollout.scope, control.kind === "skill" ? control.record.scope : undefined];
  return isShared(control) && scopes.every((scope) => isInScope(scope, project));
}

function isInScope({ projects }: Pick<Scope, "projects"> = {}, project: string | undefined): boolean {
  if (!projects) return true;
  const compiled = compileRollout({ rollout: { stage: "enforced", scope: { projects } } });
  return isNamedProject(compiled.projects ?? [], project);
}

/** Settles `projects` here, where the project's true name is known. Outside its scope a canary still shadows. */
function rolloutFor(rollout: Rollout, project: string | undefined): Rollout | undefined {
  const { projects, ...scope } = rollout.scope ?? {};
  if (!projects) return rollout;
  if (isInScope({ projects }, project)) return { ...rollout, scope };
  return rollout.stage === "canary" ? { ...rollout, scope: { ...scope, percent: 0 } } : undefined;
}

function approvalsOf({ id }: SkillControl, { approvedSkills }: Project): readonly string[] {
  return entryOf(approvedSkills, id) ?? [];
}

function isApproved(skill: SkillControl, follower: Project): boolean {
  return isSealed(skill) && approvalsOf(skill, follower).includes(skill.hash);
}

function outgrownApprovals(offered: readonly SkillControl[], follower: Project): string[] {
  return offered
    .filter((skill) => !skill.next && approvalsOf(skill, follower).length > 0)
    .map(
      ({ id, hash }) =>
        `The skill ${id} is not what this project approved, so it is withheld. Review it, and add ${hash} to approved_skills.`,
    );
}
