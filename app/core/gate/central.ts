/**
 * A project can only tighten. Nothing that it merges could weaken a central policy, but a change that tries would
 * mislead its reviewers, so it is refused.
 */
import { startOf } from "../base/diagnostics.ts";
import type { Result } from "../base/result.ts";
import { count } from "../base/words.ts";
import { inheritedKey } from "../records/control-key.ts";
import { sameStanding, versionsOf } from "../records/control-state.ts";
import type { Config } from "../records/config.ts";
import { CONFIG_PATH, CONFIG_PATHS } from "../records/layout.ts";
import { type Central, inheritedRefs } from "../records/snapshot.ts";
import { controlsInForce } from "../replay/in-force.ts";
import { runPolicyTests, type TestOutcome } from "../replay/tests.ts";
import { held, noted, refused, unproven } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";
import { changesVocabulary } from "./proof/corpus-impact.ts";

export function centralFindings(proposal: Proposal): Result[] {
  const { central } = proposal.base;
  if (!central) return [];
  const { source, commit, controls, notices } = central;
  const at = startOf(configPathOf(proposal));
  if (commit === undefined) {
    const problem = {
      code: "central-unread",
      at,
      reason: notices.join(" "),
      hint: `Give the gate read access to ${source} (in a clone, run "thymus sync"), and run it again. A change that only corrects "extends" does not wait for this.`,
    } as const;
    return [central.foreign || !dependsOnCentral(proposal) ? noted(problem) : unproven(problem)];
  }
  return [
    ...namesakes(proposal, central),
    ...rewordings(proposal, central),
    ...notices.map((reason) => noted({ code: "central-notice", at, reason, hint: `See ${source}.` })),
    held(
      "central",
      `Judged beneath ${count(controls.size, "control")} of ${source} at ${commit.slice(0, 8)}.`,
    ),
  ];
}

export function configPathOf({ head }: Proposal): string {
  return CONFIG_PATHS.find((path) => head.files.has(path)) ?? CONFIG_PATH;
}

/** A rollback must not wait for another repository, and neither must the fixing of a wrong `extends`. */
function dependsOnCentral({ kind, changes, base, head }: Proposal): boolean {
  return kind === "proposal" && (changes.controls.length > 0 || changesVocabulary(base, head));
}

/** One that was there first may stay, or go. */
function* namesakes({ changes, kind }: Proposal, central: Central): Generator<Result> {
  if (kind === "rollback") return;
  const { source } = central;
  const taken = new Set(inheritedRefs(central));
  for (const { ref, before, after } of changes.controls) {
    const [control] = versionsOf(after);
    if (!control || !taken.has(inheritedKey(ref)) || sameStanding(before, after)) continue;
    yield refused({
      code: "central-name",
      at: control.locate(`${control.kind}_id`),
      reason: `${ref} comes from ${source}, and a project cannot replace or change it.`,
      hint: `To add rules, give them another id. To be excused, propose an exception in ${source}.`,
    });
  }
}

/** The central policies' own tests, read in the project's words. */
function* rewordings(proposal: Proposal, central: Central): Generator<Result> {
  if (!changesVocabulary(proposal.base, proposal.head)) return;
  for (const policy of controlsInForce(central)) {
    const missed = ({ programs, tools }: Config): TestOutcome[] =>
      runPolicyTests(policy, {
        ...central.config,
        programs: { ...central.config.programs, ...programs },
        tools: { ...central.config.tools, ...tools },
      }).filter(({ expected, verdict }) => expected !== "pass" && verdict.decision === "pass");
    const known = missed(proposal.base.config).map(({ test }) => test);
    const lost = missed(proposal.head.config).find(({ test }) => !known.includes(test));
    if (!lost) continue;
    yield refused({
      code: "central-vocabulary",
      at: startOf(configPathOf(proposal)),
      reason: `The new "programs" or "tools" would hide a call from ${policy.id}, a policy of ${central.source}.`,
      hint: `Take that entry out: central policies never read a project's tables. To be excused, propose an exception in ${central.source}.`,
      quote: central.confidential ? undefined : lost.quote,
    });
  }
}
