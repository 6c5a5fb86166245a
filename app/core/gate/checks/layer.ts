import type { Location } from "../../base/diagnostics.ts";
import { sameJson } from "../../base/json.ts";
import type { Result } from "../../base/result.ts";
import { series } from "../../base/words.ts";
import { candidateOf, stateOf, versionsOf } from "../../records/control-state.ts";
import { gravityOf, isWordsAlone, LAYERS, suits } from "../../records/fix-types.ts";
import type { FixType, Incident } from "../../records/incident.ts";
import { claimsFix, fixersOf } from "../../records/links.ts";
import { fileOfFix } from "../../records/outside-fixes.ts";
import type { Control, Filed, Snapshot } from "../../records/snapshot.ts";
import { check, held, noted, refused, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";

const PROSE_FILE = /\.(md|mdc|rst|txt)$/i;

/** A fix as the incident states it, or as a control implies it by naming the incident in its `origin`. */
interface StatedFix {
  type: FixType;
  /** The control's ref, or the path or URL of a fix outside thymus. */
  target: string;
  inside: boolean;
  at(): Location;
}

export function checkLayer(proposal: Proposal): Result {
  const { base, head, changes } = proposal;
  const ids = new Set([
    ...changes.incidents.map(({ id }) => id),
    ...changes.controls.flatMap(({ after }) =>
      versionsOf(after).flatMap(({ record }) => record.origin.incident_ids),
    ),
  ]);
  const findings = [...ids].flatMap((id) => {
    const incident = head.incidents.get(id);
    return incident && incident.record.status !== "dismissed" ? judge(incident, base, head) : [];
  });
  return check("layer", findings, { idle: "No new fix." });
}

function judge(incident: Filed<Incident>, base: Snapshot, head: Snapshot): Result[] {
  const { incident_id: id, diagnosis, status } = incident.record;
  const before = base.incidents.get(id);
  const old = before ? fixesOf(before, base) : [];
  const fixes = fixesOf(incident, head);
  const reconsidered =
    before !== undefined &&
    (!sameJson(before.record.diagnosis, diagnosis) ||
      (claimsFix(incident.record) && before.record.status !== status));
  const fresh = fixes
    .filter(
      (fix) => reconsidered || !old.some(({ type, target }) => type === fix.type && target === fix.target),
    )
    // A fix that names a past control is history, such as in an incident that a rollback reopened.
    .filter((fix) => !fix.inside || candidateOf(head, fix.target));
  const [first] = fresh;
  if (!first) return [];

  const mislabelled = fresh.flatMap((fix) => mismatchOf(fix, head));
  if (mislabelled.length > 0) return mislabelled;
  // The base judges the head: lowering the severity in the same change does not lower the bar.
  const gravity = gravityOf(incident.record) ?? (before && gravityOf(before.record));
  const hasCode = fixes.some(
    (fix) => !isWordsAlone(fix.type) && (!fix.inside || candidateOf(head, fix.target)),
  );
  if (gravity && !hasCode) {
    return [
      refused({
        code: "words-alone",
        at: first.at(),
        reason: `Words alone (${first.type}) cannot close ${id}, which ${gravity}.`,
        hint: "Add a policy_patch, schema_patch or test_patch, so that code catches it whatever the model does.",
      }),
    ];
  }
  if (!diagnosis || diagnosis.root_cause === "undetermined") {
    const problem = {
      code: "no-diagnosis",
      at: incident.locate("diagnosis"),
      reason: `${id} has no root cause, so nothing shows that a ${first.type} is the right layer.`,
      hint: 'Add "diagnosis" with "root_cause", "by: human" and "basis".',
    } as const;
    // Replay proves a rule whatever the cause was. For words, the diagnosis is the only argument.
    return [hasCode ? noted(problem) : unproven(problem)];
  }
  if (isSelfDiagnosed(incident.record)) {
    return [
      refused({
        code: "self-diagnosed",
        at: incident.locate("diagnosis", "by"),
        reason: `The only diagnosis of ${id} comes from ${diagnosis.name}, which is at fault.`,
        hint: 'Have a person confirm it ("by: human"), or take it from the evidence or from another model.',
      }),
    ];
  }
  const cause = diagnosis.root_cause;
  return fresh.map((fix) => {
    if (suits(cause, fix.type)) return held("suits", `A ${fix.type} suits the ${cause} behind ${id}.`);
    return refused({
      code: "wrong-layer",
      at: fix.at(),
      reason: `A ${fix.type} does not suit the ${cause} behind ${id}.`,
      hint: `Use ${series(LAYERS[cause], "or")}, or correct the diagnosis.`,
    });
  });
}

function fixesOf(incident: Filed<Incident>, snapshot: Snapshot): StatedFix[] {
  const stated = incident.record.fixes.map(({ type, control, ref = "" }, index): StatedFix => ({
    type,
    target: control ?? ref,
    inside: control !== undefined,
    at: () => incident.locate("fixes", index, "type"),
  }));
  const implied = fixersOf(snapshot, incident.record)
    .filter((control) => !stated.some(({ target }) => target === control.ref))
    .map((control): StatedFix => ({
      type: typesOf(control)[0] ?? "context_rule",
      target: control.ref,
      inside: true,
      at: () => control.locate("origin", "incident_ids"),
    }));
  return [...stated, ...implied];
}

/** What a control can honestly be called. */
function typesOf(control: Control): FixType[] {
  if (control.kind === "skill") return ["skill_proposal"];
  const { rules, context } = control.record;
  const code: FixType[] = rules.length > 0 ? ["policy_patch", "schema_patch", "test_patch"] : [];
  return context === undefined ? code : [...code, "context_rule", "documentation_fix"];
}

/** The type is the author's word for it. What the control holds decides. */
function mismatchOf(fix: StatedFix, head: Snapshot): Result[] {
  const types = versionsOf(stateOf(head, fix.target)).flatMap(typesOf);
  const fitsOutside =
    isWordsAlone(fix.type) ||
    (fix.type !== "policy_patch" &&
      !PROSE_FILE.test(fileOfFix({ type: fix.type, ref: fix.target }) ?? fix.target));
  if (fix.inside ? types.includes(fix.type) : fitsOutside) return [];
  return [
    refused({
      code: "wrong-type",
      at: fix.at(),
      reason: `${fix.target} is not a ${fix.type}.`,
      hint: fix.inside
        ? `By what it holds it is a ${types[0]}. Change the type, or the control.`
        : 'A policy_patch names its policy with "control". A change to prose is a context_rule or a documentation_fix.',
    }),
  ];
}

function isSelfDiagnosed({ diagnosis, model, agent }: Incident): boolean {
  // A provider's prefix, as in vendor/model, does not make it another model.
  const plain = (name = ""): string => name.toLowerCase().replace(/^.*\//, "");
  return diagnosis?.by === "model" && [model, agent].map(plain).includes(plain(diagnosis.name));
}
