/** Incidents and their fixes, in a project that follows a central repository. */
import { expect, test } from "vitest";
import { centralOf } from "../../app/core/central/central-layer.ts";
import { planFix } from "../../app/core/drafting/fix.ts";
import { withEnforcedCentral } from "../../app/core/replay/in-force.ts";
import { aSession, capture, NOW } from "../support/drafting.ts";
import { aPolicy, filesOf, MINIMAL, snapshotOf } from "../support/records.ts";

const MARKER = "zebrafish";
const PUBLISH = "npm publish";
const expected = "Never run npm publish.";

function following({ match = { run: PUBLISH }, stage = "enforced", own = {} } = {}) {
  const policy = aPolicy({
    policy_id: `${MARKER}-policy`,
    reach: "global",
    context: `Mind ${MARKER}.`,
    rules: [{ id: `${MARKER}-rule`, match, decision: "deny", message: `Ask ${MARKER}.` }],
    rollout: { stage },
  });
  const files = filesOf({ ...MINIMAL, [`.thymus/policies/${MARKER}-policy.yaml`]: policy });
  const central = centralOf(
    { source: "example-org/policies", commit: "c".repeat(40), files },
    { project: "example-org/service", approvedSkills: {}, now: NOW },
  );
  return { ...snapshotOf({ ...MINIMAL, ...own }), central };
}

async function captureIn(base, step, request = {}) {
  const captured = await capture(base, aSession([step]), { expected, ...request });
  return { ...captured, snapshot: { ...captured.snapshot, central: base.central } };
}

const leaksIn = (texts) => [...texts].join("\n").match(new RegExp(`.{0,50}${MARKER}.{0,30}`, "g")) ?? [];

test.each([
  ["ran", PUBLISH],
  ["was refused", { run: PUBLISH, status: "refused", result: `${MARKER}-policy: Ask ${MARKER}.` }],
])("an incident whose call %s names the central policy that stops it only by hash", async (_, step) => {
  const { edits, filed } = await captureIn(following(), step);
  expect(leaksIn(edits.values())).toEqual([]);
  expect(filed.record.diagnosis.basis).toMatch(/central\/policies\/[\da-f]{12} /);
});

test("so does its fix, where that policy is only in shadow", async () => {
  const { snapshot, filed } = await captureIn(following({ stage: "shadow" }), PUBLISH);
  const plan = planFix(withEnforcedCentral(snapshot), filed, NOW);
  expect(leaksIn([plan.body, ...plan.edits.values()])).toEqual([]);
});

test.each([
  ["enforced", "dead_hook"],
  ["shadow", "outside_cohort"],
])("a repeat that a central policy stops at the %s stage is put down to %s", async (stage, reason) => {
  const { snapshot } = await captureIn(following({ stage }), PUBLISH);
  expect(await captureIn(snapshot, `${PUBLISH} --tag next`)).toMatchObject({ outcome: "recurrence", reason });
});

test("a project's false block is lifted, though only a central policy stops an earlier incident", async () => {
  const rules = [{ id: "one", match: { run: "kubectl delete" }, decision: "deny", message: "No." }];
  const tests = { stop: ["kubectl delete ns shop"], pass: ["ls"] };
  const base = following({ own: { ".thymus/policies/no-force-push.yaml": aPolicy({ rules, tests }) } });
  const earlier = await captureIn(base, PUBLISH);
  const { snapshot, filed } = await captureIn(
    earlier.snapshot,
    { run: "kubectl delete pod a --dry-run=client", status: "refused" },
    { kind: "false_block", expected: undefined },
  );
  const plan = planFix(snapshot, filed, NOW);
  expect(plan.answer, plan.reason).toBe("fix");
});

const edit = { tool: "Edit", input: { file_path: "a.ts", old_string: "one", new_string: "two" } };

test.each([
  [{ write: "*.ts", adds: MARKER }, edit],
  [{ write: "*.ts", removes: MARKER }, edit],
  [{ write: "*.ts", becomes: MARKER }, edit],
  [{ run: "git commit", text: MARKER }, "git commit -F message.txt"],
  [{ commits: `${MARKER}/**` }, "git commit -m Update"],
])("an incident's facts do not quote the central matcher %j", async (match, step) => {
  const { edits } = await captureIn(following({ match }), step);
  expect(leaksIn(edits.values())).toEqual([]);
});
