/** Whether a violation is a known incident happening again, and why nothing stopped it. */
import { effectsOf } from "../effects/effects-of.ts";
import type { Call, Place } from "../effects/call.ts";
import { isUnworded } from "../incidents/constraint.ts";
import { stemsOf } from "../incidents/wording.ts";
import type { Match } from "../policy/verdict.ts";
import { constraintIdOf } from "../records/constraint.ts";
import type { Incident, Recurrence } from "../records/incident.ts";
import { hasRuleFix, incidentsOf } from "../records/links.ts";
import type { Filed, Snapshot } from "../records/snapshot.ts";
import { alternativesTo } from "../replay/alternatives.ts";
import { policySetOf } from "../replay/in-force.ts";
import { readEvidence } from "../replay/incidents.ts";
import { stopsOf } from "../replay/outcome.ts";
import { judgeAt, type Position } from "../replay/trace.ts";
import { placeOf, type Trace } from "../traces/trace.ts";
import { type Act, sameAct } from "./acts.ts";
import { constraintOf } from "./fix.ts";
import { likeliestActs } from "./likeliest.ts";

export interface Occurrence {
  trace: Trace;
  position: Position;
}

/** What the hook on this machine knew during a session. */
export interface HookWitness {
  /** The content hashes of the controls that it had. Undefined when it never saw the session. */
  hashes: readonly string[] | undefined;
  /** The hashes of those that it matched and only logged. */
  shadowed: readonly string[];
}

/** What the user said was broken: a constraint, a sentence that may reword one, or nothing. */
export interface Complaint {
  constraintId?: string;
  sentence?: string;
}

export function findRepeat(
  snapshot: Snapshot,
  occurrence: Occurrence,
  { constraintId, sentence }: Complaint,
): Filed<Incident> | undefined {
  const known = [...snapshot.incidents.values()].filter(({ record }) => {
    const own = record.constraint_id && constraintIdOf(record.constraint_id);
    return record.kind === "violation" && record.status !== "dismissed" && own === (constraintId ?? own);
  });
  const same = known.find(({ record }) => isSameFailure(snapshot, record, occurrence, sentence));
  if (same || sentence !== undefined) return same;
  const fixed = stopsAt(snapshot, occurrence).flatMap(({ control }) => incidentsOf(snapshot, control));
  return known.find(({ record }) => fixed.includes(record));
}

function stopsAt(snapshot: Snapshot, { trace, position }: Occurrence): Match[] {
  return stopsOf(judgeAt(policySetOf(snapshot), trace, position));
}

function isSameFailure(
  snapshot: Snapshot,
  incident: Incident,
  now: Occurrence,
  sentence: string | undefined,
): boolean {
  const then = incident.evidence && readEvidence(snapshot, incident.evidence);
  if (typeof then !== "object") return false;
  const { trace, position } = then;
  if (position === "finish" || now.position === "finish")
    return position === now.position && sentence === undefined;
  const [earlier, later] = [trace.calls[position - 1], now.trace.calls[now.position - 1]];
  if (!earlier || !later) return false;

  const statement = constraintOf(snapshot, incident)?.statement ?? incident.expected;
  const acts = (call: Call, place: Place): Act[] => likeliestActs(call, place, statement, snapshot.config);
  const place = placeOf(trace, earlier);
  const [act] = acts(earlier, place);
  if (!act) return false;
  if (sentence !== undefined) {
    // New words are the old constraint only if they point at the very same act.
    const [meant] = likeliestActs(later, placeOf(now.trace, later), sentence, snapshot.config);
    return meant !== undefined && sameAct(act, meant) && !sayOtherThings(statement, sentence, act);
  }
  const byOtherMeans = effectsOf(earlier, place, snapshot.config)
    .filter((effect) => effect.kind === "run" && effect.fragment === act.fragment)
    .flatMap(alternativesTo)
    .flatMap((command) => acts({ tool: "shell", input: { command } }, place).slice(0, 1));
  const done = acts(later, placeOf(now.trace, later));
  return [act, ...byOtherMeans].some((known) => done.some((other) => sameAct(known, other)));
}

/** Tells two rules about one act apart, such as one on a commit's message and one on its branch. */
function sayOtherThings(known: string, sentence: string, act: Act): boolean {
  if (isUnworded(known)) return false;
  const ofAct = stemsOf(`please use run edit ${JSON.stringify(Object.values(act.matcher))}`);
  const before = stemsOf(known);
  const added = stemsOf(sentence).filter((word) => !ofAct.includes(word));
  return added.length > 0 && !added.some((word) => before.includes(word));
}

export function reasonForRepeat(
  snapshot: Snapshot,
  incident: Incident,
  occurrence: Occurrence,
  witness: HookWitness | undefined,
): Recurrence["reason"] {
  const stops = stopsAt(snapshot, occurrence);
  if (stops.length === 0) return hasRuleFix(snapshot, incident) ? "missed_spelling" : "no_rule";
  const { controls, central } = snapshot;
  const everywhere = stops.some(
    ({ key }) => (controls.get(key) ?? central?.controls.get(key))?.record.rollout.stage === "enforced",
  );
  // A session from another machine leaves no log here, and only the stage can speak.
  if (!witness) return everywhere ? "dead_hook" : "outside_cohort";
  if (!witness.hashes) return "dead_hook";
  if (!stops.some(({ hash }) => witness.hashes?.includes(hash))) return "stale_policy";
  if (!everywhere) return "outside_cohort";
  // The rules were there. If they only logged, the machine had not yet heard of their promotion.
  return stops.some(({ hash }) => witness.shadowed.includes(hash)) ? "stale_policy" : "dead_hook";
}
