/** The fix for a false block: an exception, and a pass test. It lands in place, at the same stage. */
import inc from "semver/functions/inc.js";
import { sameJson } from "../base/json.ts";
import { series } from "../base/words.ts";
import type { Match } from "../policy/verdict.ts";
import { stemOf } from "../records/control-key.ts";
import { isEnabled } from "../records/control-state.ts";
import type { Edits, TreeFile } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { requireReadable } from "../records/min-version.ts";
import { appendTo, editRecord } from "../records/render.ts";
import { countedIncidents, policiesOf, type PolicyControl, type Snapshot } from "../records/snapshot.ts";
import { isStopped } from "../replay/cases.ts";
import { policySetFor, policySetOf } from "../replay/in-force.ts";
import { type Judged, judgeIncident } from "../replay/incidents.ts";
import { outcomeOf, stopsOf } from "../replay/outcome.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { judgeAt } from "../replay/trace.ts";
import { placeOf } from "../traces/trace.ts";
import { type ControlDraft, type Declined, personMustDecide } from "./answer.ts";
import { type RuleException, exceptionFor } from "./exceptions.ts";
import { terse } from "./policy-file.ts";
import { setOfRules } from "./rule-set.ts";
import { withChanges } from "./with-changes.ts";

/** A call that needs more exceptions than this shows a rule that is wrong, not one that is a little wide. */
const MAX_EXCEPTIONS = 5;

const byHand = ({ ref }: Pick<PolicyControl, "ref">): string =>
  `Change the rule yourself, with "thymus edit ${ref}".`;

export function draftException(
  snapshot: Snapshot,
  incident: Incident,
  judged: Judged,
): ControlDraft | Declined {
  const edits = new Map<string, string>();
  const refs = new Set<string>();
  let head = snapshot;
  // The live version is the one that blocks people, so it is fixed along with any next one.
  for (const original of policiesOf(snapshot).filter(isEnabled)) {
    for (let added = 0; ; added++) {
      const control = head.controls.get(original.key);
      if (control?.kind !== "policy")
        return personMustDecide("The call gives no valid exception.", byHand(original));
      const [match] = stopsOf(judgeAt(policySetFor([control], head.config), judged.trace, judged.position));
      if (!match) break;
      const exception = added < MAX_EXCEPTIONS ? exceptionTo(head, control, match, judged) : undefined;
      if (!exception) {
        return personMustDecide(
          `No small exception to ${control.key} lets the call through.`,
          byHand(control),
        );
      }
      edits.set(
        control.path,
        withException(head, control, match, exception, added === 0 ? incident : undefined),
      );
      refs.add(control.ref);
      head = withChanges(snapshot, edits);
    }
  }
  const [ref] = refs;
  if (ref === undefined)
    return personMustDecide("No policy stops the call: one of thymus's limits does.", "Split it.");
  const lost = whatIsLost(snapshot, head, edits);
  if (lost)
    return personMustDecide(`An exception for the call would also let through ${lost}.`, byHand({ ref }));
  const alternatives = [
    { option: "Remove the rule.", rejected_because: "Its other stops are right." },
    {
      option: "Override the stop each time.",
      rejected_because: "People drop a guard that wrongly blocks them.",
    },
  ];
  return {
    edits,
    fixes: [...refs].map((control) => ({
      type: "policy_patch",
      control,
      proposed_by: { kind: "thymus" },
      alternatives,
    })),
    subject: `Lift a false block by ${series([...refs].map(stemOf))}`,
    notes: ["The exception loosens a rule. Every stop test and fixed incident keeps its verdict."],
  };
}

function exceptionTo(
  { config }: Snapshot,
  control: PolicyControl,
  { rule: id, effect, unresolved }: Match,
  { trace, position }: Judged,
): RuleException | undefined {
  const call = position === "finish" ? undefined : trace.calls[position - 1];
  const rule = control.record.rules.find((each) => each.id === id);
  // Excusing the tool or the file would switch off the whole schema or precondition, not one case of it.
  if (!call || !effect || !rule?.match || rule.schema || rule.requires) return undefined;
  // A path that is known can be excused, though a fact about it is not.
  if (unresolved && !("path" in effect)) return undefined;
  const held = rule.match.filter(
    (matcher) =>
      outcomeOf(judgeAt(setOfRules(config, [{ ...rule, match: [matcher] }]), trace, position)) === "stop",
  );
  const exception = exceptionFor(effect, placeOf(trace, call), { match: rule.match, held });
  if (!exception || rule.except?.some((known) => sameJson(known, exception.matchers[0]))) return undefined;
  if (exception.matchers.some(({ only_args }) => only_args))
    requireReadable(config, { what: 'an exception with "only_args"', since: "0.2.0", again: "try again" });
  const before = setOfRules(config, [rule]);
  const after = setOfRules(config, [{ ...rule, except: exception.matchers }]);
  const turns = (test: InlineTest): boolean => isStopped(before, test) && !isStopped(after, test);
  return { ...exception, tests: exception.tests.filter(turns) };
}

/** `incident` is given with a policy's first exception, which also raises its version. */
function withException(
  { files }: Snapshot,
  control: PolicyControl,
  match: Match,
  { matchers, tests: [test] }: RuleException,
  incident: Incident | undefined,
): string {
  const { rules, version, origin } = control.record;
  return editRecord(
    files.get(control.path) as TreeFile,
    (document) => {
      if (incident) document.set("version", inc(version, "patch"));
      if (incident && !origin.incident_ids.includes(incident.incident_id)) {
        appendTo(document, ["origin", "incident_ids"], incident.incident_id);
      }
      appendTo(
        document,
        ["rules", rules.findIndex(({ id }) => id === match.rule), "except"],
        ...matchers.map(terse),
      );
      if (test !== undefined) appendTo(document, ["tests", "pass"], test);
    },
    control.path,
  );
}

function whatIsLost(base: Snapshot, head: Snapshot, edits: Edits): string | undefined {
  const test = policiesOf(head)
    .filter(({ path }) => edits.has(path))
    .flatMap((control) => runPolicyTests(control, head.config))
    .find(({ expected, right }) => expected === "stop" && !right);
  if (test) return `"${test.quote}", which has a stop test`;
  const [before, after] = [policySetOf(base), policySetOf(head)];
  return countedIncidents(base)
    .filter((record) => judgeIncident(before, base, record).status === "right")
    .filter((record) => judgeIncident(after, head, record).status !== "right")
    .map(({ incident_id }) => `the call of ${incident_id}`)[0];
}
