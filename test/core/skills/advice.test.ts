import { describe, expect, it } from "vitest";
import { skillUseOf } from "../../../app/core/evidence/skill-use.ts";
import { withEdits } from "../../../app/core/records/files.ts";
import { parseSnapshot } from "../../../app/core/records/parse-snapshot.ts";
import { adviseSkill } from "../../../app/core/skills/advice.ts";
import { withGuardrail } from "../../../app/core/skills/guardrail.ts";
import { parseOutcomes } from "../../../app/core/skills/outcomes.ts";
import { adviseFromOutcomes, guardrailEdits, loadOutcomes } from "../../../app/flows/skills/advise-skills.ts";
import { adviceJson } from "../../../app/report/skills.ts";
import { snapshotOf } from "../../support/records.ts";
import { hasSharedData, sharedData } from "../../support/shared-data.ts";
import { aSkill, READ_ONLY, skillOf } from "../../support/skills.ts";

const tally = (successes, failures, context = "a", modes = {}) => ({ context, successes, failures, modes });

it.each([
  ["no outcomes", [], "explore", "explore"],
  ["three successes", [tally(3, 0)], "explore", "compress"],
  ["twelve successes", [tally(12, 0)], "explore", "compress"],
  ["thirteen successes", [tally(13, 0)], "compress", "compress"],
  ["two successes in five", [tally(2, 3)], "explore", "retire"],
  ["four failures", [tally(0, 4)], "retire", "retire"],
  ["four successes in three contexts", [tally(2, 0), tally(1, 0, "b"), tally(1, 0, "c")], "explore", "split"],
  ["contexts that differ", [tally(19, 1), tally(8, 12, "b")], "split", "explore"],
  ["failure outside one context", [tally(9, 0), tally(2, 30, "b")], "split", "retire"],
  ["one mode in two contexts", [tally(8, 1, "a", { x: 1 }), tally(8, 1, "b", { x: 1 })], "patch", "patch"],
  ["two modes once each", [tally(8, 2, "a", { x: 1, y: 1 })], "explore", "compress"],
])("advises on %s", (_name, tallies, ours, theirs) => {
  expect(adviseSkill(skillOf(), { tallies }).action).toBe(ours);
  expect(adviseSkill(skillOf(), { tallies }, { method: "bayesian-agent" }).action).toBe(theirs);
});

it.each([{ network: true }, { write_requires_approval: false }])(
  "explores %j only on a person's say",
  (wider) => {
    const skill = skillOf({ permissions: { ...READ_ONLY, ...wider } });
    expect(adviseSkill(skill, { tallies: [] }).action).toBe("hold");
    expect(adviseSkill(skill, { tallies: [] }, { method: "bayesian-agent" }).action).toBe("hold");
    expect(adviseSkill(skill, { tallies: [] }, { allowExplore: true }).action).toBe("explore");
  },
);

const rowOf = ({ hash }, day, outcomes?) => ({
  day,
  agent: "codex",
  model: "m",
  controls: [{ hash, stage: "enforced" }],
  skills: outcomes ? [{ hash, uses: 1, outcomes }] : [],
});

it("closes a patch once the guardrail is in, and says so if the failure returns", () => {
  const { files } = snapshotOf(aSkill());
  const failed = [
    { tasks: 2, success: false, failureMode: "wrong_path" },
    { tasks: 7, success: true },
    { tasks: 1 },
  ];
  const rows = [rowOf(skillOf(), "2026-08-01", failed)];
  expect(skillUseOf(rows, skillOf()).tallies).toEqual([tally(7, 2, "codex/m", { wrong_path: 2 })]);
  expect(adviseSkill(skillOf(), skillUseOf(rows, skillOf()))).toMatchObject({
    action: "patch",
    mode: "wrong_path",
  });

  const after = parseSnapshot(withEdits(files, guardrailEdits(skillOf(), "wrong_path")));
  const patched = after.controls.get("skills/migrate");
  expect(after.diagnostics).toEqual([]);
  expect(Buffer.from(patched.files.get("SKILL.md").read()).toString()).toMatch(/^\D*\*\*wrong path:\*\*\D*$/);
  expect(adviseSkill(patched, skillUseOf(rows, patched)).action).toBe("explore");
  expect(adviseSkill(patched, skillUseOf([rowOf(patched, "2026-08-02", failed)], patched)).reason).toContain(
    "guardrail does not work",
  );
  expect(guardrailEdits(patched, "wrong_path").size).toBe(0);
});

it("seals a guardrail with the mode that SKILL.md keeps", () => {
  const path = ".thymus/skills/migrate/SKILL.md";
  const { files: plain } = snapshotOf(aSkill());
  const files = withEdits(plain, new Map([[path, { ...plain.get(path), mode: "executable" }]]));
  const skill = parseSnapshot(files).controls.get("skills/migrate");
  const after = parseSnapshot(withEdits(files, guardrailEdits(skill, "wrong_path")));
  const { hash, record } = after.controls.get("skills/migrate");
  expect(after.files.get(path).mode).toBe("executable");
  expect(record.content_hash).toBe(hash);
});

it("keeps only the words of a failure mode", () => {
  expect(withGuardrail(skillOf(), "x\n!`env`\u200b")).toContain("- **x env:**");
});

it("retires a skill that reporting machines have not used for sixty days", () => {
  const skill = skillOf();
  const used = rowOf(skill, "2026-01-01", []);
  const actionBy = (...days) =>
    adviseSkill(skill, skillUseOf([used, ...days.map((day) => rowOf(skill, day))], skill)).action;
  expect([actionBy(), actionBy("2026-03-01"), actionBy("2026-03-02")]).toEqual([
    "explore",
    "explore",
    "retire",
  ]);
});

it("names the lines that are no outcome", () => {
  const { rows, diagnostics } = parseOutcomes(
    "runs.jsonl",
    '{"success":true}\n\n{"success":"yes"}\nnot json',
  );
  expect([rows.length, diagnostics.map(({ line }) => line)]).toEqual([1, [3, 4]]);
});

describe.skipIf(!hasSharedData)("Bayesian-Agent's published outcomes", () => {
  const advise = (method) =>
    adviseFromOutcomes(undefined, loadOutcomes(sharedData("bayes/evidence.jsonl")), ["run", "context"], {
      method,
    }).map(adviceJson);

  it("give its own decisions under its thresholds", () => {
    const rows = advise("bayesian-agent").map((each) => [
      each.subject,
      each.successes,
      each.failures,
      each.tokens,
      each.mean.toFixed(4),
      each.action,
    ]);
    expect(rows).toEqual([
      ["baseline sop_bench", 16, 4, 1_394_593, "0.7727", "patch"],
      ["baseline lifelong_agentbench", 18, 2, 690_441, "0.8636", "compress"],
      ["full sop_bench", 20, 0, 1_119_611, "0.9545", "compress"],
      ["full lifelong_agentbench", 19, 1, 709_785, "0.9091", "compress"],
      ["incremental sop_bench", 4, 0, 267_885, "0.8333", "compress"],
      ["incremental lifelong_agentbench", 2, 0, 138_805, "0.7500", "explore"],
    ]);
  });

  it("give one credible compress by default", () => {
    expect(
      advise("credible")
        .map(({ action }) => action)
        .join(" "),
    ).toBe("patch explore compress explore explore explore");
  });
});
