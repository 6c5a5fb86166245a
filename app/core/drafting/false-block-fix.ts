/** The fix for a false block: the narrowest exception, and a pass test. It lands in place, at the same stage. */
import inc from "semver/functions/inc.js";
import { sameJson } from "../base/json.ts";
import { series, shellQuote } from "../base/words.ts";
import type { Place } from "../effects/call.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import type { Match } from "../policy/verdict.ts";
import { stemOf } from "../records/control-key.ts";
import { type Edits, type TreeFile, withEdits } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import { appendTo, editRecord } from "../records/render.ts";
import type { Matcher } from "../records/rule.ts";
import { countedIncidents, policiesOf, type PolicyControl, type Snapshot } from "../records/snapshot.ts";
import { policySetFor, policySetOf } from "../replay/in-force.ts";
import { type Judged, judgeIncident } from "../replay/incidents.ts";
import { outcomeOf, stopsOf } from "../replay/outcome.ts";
import { judgeTest, runPolicyTests } from "../replay/tests.ts";
import { judgeAt } from "../replay/trace.ts";
import { placeOf } from "../traces/trace.ts";
import { type ControlDraft, type Declined, personMustDecide } from "./answer.ts";
import { escapeGlob, portablePath } from "./globs.ts";
import { terse } from "./policy-file.ts";

interface Exception {
  matcher: Matcher;
  /** Ways to write the excused effect as a test, the plainest first. */
  tests: InlineTest[];
}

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
  // The live version is the one that blocks people, so it is mended along with any next one.
  for (const original of policiesOf(snapshot).filter(({ record }) => record.rollout.stage !== "disabled")) {
    for (let added = 0; ; added++) {
      const control = head.controls.get(original.key);
      if (control?.kind !== "policy")
        return personMustDecide("The call gives no valid exception.", byHand(original));
      const [match] = stopsOf(judgeAt(policySetFor([control], head.config), judged.trace, judged.position));
      if (!match) break;
      const exception = added < MAX_EXCEPTIONS ? exceptionFor(match, control, judged) : undefined;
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
      head = parseSnapshot(withEdits(snapshot.files, edits));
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

function exceptionFor(
  match: Match,
  control: PolicyControl,
  { trace, position }: Judged,
): Exception | undefined {
  const call = position === "finish" ? undefined : trace.calls[position - 1];
  const rule = control.record.rules.find(({ id }) => id === match.rule);
  // Excusing the tool or the file would switch off the whole schema or precondition, not one case of it.
  if (!call || !match.effect || rule?.schema || rule?.requires) return undefined;
  // A path that is known can be excused, though a fact about it is not.
  if (match.unresolved && !("path" in match.effect)) return undefined;
  const exception = excuse(match.effect, placeOf(trace, call));
  return rule?.except?.some((known) => sameJson(known, exception?.matcher)) ? undefined : exception;
}

function excuse(effect: Effect, place: Place): Exception | undefined {
  switch (effect.kind) {
    case "unknown":
      return undefined;
    case "run":
      return excuseRun(effect);
    case "fetch":
      return { matcher: { fetch: [escapeGlob(effect.host)] }, tests: [{ fetch: `https://${effect.host}/` }] };
    case "tool":
      return {
        matcher: { tool: [escapeGlob(effect.name)] },
        tests: [{ tool: effect.name.replace(/^([^/]+)\//, "mcp__$1__") }],
      };
    default: {
      const path = portablePath(effect.path, place);
      const glob = effect.glob ? path : escapeGlob(path);
      const content = effect.content && { content: effect.content.text };
      return {
        matcher: { [effect.kind]: effect.recursive ? [glob, `${glob}/**`] : [glob] },
        tests: [{ [effect.kind]: path }, { [effect.kind]: path, ...content }, effect.fragment],
      };
    }
  }
}

/** Words in `run` hold by position, so an exception for one branch or package excuses no other. */
function excuseRun({ program, subcommand, operands, flags, fragment }: RunEffect): Exception {
  const words = [program, ...subcommand];
  const plain = operands.findIndex((operand) => !/^\S+$/.test(operand));
  const leading = plain < 0 ? operands : operands.slice(0, plain);
  const preview = flags.find((flag) => /^--(dry-run|help|version)$/.test(flag));
  const switches = flags.filter((flag) => /^[-+]./.test(flag));
  const matcher: Matcher = preview
    ? { run: [words.map(escapeGlob).join(" ")], flags: [preview] }
    : {
        run: [[...words, ...leading].map(escapeGlob).join(" ")],
        ...(switches.length > 0 && { all_flags: switches }),
      };
  return { matcher, tests: [fragment, [...words, ...flags, ...operands].map(shellQuote).join(" ")] };
}

/** `incident` is given with a policy's first exception, which also raises its version. */
function withException(
  { files, config }: Snapshot,
  control: PolicyControl,
  match: Match,
  { matcher, tests }: Exception,
  incident: Incident | undefined,
): string {
  const { rules, version, origin } = control.record;
  const set = policySetFor([control], config);
  const test = tests.find((each) => outcomeOf(judgeTest(set, each)) === "stop");
  return editRecord(
    files.get(control.path) as TreeFile,
    (document) => {
      if (incident) document.set("version", inc(version, "patch"));
      if (incident && !origin.incident_ids.includes(incident.incident_id)) {
        appendTo(document, ["origin", "incident_ids"], incident.incident_id);
      }
      appendTo(document, ["rules", rules.findIndex(({ id }) => id === match.rule), "except"], terse(matcher));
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
