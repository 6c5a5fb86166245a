/** What one record's own page tells, beyond the overview: the record itself, and its counts rule by rule. */
import { sameJson } from "../base/json.ts";
import { excerpt } from "../base/words.ts";
import { type StoryEvent, storyOfControl } from "../changes/story.ts";
import { countsByRule, type RuleDay } from "../evidence/by-rule.ts";
import { constraintIdOf } from "../records/constraint.ts";
import { stateOf } from "../records/control-state.ts";
import type { Incident } from "../records/incident.ts";
import { type InlineTest, stepsOf } from "../records/inline-test.ts";
import { cameFrom, isLinked } from "../records/links.ts";
import { fileOfFix } from "../records/outside-fixes.ts";
import type { Rule } from "../records/rule.ts";
import type { Skill } from "../records/skill.ts";
import type { Control, Filed, PolicyControl, SkillControl, Snapshot } from "../records/snapshot.ts";
import { type Expectation, outcomeOf } from "../replay/outcome.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { pathIn, SKILL_FILE } from "../skills/folder.ts";
import { skillTextOf } from "../skills/front-matter.ts";
import { readSkillTests } from "../skills/tests.ts";
import { happeningOf, type StatusInput } from "./controls.ts";
import { carriersOf } from "./incidents.ts";
import type { Happening, Overview } from "./overview.ts";

/** All that the dashboard shows. An inherited control has no detail: that is its own repository's to publish. */
export interface Dashboard extends Overview {
  /** The repository's page, when its remote has one. */
  url: string | undefined;
  controlDetails: ReadonlyMap<string, ControlDetail>;
  incidentDetails: ReadonlyMap<string, IncidentDetail>;
}

interface RecordDetail {
  /** From the repository's root. */
  file: string;
  constraint?: { statement: string; file: string };
}

export type ControlDetail = RecordDetail & {
  incidents: string[];
  /** The key of the live version for a next one, and the reverse. */
  other?: string;
  /** Newest first. */
  counts: RuleDay[];
  story: Happening[];
} & (PolicyDetail | SkillDetail);

export interface PolicyDetail {
  kind: "policy";
  context?: string;
  rules: RuleDetail[];
  /** For a next version, the live one's rules that it lacks. */
  dropped: Rule[];
  examples: Example[];
}

export interface RuleDetail {
  rule: Rule;
  line: number;
  /** For a next version: the live rule that this one changes, or that there is none. */
  differs?: Rule | "new";
}

/** An inline test, with what the policy really makes of it. */
export interface Example {
  call: string;
  /** What the test states beside the call, such as its folder or a fact. */
  given: [name: string, value: string][];
  expected: Expectation;
  outcome: Expectation;
  rule?: string;
}

export interface SkillDetail {
  kind: "skill";
  description?: string;
  instructions: string;
  permissions: Skill["permissions"];
  prompts: { chosen: string[]; notChosen: string[] };
}

export interface IncidentDetail extends RecordDetail {
  /** A control's key, or a fix outside thymus with its file if it is one. */
  fixes: { name: string; file?: string }[];
}

export function evaluateDashboard(input: StatusInput, overview: Overview, url?: string): Dashboard {
  const { controls, incidents } = input.snapshot;
  return {
    ...overview,
    url,
    controlDetails: new Map([...controls].map(([key, control]) => [key, controlDetail(control, input)])),
    incidentDetails: new Map([...incidents].map(([id, filed]) => [id, incidentDetail(filed, input)])),
  };
}

function controlDetail(control: Control, { snapshot, evidence, events }: StatusInput): ControlDetail {
  const { live, next } = stateOf(snapshot, control.ref);
  const other = control.next ? live : next;
  // `fixes` names both versions alike, so an incident that only the other one came from is that one's.
  const incidents = [...snapshot.incidents.values()]
    .map(({ record }) => record)
    .filter(
      (each) => isLinked(each, control) && (cameFrom(each, control) || !other || !cameFrom(each, other)),
    )
    .map(({ incident_id: id }) => id);
  const isOwn = (event: StoryEvent): boolean => {
    if (!next) return true;
    if (event.about === "incident") return incidents.includes(event.id);
    return (event.version?.key === next.key && event.version.hash === next.hash) === control.next;
  };
  return {
    file: control.path,
    incidents,
    other: other?.key,
    counts: countsByRule(evidence.rows, control),
    story: storyOfControl(events, control.ref).filter(isOwn).map(happeningOf),
    ...(control.kind === "skill"
      ? skillDetail(control)
      : {
          constraint: constraintNamed(control.record.constraint_id, snapshot),
          ...policyDetail(control, control.next && live?.kind === "policy" ? live : undefined, snapshot),
        }),
  };
}

function constraintNamed(ref: string | undefined, { constraints }: Snapshot): RecordDetail["constraint"] {
  const filed = ref === undefined ? undefined : constraints.get(constraintIdOf(ref));
  return filed && { statement: filed.record.statement, file: filed.path };
}

function policyDetail(
  policy: PolicyControl,
  live: PolicyControl | undefined,
  { config }: Snapshot,
): PolicyDetail {
  const { rules, context } = policy.record;
  const differenceOf = (rule: Rule): RuleDetail["differs"] => {
    const was = live?.record.rules.find(({ id }) => id === rule.id);
    return !live || sameJson(was, rule) ? undefined : (was ?? "new");
  };
  return {
    kind: "policy",
    context,
    rules: rules.map((rule, index) => ({
      rule,
      line: policy.locate("rules", index).line,
      differs: differenceOf(rule),
    })),
    dropped: live?.record.rules.filter((old) => !rules.some(({ id }) => id === old.id)) ?? [],
    examples: runPolicyTests(policy, config).map(({ quote, test, expected, verdict }) => ({
      call: quote,
      given: givenIn(test),
      expected,
      outcome: outcomeOf(verdict),
      rule: verdict.matches[0]?.rule,
    })),
  };
}

/** Without these, one command could stand both among what is stopped and among what passes. */
function givenIn(test: InlineTest): Example["given"] {
  const stated = stepsOf(test).flatMap((step) => {
    if (typeof step === "string") return [];
    const { cwd, content, result, facts } = step;
    return Object.entries({ cwd, content, result, ...facts }).filter(([, value]) => value !== undefined);
  });
  return [...new Map(stated)].map(([name, value]) => [name, excerpt([value].flat().join(", "))]);
}

function skillDetail(skill: SkillControl): SkillDetail {
  const tests = readSkillTests(skill).tests.map(({ record }) => record);
  return {
    kind: "skill",
    description: skillTextOf(skill)?.description,
    instructions: pathIn(skill, SKILL_FILE),
    permissions: skill.record.permissions,
    prompts: {
      chosen: tests.flatMap((test) => test.should_select),
      notChosen: tests.flatMap((test) => test.should_not_select),
    },
  };
}

function incidentDetail({ path, record }: Filed<Incident>, input: StatusInput): IncidentDetail {
  const { snapshot, now, goneFiles } = input;
  const carriers = carriersOf(record, snapshot, now);
  const others = record.fixes.filter((fix) => !carriers.some(({ ref }) => ref === fix.control));
  const outside = new Map(others.map((fix) => [fix.control ?? fix.ref ?? "", fileOfFix(fix)]));
  return {
    file: path,
    constraint: constraintNamed(record.constraint_id, snapshot),
    fixes: [
      ...carriers.map(({ key }) => ({ name: key })),
      ...[...outside].map(([name, file]) => ({ name, file: goneFiles?.has(file ?? "") ? undefined : file })),
    ],
  };
}
