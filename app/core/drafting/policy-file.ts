/** Where a drafted rule or context goes: a new policy, or the next version of the constraint's own. */
import inc from "semver/functions/inc.js";
import { isObject } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import type { Constraint } from "../records/constraint.ts";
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
import { policiesOfConstraint } from "../replay/exam.ts";
import { planCanary } from "../rollout/fresh-canary.ts";
import { freeName } from "../incidents/wording.ts";

export interface PolicyContent {
  /** Absent for a rule that is written ahead of any incident. */
  incident?: Incident;
  constraint: Constraint;
  rule?: RuleInput;
  /** What someone else wrote, in place of `rule`. Its other keys apply to a new policy only. */
  written?: Partial<PolicyInput>;
  context?: string;
  tests?: Partial<Tests>;
  now: Instant;
}

/** What an incident adds to a policy. */
export interface Addition extends PolicyContent {
  incident: Incident;
}

export interface PolicyFile {
  name: ControlName;
  path: string;
  text: string;
  /** The version that it builds on. */
  former?: PolicyControl;
}

/** Writes each list of one in a matcher as its one value, as a person would. */
export function terse<T>(value: T): T {
  if (Array.isArray(value)) return (value.length === 1 ? terse(value[0]) : value.map(terse)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, terse(inner)])) as T;
}

export function renderPolicyFile(snapshot: Snapshot, addition: PolicyContent): PolicyFile {
  // A task's control ends with the task, and so is no home for a lasting fix.
  const former = policiesOfConstraint(snapshot, addition.constraint.constraint_id).find(
    ({ record }) => record.reach !== "task" && record.expires_at === undefined,
  );
  return former ? nextVersion(snapshot, former, addition) : newPolicy(snapshot, addition);
}

/** In a JSON Schema, a list of one is not its value. */
function rulesOf({ rule, written }: PolicyContent): RuleInput[] {
  return (rule ? [rule] : (written?.rules ?? [])).map((each) => ({ ...terse(each), schema: each.schema }));
}

/** A running canary keeps its cohort, unless the incident is critical: that fix is for everyone. */
function canary({ config }: Snapshot, { incident, now }: PolicyContent, was?: Rollout): Rollout {
  if (incident?.severity === "critical")
    return { ...planCanary(undefined, config, now), scope: { percent: 100 } };
  return planCanary(was?.stage === "canary" ? was : undefined, config, now);
}

function newPolicy(snapshot: Snapshot, addition: PolicyContent): PolicyFile {
  const { incident, constraint, written, context, tests } = addition;
  const rules = rulesOf(addition);
  const taken = [...snapshot.controls.values(), ...snapshot.unreadable].map(({ ref }) => ref);
  const id = freeName(written?.policy_id ?? constraint.constraint_id, (name) =>
    taken.includes(controlName("policy", name).ref),
  );
  const record: PolicyInput = {
    policy_id: id,
    version: "1.0.0",
    description: written?.description,
    constraint_id: `${constraint.constraint_id}@${constraint.version}`,
    origin: incident && { incident_ids: [incident.incident_id] },
    reach: written?.reach ?? "project",
    owner: written?.owner,
    expires_at: written?.expires_at,
    proposed_by: written?.proposed_by ?? { kind: "thymus" },
    context,
    rules: rules.length > 0 ? rules : undefined,
    rollout: canary(snapshot, addition),
    tests: tests && Object.fromEntries(Object.entries(tests).filter(([, list]) => list.length > 0)),
  };
  const name = controlName("policy", id);
  return { name, path: controlPath(name), text: renderRecord("policy", record) };
}

function nextVersion(snapshot: Snapshot, former: PolicyControl, addition: PolicyContent): PolicyFile {
  const { incident, written, context, tests = {} } = addition;
  const { record } = former;
  const beside = !former.next && record.rollout.stage === "enforced";
  const name = beside ? controlName("policy", nextKeyOf(former.id)) : former;
  const text = editRecord(
    snapshot.files.get(former.path) as TreeFile,
    (document) => {
      document.set("version", inc(record.version, "minor"));
      // A person's stop tests excuse the same calls in the corpus, so a drafter's must not pass for theirs.
      if (written ?? addition.rule)
        document.set("proposed_by", document.createNode(written?.proposed_by ?? { kind: "thymus" }));
      if (incident && !cameFrom(incident, former)) {
        appendTo(document, ["origin", "incident_ids"], incident.incident_id);
      }
      if (context !== undefined && !record.context?.includes(context)) {
        document.set("context", [record.context, context].filter(Boolean).join("\n"));
      }
      const ids = record.rules.map(({ id }) => id);
      for (const rule of rulesOf(addition)) {
        const id = freeName(rule.id, (wanted) => ids.includes(wanted));
        ids.push(id);
        appendTo(document, ["rules"], { ...rule, id });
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
