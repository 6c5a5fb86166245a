/** A project approves a central skill by its hash, so the check says what that hash stands for. */
import { startOf } from "../base/diagnostics.ts";
import type { Result } from "../base/result.ts";
import { excerpt, series } from "../base/words.ts";
import { describeRollout } from "../changes/describe.ts";
import { widerPermissions } from "../changes/permissions.ts";
import { type SkillApproval, skillApprovalsOf } from "../changes/skill-approvals.ts";
import { type Central, isSealed, type SkillControl } from "../records/snapshot.ts";
import { policySetOf } from "../replay/in-force.ts";
import { skillTextOf } from "../skills/front-matter.ts";
import { CONCERNS } from "../skills/review/concern.ts";
import { reviewSkill } from "../skills/review/review.ts";
import { configPathOf } from "./central.ts";
import { noted, passedWithNote, type Problem, refused, unproven } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";

const MOST_CONCERNS = 50;

type Place = Pick<Problem, "at">;

export function approvedSkillFindings(proposal: Proposal): Result[] {
  const { base, head } = proposal;
  const place = { at: startOf(configPathOf(proposal)) };
  return skillApprovalsOf(base, head).flatMap((approval) => {
    const { central } = base;
    if (!central?.commit) return unchecked(approval, central, place);
    const { skill } = approval;
    if (!skill || !isSealed(skill)) return refused({ ...place, ...whyUnknown(approval, central) });
    if (!central.confidential) return describe(skill, central, proposal, place);
    return passedWithNote({
      ...place,
      code: "central-skill",
      reason: `That hash is a skill of ${central.source}, which is private. This repository is public, so it is not shown here.`,
      hint: 'Run "thymus gate" on this branch, in an enrolled clone, to read it.',
    });
  });
}

function unchecked({ id }: SkillApproval, central: Central | undefined, place: Place): Result {
  const problem = { ...place, code: "central-skill-unread" } as const;
  if (!central) {
    return refused({
      ...problem,
      reason: `The base extends no central repository, so the approval of ${excerpt(id)} cannot be checked.`,
      hint: 'Merge "extends" first, and approve its skills in a later change.',
    });
  }
  const reason = `${central.source} was not read, so the approval of ${excerpt(id)} cannot be checked.`;
  return central.foreign
    ? noted({ ...problem, reason, hint: 'Run "thymus gate" on this branch, in an enrolled clone.' })
    : unproven({ ...problem, reason, hint: "Give the gate read access to it, and run it again." });
}

function whyUnknown({ id, hash }: SkillApproval, central: Central): Omit<Problem, "at"> {
  const { source, confidential } = central;
  const elsewhere = central.outOfScope.find((skill) => skill.id === id && skill.hash === hash);
  if (elsewhere && !confidential) {
    return {
      code: "central-skill-scope",
      reason: `${source} keeps ${id} for ${series(elsewhere.record.scope.projects ?? [], "or")}, so it would never be delivered here.`,
      hint: `In ${source}, take "projects" out of the skill's scope or add this one, and seal it. Then approve its new hash.`,
    };
  }
  const hashes = central.offered
    .filter((skill) => skill.id === id && isSealed(skill))
    .map((each) => each.hash);
  return {
    code: "central-skill-unknown",
    reason: `${source} offers this project no skill ${excerpt(id)} with the hash ${hash}.`,
    hint:
      hashes.length > 0 && !confidential
        ? `It offers ${series(hashes)}.`
        : '"thymus status" lists the skills on offer. One is offered only with "reach: global".',
  };
}

function describe(skill: SkillControl, { source }: Central, { base }: Proposal, place: Place): Result[] {
  const { version, rollout, expires_at: expiry, permissions } = skill.record;
  const granted = widerPermissions(undefined, skill.record).map(({ phrase }) => phrase);
  const limits = [
    ...(permissions.network ? [] : ["has no network"]),
    ...(permissions.write_requires_approval ? ["asks before it writes"] : []),
  ];
  const purpose = skillTextOf(skill)?.description;
  const concerns = reviewSkill(skill, policySetOf(base)).slice(0, MOST_CONCERNS);
  return [
    passedWithNote({
      ...place,
      code: "central-skill",
      reason: `This approves the skill ${skill.id} ${version} of ${source}, which is ${describeRollout(rollout, "skill")} and expires on ${expiry}. It ${series([...granted, ...limits])}.`,
      quote: purpose && excerpt(purpose, 200),
      hint: "Read all of its text: these checks are no proof against prompt injection.",
    }),
    // Its files are in another repository, so the annotations stand on the approval.
    ...concerns.map(({ code, at, phrase, quote }) =>
      passedWithNote({
        ...place,
        code,
        quote,
        reason: `${skill.id} ${phrase} (${at.file}:${at.line} in ${source}).`,
        hint: CONCERNS[code],
      }),
    ),
  ];
}
