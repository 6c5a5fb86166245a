/** Turns a drafted rule into a policy that is proven before anyone sees it. */
import { canonicalJson } from "../base/json.ts";
import { count } from "../base/words.ts";
import { withEdits } from "../records/files.ts";
import type { InlineTest, Tests } from "../records/inline-test.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import type { PolicyControl, Snapshot } from "../records/snapshot.ts";
import { isStopped } from "../replay/cases.ts";
import { compareCorpus } from "../replay/corpus.ts";
import { policySetFor, policySetOf } from "../replay/in-force.ts";
import { judgeIncident } from "../replay/incidents.ts";
import { outcomeOf } from "../replay/outcome.ts";
import { judgeTest, runPolicyTests } from "../replay/tests.ts";
import { type Declined, personMustDecide } from "./answer.ts";
import { type Addition, type PolicyFile, renderPolicyFile } from "./policy-file.ts";
import type { RuleDraft } from "./rule.ts";

const BY_HAND = 'Write the rule yourself: "thymus explain" shows what a call does.';

/** A rule that stops this much of ordinary work has the wrong subject, or the constraint is not kept at all. */
const TOO_WIDE = { share: 0.2, calls: 20 };

export function provePolicy(snapshot: Snapshot, addition: Addition, draft: RuleDraft): PolicyFile | Declined {
  const { config } = snapshot;
  const untested = renderPolicyFile(snapshot, { ...addition, rule: draft.rule });
  const head = parseSnapshot(withEdits(snapshot.files, new Map([[untested.path, untested.text]])));
  const control = head.controls.get(untested.name.key);
  if (control?.kind !== "policy") return personMustDecide("The call gives no valid rule.", BY_HAND);

  const set = policySetOf(head);
  if (judgeIncident(set, head, addition.incident).status !== "right") {
    // The agent may not have reported how the check ended.
    if (draft.rule.requires && draft.rule.on_unknown !== "ask") {
      return provePolicy(snapshot, addition, { ...draft, rule: { ...draft.rule, on_unknown: "ask" } });
    }
    return draft.rule.requires
      ? personMustDecide(
          "The session had done what the constraint asks first, so a rule would have let it through.",
          "If that check passed on bad work, strengthen the check, and record it as a test_patch fix.",
        )
      : personMustDecide("No rule that thymus can draft stops the call.", BY_HAND);
  }
  const broken = runPolicyTests(control, config).find(({ right }) => !right);
  if (broken) {
    const reason = `The rule would stop "${broken.quote}", which ${control.id} has a test to allow.`;
    return personMustDecide(reason, `Decide which is right, with "thymus edit ${control.ref}".`);
  }

  const corpus = compareCorpus(policySetOf(snapshot), set, snapshot);
  const stopped = corpus.changes.filter(({ after }) => outcomeOf(after) === "stop");
  if (stopped.length > Math.max(TOO_WIDE.calls, corpus.calls * TOO_WIDE.share)) {
    const reason = `The rule would stop ${stopped.length} of the corpus's ${count(corpus.calls, "call")}.`;
    return personMustDecide(reason, `Point to another part of the call with --about TEXT. ${BY_HAND}`);
  }
  const tests = trueTests(draft, control, untested.former, snapshot);
  if (tests.stop.length === 0) return personMustDecide("The rule could not be given a test.", BY_HAND);
  return renderPolicyFile(snapshot, { ...addition, rule: draft.rule, tests });
}

/** Stop tests that need the new rule, and near misses that it leaves alone. */
function trueTests(
  draft: RuleDraft,
  control: PolicyControl,
  former: PolicyControl | undefined,
  { config }: Snapshot,
): Pick<Tests, "stop" | "pass"> {
  const after = policySetFor([control], config);
  const before = policySetFor(former ? [former] : [], config);
  const seen = new Set(control.record.tests.pass.map(canonicalJson));
  const fresh = (tests: InlineTest[]): InlineTest[] =>
    tests.filter((test) => {
      const text = canonicalJson(test);
      const legible = typeof test !== "string" || (test.length <= 120 && !test.includes("\n"));
      return legible && !seen.has(text) && seen.add(text);
    });
  return {
    stop: fresh(draft.stop.filter((test) => isStopped(after, test) && !isStopped(before, test))),
    pass: fresh(draft.pass.filter((test) => outcomeOf(judgeTest(after, test)) === "pass")),
  };
}
