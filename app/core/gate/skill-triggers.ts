/** Skills' prompts in the gate: a changed skill's own go under `fixes`, and the other skills' under `preserves`. */
import type { Result } from "../base/result.ts";
import { count } from "../base/words.ts";
import { controlName } from "../records/control-key.ts";
import { versionsOf } from "../records/control-state.ts";
import { problemOfMiss } from "../replay/skill-tests.ts";
import { skillTextOf } from "../skills/front-matter.ts";
import { libraryOf, listed, runTriggers, type TriggerOutcome } from "../skills/triggers.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { held, preexisting, noted, refused } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";

const STAND_IN = "by BM25 in place of a model";

function changedSkills({ changes }: Proposal): SkillControl[] {
  return changes.controls.flatMap(({ after }) => {
    const newest = versionsOf(after).at(-1);
    return newest?.kind === "skill" ? newest : [];
  });
}

/** The head's library has the changed skills' newest versions in it, even those that are disabled. */
function outcomesOf(proposal: Proposal, changed: SkillControl[]): Record<"was" | "now", TriggerOutcome[]> {
  const others = libraryOf(proposal.head).filter(({ id }) => changed.every((skill) => skill.id !== id));
  return {
    was: runTriggers(libraryOf(proposal.base)),
    now: runTriggers([...others, ...changed.map(listed)]),
  };
}

function sameTest(a: TriggerOutcome, b: TriggerOutcome): boolean {
  return a.skill === b.skill && a.prompt === b.prompt && a.wanted === b.wanted;
}

export function judgeOwnTriggers(proposal: Proposal): Result[] {
  const changed = changedSkills(proposal);
  if (changed.length === 0) return [];
  const { was, now } = outcomesOf(proposal, changed);
  return changed.flatMap((skill) => {
    const own = now.filter((each) => each.skill === skill.id);
    if (own.length === 0) {
      const reason = `${skill.key} has no prompts to test, so nothing keeps a later skill from taking its work.`;
      const hint = 'Add "should_select" to a file in its tests/.';
      return noted({ code: "no-triggers", at: skill.locate("tests"), reason, hint });
    }
    const misses = own.filter(({ right }) => !right);
    if (misses.length === 0) {
      return held("triggers", `${count(own.length, "prompt")} of ${skill.key} select rightly, ${STAND_IN}.`);
    }
    return misses.map((miss) => {
      const known = was.some((each) => sameTest(each, miss) && !each.right);
      return (known ? preexisting : refused)({ code: "trigger-fails", ...problemOfMiss(miss) });
    });
  });
}

export function judgeOthersTriggers(proposal: Proposal): Result[] {
  const changed = changedSkills(proposal);
  if (changed.length === 0) return [];
  const { was, now } = outcomesOf(proposal, changed);
  const atStake = now.filter(
    (test) =>
      test.wanted &&
      changed.every(({ id }) => id !== test.skill) &&
      was.some((each) => sameTest(each, test) && each.right),
  );
  const taken = atStake.flatMap(({ skill, selected, prompt }) => {
    const taker = changed.find(({ id }) => id === selected);
    if (!taker) return [];
    return noted({
      code: "takes-prompt",
      at: skillTextOf(taker)?.locate("description") ?? taker.locate(),
      reason: `${taker.key} may take a prompt that belongs to ${controlName("skill", skill).ref}, ${STAND_IN}.`,
      quote: prompt,
      hint: "Narrow its description, or add to that skill instead.",
    });
  });
  if (taken.length > 0 || atStake.length === 0) return taken;
  return [held("keeps-prompts", `It takes none of the other skills' ${count(atStake.length, "prompt")}.`)];
}
