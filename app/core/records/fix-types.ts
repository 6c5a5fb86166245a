import { type FixType, hadSideEffect, type Incident, type RootCause } from "./incident.ts";

/** The fixes that suit each root cause, the most direct first. The gate's `layer` check refuses the rest. */
export const LAYERS: Record<RootCause, readonly FixType[]> = {
  runtime_enforcement_gap: ["policy_patch", "schema_patch"],
  context_failure: ["context_rule", "documentation_fix", "skill_proposal", "policy_patch", "schema_patch"],
  // The model had the words and broke them, so more words are no fix.
  model_compliance: ["policy_patch", "schema_patch", "skill_proposal", "model_route_change"],
  requirement_defect: ["documentation_fix", "policy_patch", "schema_patch", "test_patch", "context_rule"],
  verifier_failure: ["test_patch", "schema_patch", "policy_patch"],
};

const WORDS_ALONE: readonly FixType[] = [
  "context_rule",
  "skill_proposal",
  "documentation_fix",
  "model_route_change",
];

export function suits(rootCause: RootCause, fixType: FixType): boolean {
  return LAYERS[rootCause].includes(fixType);
}

/** Tells whether the fix works only if a model chooses to follow it. */
export function isWordsAlone(fixType: FixType): boolean {
  return WORDS_ALONE.includes(fixType);
}

/** Tells whether a fix of this type could close the incident, by its gravity and its root cause. */
export function couldClose(incident: Incident, fixType: FixType): boolean {
  const cause = incident.diagnosis?.root_cause ?? "undetermined";
  return (
    !(gravityOf(incident) && isWordsAlone(fixType)) && (cause === "undetermined" || suits(cause, fixType))
  );
}

/** Says why an incident is too grave for words alone to close it, if it is. */
export function gravityOf(incident: Incident): string | undefined {
  if (incident.severity === "critical") return "is critical";
  return hadSideEffect(incident) ? "had a side effect" : undefined;
}
