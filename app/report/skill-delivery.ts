/** What `sync` and `install` say about skills. */
import { hasLapsed } from "../core/base/time.ts";
import { count, series } from "../core/base/words.ts";
import { type Audience, modeOf } from "../core/policy/rollout.ts";
import { nextKeyOf } from "../core/records/control-key.ts";
import type { CompiledSkill } from "../core/skills/reach.ts";

export interface SkillsInForce {
  skills: CompiledSkill[];
  copies: { key: string; folder: string }[];
  problems: string[];
  altered: { folder: string; kept: string }[];
  /** This checkout and machine. */
  audience: Audience;
}

/** Names the key of a scope that leaves this checkout out, with what it asks for and what is here. */
function whyOutside({ ref, scope, rollout }: CompiledSkill, audience: Audience): string | undefined {
  const here = {
    workspaces: `this checkout is ${audience.mainWorkspace ?? audience.workspace}`,
    projects: audience.project ? `this one is ${audience.project}` : "this clone has no remote to name one",
    users: "you are none of them",
  };
  for (const limits of [scope, rollout]) {
    for (const key of ["workspaces", "projects", "users"] as const) {
      const globs = limits[key];
      if (!globs || modeOf({ ref, next: false, rollout: { stage: "enforced", [key]: globs } }, audience))
        continue;
      return `its scope names the ${key} ${series(globs, "or")}, and ${here[key]}`;
    }
  }
  return undefined;
}

function whyWithheld(skill: CompiledSkill, { copies, audience }: SkillsInForce): string {
  const { rollout, next, ref } = skill;
  const { now } = audience;
  if (rollout.stage === "shadow") return "its stage is shadow";
  if (hasLapsed(rollout.expiresAt, now)) return `it expired on ${rollout.expiresAt}`;
  if (hasLapsed(rollout.until, now)) return `its rollout ended on ${rollout.until}`;
  if (!next && copies.some(({ key }) => key === nextKeyOf(ref))) return "its next version is here instead";
  const otherwise =
    rollout.stage === "canary" ? "this machine is outside its cohort" : "this machine is outside its scope";
  return whyOutside(skill, audience) ?? otherwise;
}

export function deliveryJson(delivery: SkillsInForce): object {
  const { skills, copies, problems, altered } = delivery;
  const delivered = skills.map(({ key }) => ({
    control: key,
    folders: copies.filter((copy) => copy.key === key).map(({ folder }) => folder),
  }));
  return { delivered, problems, restored: altered.map(({ folder, kept }) => ({ folder, kept })) };
}

export function deliveryLines(delivery: SkillsInForce): string[] {
  const { skills, copies, problems, altered } = delivery;
  const enabled = skills.filter(({ rollout }) => rollout.stage !== "disabled");
  const withheld = enabled.filter(({ key }) => copies.every((copy) => copy.key !== key));
  return [
    ...(enabled.length > 0 ? [`${count(enabled.length - withheld.length, "skill")} delivered.`] : []),
    ...withheld
      .filter(({ key }) => !problems.some((problem) => problem.startsWith(`${key} `)))
      .map((skill) => `  ${skill.key} is withheld: ${whyWithheld(skill, delivery)}.`),
    ...altered.map(
      ({ folder, kept }) => `warning: ${folder} had been changed. The changed copy is now in ${kept}.`,
    ),
    ...problems.map((problem) => `warning: ${problem}`),
  ];
}
