import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { fileOf } from "../../app/core/records/files.ts";
import { parseRecord } from "../../app/core/records/parse-record.ts";
import { skillTestSchema } from "../../app/core/records/skill-test.ts";
import { parseCases } from "../../app/core/replay/cases.ts";
import { runTests } from "../../app/core/replay/tests.ts";
import { validateSnapshot } from "../../app/core/replay/validate.ts";
import { criteriaTrialSchema } from "../../app/trials/criteria/live.ts";
import { fixTrialSchema } from "../../app/trials/fix/schema.ts";
import { trialFields } from "../../app/trials/runner/trial-file.ts";
import { anIncident, aPolicy, filesOf, snapshotOf } from "../support/records.ts";
import { blocksOf, PAGES, readPage } from "./manual.ts";

const POLICY = ".thymus/policies/no-force-push.yaml";

/** What the examples refer to without showing it. */
const NEIGHBOURS = {
  [POLICY]: aPolicy({ reach: "global" }),
  ".thymus/constraints/use-uv.yaml": { constraint_id: "use-uv", version: 1, statement: "Use uv." },
  ".thymus/incidents/inc-20261225-001.yaml": anIncident({ incident_id: "inc-20261225-001" }),
};

const errorsIn = (diagnostics) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);

const against = (schema, text: string) => errorsIn(parseRecord(schema, "a.yaml", fileOf(text)).diagnostics);

function recordFaults(files: object) {
  const snapshot = snapshotOf({ ...NEIGHBOURS, ...files });
  const failed = runTests(snapshot).filter(({ right }) => !right);
  return [...errorsIn(validateSnapshot(snapshot)), ...failed.map(({ quote }) => `Wrong: ${quote}`)];
}

/** Inputs that a step gives one of our Actions, and which that Action lacks. */
function stepFaults(steps) {
  return steps.flatMap((step) => {
    const name = /\/actions\/thymus\/(\w+)$/.exec(step.uses ?? "")?.[1];
    const inputs = name && parse(readPage(`actions/${name}/action.yml`)).inputs;
    return inputs ? Object.keys(step.with ?? {}).filter((input) => !(input in inputs)) : [];
  });
}

const pathOf = (text: string) => /^# (\.thymus\/\S+)/.exec(text)?.[1];

/** A whole record starts with its path. Any other block is known by its keys, or fails. */
function faultsOf(text: string, beside: string[] = []): string[] {
  // A record may name a constraint or an incident that its page shows.
  const others = beside.filter((each) => /^# \.thymus\/(constraints|incidents)\//.test(each));
  const records = [...others, text].filter(pathOf).map((each) => [pathOf(each), each]);
  if (pathOf(text)) return recordFaults(Object.fromEntries(records));
  const value = parse(text);
  if (value[0]?.decision) return recordFaults({ [POLICY]: aPolicy({ rules: value, tests: {} }) });
  if (value[0]?.uses) return stepFaults(value);
  if (value.jobs) return Object.keys(value.jobs).flatMap((job) => stepFaults(value.jobs[job].steps));
  // Tests that are shown without their rules can only be checked for form.
  if (value.tests) return errorsIn(snapshotOf({ [POLICY]: aPolicy(value) }).diagnostics);
  if (value.rollout) return recordFaults({ [POLICY]: aPolicy(value) });
  if (value.fixes) return recordFaults({ ".thymus/incidents/inc-1.yaml": anIncident(value) });
  if (value.constraint_id) return errorsIn(parseCases(filesOf({ "cases.yaml": text })).diagnostics);
  if (value.should_select) return against(skillTestSchema, text);
  if (value.trial_id) return against(value.tasks ? fixTrialSchema : criteriaTrialSchema, text);
  if (value.agent) return against(trialFields.agent, JSON.stringify(value.agent));
  return ["This test does not know what kind of YAML this is."];
}

it("finds a misspelt key, a failing test and an unknown input", () => {
  const [policy] = blocksOf("README.md", "yaml");
  expect(faultsOf(policy.replace("rules:", "rule:"))).not.toEqual([]);
  expect(faultsOf(policy.replace("run: pip install", "run: pip"))).toEqual(["Wrong: pip list"]);
  expect(faultsOf("- { uses: ./.github/actions/thymus/replay, with: { trace: a } }")).toEqual(["trace"]);
});

describe.each(PAGES.filter((page) => blocksOf(page, "yaml").length > 0))("%s", (page) => {
  const blocks = blocksOf(page, "yaml").map((text) => [text.split("\n")[0], text]);
  it.each(blocks)("has valid YAML at %j", (_, text) =>
    expect(faultsOf(text, blocksOf(page, "yaml"))).toEqual([]),
  );
});
