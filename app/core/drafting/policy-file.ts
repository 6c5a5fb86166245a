/** Where a drafted rule or context goes: a new policy, or the next version of the constraint's own. */
import inc from "semver/functions/inc.js";
import { isObject } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { type Constraint, parseConstraintRef } from "../records/constraint.ts";
import { controlName, nextKeyOf } from "../records/control-key.ts";
import type { Rollout } from "../records/fields.ts";
import type { TreeFile } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import type { Tests } from "../records/inline-test.ts";
import { controlPath } from "../records/layout.ts";
import { cameFrom } from "../records/links.ts";
import type { PolicyInput } from "../records/policy.ts";
import { appendTo, editRecord, renderRecord } from "../records/render.ts";
import type { RuleInput } from "../records/rule.ts";
import type { ControlName, PolicyControl, Snapshot } from "../records/snapshot.ts";
import { controlsInForce } from "../replay/in-force.ts";
import { planCanary } from "../rollout/fresh-canary.ts";
import { freeName } from "../incidents/wording.ts";

export interface Addition {
  incident: Incident;
  constraint: Constraint;
  rule?: RuleInput;
  context?: string;
  tests?: Partial<Tests>;
  now: Instant;
}

export interface PolicyFile {
  name: ControlName;
  path: string;
  text: string;
  /** The version that it builds on. */
  former?: PolicyControl;
}

export function policiesFor(snapshot: Snapshot, constraintId: string): PolicyControl[] {
  return controlsInForce(snapshot).filter(
    ({ record }) => parseConstraintRef(record.constraint_id).id === constraintId,
  );
}

/** Writes each list of one in a matcher as its one value, as a person would. */
export function terse<T>(value: T): T {
  if (Array.isArray(value)) return (value.length === 1 ? terse(value[0]) : value.map(terse)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, terse(inner)])) as T;
}

export function renderPolicyFile(snapshot: Snapshot, addition: Addition): PolicyFile {
  // A task's control ends with the task, and so is no home for a lasting fix.
  const former = policiesFor(snapshot, addition.constraint.constraint_id).find(
    ({ record }) => record.reach !== "task" && record.expires_at === undefined,
  );
  return former ? nextVersion(snapshot, former, addition) : newPolicy(snapshot, addition);
}

/** A running canary keeps its cohort, unless the incident is critical: that fix is for everyone. */
function canary({ config }: Snapshot, { incident, now }: Addition, was?: Rollout): Rollout {
  if (incident.severity === "critical")
    return { ...planCanary(undefined, config, now), scope: { percent: 100 } };
  return planCanary(was?.stage === "canary" ? was : undefined, config, now);
}

function newPolicy(snapshot: Snapshot, addition: Addition): PolicyFile {
  const { incident, constraint, rule, context, tests } = addition;
  const taken = [...snapshot.controls.values(), ...snapshot.unreadable].map(({ ref }) => ref);
  const id = freeName(constraint.constraint_id, (name) => taken.includes(controlName("policy", name).ref));
  const record: PolicyInput = {
    policy_id: id,
    version: "1.0.0",
    constraint_id: `${constraint.constraint_id}@${constraint.version}`,
    origin: { incident_ids: [incident.incident_id] },
    reach: "project",
    proposed_by: { kind: "thymus" },
    context,
    rules: rule && [terse(rule)],
    rollout: canary(snapshot, addition),
    tests: tests && Object.fromEntries(Object.entries(tests).filter(([, list]) => list.length > 0)),
  };
  const name = controlName("policy", id);
  return { name, path: controlPath(name), text: renderRecord("policy", record) };
}

function nextVersion(snapshot: Snapshot, former: PolicyControl, addition: Addition): PolicyFile {
  const { incident, rule, context, tests = {} } = addition;
  const { record } = former;
  const beside = !former.next && record.rollout.stage === "enforced";
  const name = beside ? controlName("policy", nextKeyOf(former.id)) : former;
  const text = editRecord(
    snapshot.files.get(former.path) as TreeFile,
    (document) => {
      document.set("version", inc(record.version, "minor"));
      if (!cameFrom(incident, former)) {
        appendTo(document, ["origin", "incident_ids"], incident.incident_id);
      }
      if (context !== undefined && !record.context?.includes(context)) {
        document.set("context", [record.context, context].filter(Boolean).join("\n"));
      }
      if (rule) {
        const id = freeName(rule.id, (wanted) => record.rules.some((other) => other.id === wanted));
        appendTo(document, ["rules"], terse({ ...rule, id }));
      }
      document.set("rollout", document.createNode(canary(snapshot, addition, record.rollout)));
      for (const [key, list] of Object.entries(tests)) {
        if (list.length > 0) appendTo(document, ["tests", key], ...list);
      }
    },
    former.path,
  );
  const path = beside ? (snapshot.controls.get(name.key)?.path ?? controlPath(name)) : former.path;
  return { name, path, text, former };
}
