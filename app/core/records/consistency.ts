/** What no single schema can check: references between records, hashes, and fields that depend on each other. */
import validRange from "semver/ranges/valid.js";
import { type Diagnostic, error, type Location } from "../base/diagnostics.ts";
import { LIMITS } from "../base/limits.ts";
import { didYouMean } from "../base/suggest.ts";
import { checkExceptions } from "./check-exceptions.ts";
import { constraintIdOf } from "./constraint.ts";
import { stemOf } from "./control-key.ts";
import { type Incident, type IncidentEvidence, isCaptured } from "./incident.ts";
import { constraintPath, fromRoot, incidentPath } from "./layout.ts";
import type { Control, Filed, PolicyControl, SkillControl, Snapshot } from "./snapshot.ts";
import { hasTraceHash, traceHash } from "./trace-hash.ts";

type Problems = Generator<Diagnostic>;

/** Finding a position costs a parse, so it waits until there is a problem to report. */
type Where = (...field: (string | number)[]) => Location;

export function* checkConsistency(snapshot: Snapshot): Problems {
  for (const filed of snapshot.constraints.values()) {
    for (const [index, id] of filed.record.conflicts_with?.entries() ?? []) {
      yield* checkExists(snapshot, "constraint", id, () => filed.locate("conflicts_with", index));
    }
  }
  for (const [id, exam] of snapshot.exams) {
    yield* checkExists(snapshot, "constraint", id, () => exam.locate("constraint_id"));
    if (exam.record.stop.length + exam.record.pass.length === 0)
      yield error(exam.locate(), "empty", "The exam has no cases.", 'Add calls under "stop" and "pass".');
  }
  yield* checkExceptions(snapshot);
  for (const incident of snapshot.incidents.values()) yield* checkIncident(snapshot, incident);
  for (const control of snapshot.controls.values()) {
    yield* checkControl(snapshot, control);
    yield* control.kind === "policy" ? checkPolicy(snapshot, control) : checkSkill(control);
  }
}

function* checkExists(
  snapshot: Snapshot,
  kind: "constraint" | "incident",
  id: string,
  where: Where,
): Problems {
  const records = kind === "constraint" ? snapshot.constraints : snapshot.incidents;
  const path = kind === "constraint" ? constraintPath(id) : incidentPath(id);
  // A record that is there but invalid has diagnostics of its own.
  if (records.has(id) || snapshot.files.has(path) || snapshot.files.has(path.replace(/yaml$/, "yml"))) return;
  const hint = didYouMean(id, records.keys(), `Add ${path}, or name one that exists.`);
  yield error(where(), "unresolved-reference", `There is no ${kind} "${id}".`, hint);
}

function* checkConstraintRef(snapshot: Snapshot, filed: Filed<{ constraint_id?: string }>): Problems {
  if (filed.record.constraint_id === undefined) return;
  const where = (): Location => filed.locate("constraint_id");
  const id = constraintIdOf(filed.record.constraint_id);
  const version = Number(filed.record.constraint_id.slice(id.length + 1));
  yield* checkExists(snapshot, "constraint", id, where);
  const latest = snapshot.constraints.get(id)?.record.version ?? version;
  if (version > latest) {
    const message = `Constraint "${id}" has no version ${version} yet.`;
    yield error(where(), "unresolved-reference", message, `Write ${id}@${latest}, or an earlier version.`);
  }
}

function* checkIncident(snapshot: Snapshot, filed: Filed<Incident>): Problems {
  yield* checkConstraintRef(snapshot, filed);
  yield* checkEvidence(snapshot, filed.record.evidence, (...field) => filed.locate("evidence", ...field));
  for (const [index, { evidence }] of filed.record.recurrences.entries()) {
    yield* checkEvidence(snapshot, evidence, (...field) =>
      filed.locate("recurrences", index, "evidence", ...field),
    );
  }
}

function* checkEvidence(snapshot: Snapshot, evidence: IncidentEvidence | undefined, where: Where): Problems {
  if (!isCaptured(evidence)) return;
  const path = fromRoot(evidence.trace);
  const file = snapshot.files.get(path);
  if (!file) {
    const hint = 'Commit the trace that "thymus capture" wrote. By hand, give "calls" in place of a trace.';
    yield error(where("trace"), "unresolved-reference", `There is no file ${path}.`, hint);
  } else if (file.size > LIMITS.traceBytes) {
    yield error(where("trace"), "too-large", `${path} is too large to read.`, "Capture a shorter session.");
  } else if (!hasTraceHash(file, evidence.sha256)) {
    const hint = `Restore the trace. If it was changed on purpose, write ${traceHash(file)}.`;
    yield error(
      where("sha256"),
      "hash-mismatch",
      `${path} is not the file that this hash was made from.`,
      hint,
    );
  }
}

function* checkControl(snapshot: Snapshot, control: Control): Problems {
  const { origin, reach, owner, expires_at, rollout } = control.record;
  for (const [index, id] of origin.incident_ids.entries()) {
    yield* checkExists(snapshot, "incident", id, () => control.locate("origin", "incident_ids", index));
  }
  if (reach === "task" && (owner === undefined || expires_at === undefined)) {
    const message = "A task control needs an owner and an end.";
    yield error(control.locate("reach"), "missing-key", message, 'Add "owner" and "expires_at".');
  }
  const { from, until, runtime_version } = rollout.scope ?? {};
  if (from !== undefined && until !== undefined && until < from) {
    const message = `The rollout ends on ${until}, before it begins on ${from}.`;
    yield error(
      control.locate("rollout", "scope", "until"),
      "invalid",
      message,
      "Swap or correct the dates.",
    );
  }
  if (runtime_version !== undefined && validRange(runtime_version) === null) {
    const where = control.locate("rollout", "scope", "runtime_version");
    yield error(where, "invalid-value", "This is not a range of versions.", 'Write one such as ">=0.2.0".');
  }
  if (
    control.next &&
    !snapshot.controls.has(control.ref) &&
    !snapshot.unreadable.some(({ key }) => key === control.ref)
  ) {
    const message = `There is no ${control.ref} for this to be the next version of.`;
    yield error(control.locate(), "unresolved-reference", message, 'Take ".next" out of its name.');
  }
}

function* checkPolicy(snapshot: Snapshot, policy: PolicyControl): Problems {
  const { rules, context } = policy.record;
  yield* checkConstraintRef(snapshot, policy);
  if (rules.length === 0 && context === undefined) {
    yield error(policy.locate("rules"), "empty", "The policy does nothing.", 'Add "rules" or "context".');
  }
  const seen = new Set<string>();
  for (const [index, { id }] of rules.entries()) {
    if (seen.has(id)) {
      yield error(
        policy.locate("rules", index, "id"),
        "duplicate-id",
        `Two rules are "${id}".`,
        "Rename one.",
      );
    }
    seen.add(id);
  }
}

function* checkSkill(skill: SkillControl): Problems {
  if (skill.record.content_hash === skill.hash) return;
  const hint = `If the change is meant, run "thymus skill seal ${stemOf(skill.key)}". The hash is now ${skill.hash}.`;
  yield error(skill.locate("content_hash"), "hash-mismatch", "The skill changed after it was sealed.", hint);
}
