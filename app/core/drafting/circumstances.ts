import { hashedRef } from "../evidence/inherited-names.ts";
import type { Constraint } from "../records/constraint.ts";
import { isInherited } from "../records/control-key.ts";
import type { Incident } from "../records/incident.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { policySetOf } from "../replay/in-force.ts";
import { stopsOf } from "../replay/outcome.ts";
import { judgeAt, type Position } from "../replay/trace.ts";
import type { Trace } from "../traces/trace.ts";
import type { IncidentCircumstances } from "../incidents/diagnose.ts";
import { policiesOfConstraint } from "../replay/exam.ts";

/** Gathers what the records say about one call, for the diagnoser. */
export function circumstancesOf(
  snapshot: Snapshot,
  kind: Incident["kind"],
  { constraint_id: id, statement, conflicts_with = [] }: Constraint,
  { trace, position }: { trace: Trace; position: Position },
  instructions: readonly string[] = [],
): IncidentCircumstances {
  const own = policiesOfConstraint(snapshot, id);
  const rivals = [...snapshot.constraints.values()]
    .map(({ record }) => record)
    .filter((other) => conflicts_with.includes(other.constraint_id) || other.conflicts_with?.includes(id));
  const [stop] = stopsOf(judgeAt(policySetOf(snapshot), trace, position));
  return {
    kind,
    trace,
    position,
    statement,
    rivals,
    instructions,
    // A diagnosis is committed, and the project may be public while its central repository is not.
    stoppedBy: stop && isInherited(stop.key) ? hashedRef({ ref: stop.key, hash: stop.hash }) : stop?.key,
    enforcedBy: own.find(({ record }) => record.rules.length > 0)?.key,
    vocabulary: snapshot.config,
  };
}
