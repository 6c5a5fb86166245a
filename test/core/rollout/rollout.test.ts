import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../../app/core/base/time.ts";
import { compileRollout } from "../../../app/core/policy/compile-rollout.ts";
import { modeOf } from "../../../app/core/policy/rollout.ts";
import { evaluateRollouts } from "../../../app/core/rollout/decisions.ts";
import { planEdit, planScaffold } from "../../../app/core/rollout/edit.ts";
import { filesOfControl } from "../../../app/core/records/layout.ts";
import { resolveRef } from "../../../app/core/rollout/plan.ts";
import { planPromotion } from "../../../app/core/rollout/promotion.ts";
import { planLowering, planRollback } from "../../../app/core/rollout/rollback.ts";
import { planRetirement } from "../../../app/core/rollout/upkeep.ts";
import { withEdits } from "../../../app/core/records/files.ts";
import { daysOf, evidenceOf } from "../../support/evidence.ts";
import {
  aCanary,
  aConfig,
  CONFIG,
  aRule,
  CANARY,
  INCIDENT,
  NEXT,
  POLICY,
  refusals,
  skillFiles,
  TRACE,
} from "../../support/gate.ts";
import { aPolicy, textsOf } from "../../support/records.ts";
import { FIX, mainOf, REF } from "../../support/rollout.ts";

const LIVE = `# Why this exists.
policy_id: no-force-push
version: 1.0.0 # Raise it.
constraint_id: keep-history@1
rules:
  - id: forced
    match: { run: git push, flags: [--force, -f] } # Both spellings.
    decision: deny
    message: Push without --force.
rollout:
  stage: enforced # For everyone.
tests:
  stop:
    - git push -f origin main
  pass:
    - git push origin main
`;
const WIDER = LIVE.replace("-f]", "-f, --mirror]").replace("  pass:", "    - git push --mirror\n  pass:");

const SKILL = "skills/migrate";
const SKILL_MD = ".thymus/skills/migrate/SKILL.md";
const ENFORCED = { rollout: { stage: "enforced" } };

function edit(main, contents, { ref = REF, ...cohort } = {}) {
  const files = withEdits(main.snapshot.files, new Map(Object.entries(textsOf(contents))));
  return planEdit(main.snapshot, { ref, draft: filesOfControl(files, ref, "both"), cohort, now: main.now });
}

const control = (main, key = REF) => main.snapshot.controls.get(key);

function prove(main, key = REF, fields = {}) {
  const { ref, hash, record, kind } = control(main, key);
  const skills = kind === "skill" ? [{ ref, hash, version: record.version, uses: 10, outcomes: [] }] : [];
  main.evidence = evidenceOf(daysOf(control(main, key), { skills, ...fields }));
}

async function merge(main, plan, kind = "proposal") {
  const gate = await main.merge(plan);
  expect({ kind: gate.kind, refusals: refusals(gate) }).toEqual({ kind, refusals: [] });
  return gate;
}

describe("naming a control", () => {
  const known = [REF, SKILL, "policies/migrate"];
  test.each(["no-force-push", REF, `${REF}.next`, POLICY, `../${NEXT}`])("%s", (name) => {
    expect(resolveRef(name, known)).toBe(REF);
  });

  test("refuses what is ambiguous or unknown", () => {
    expect(resolveRef(SKILL_MD, known)).toBe(SKILL);
    expect(() => resolveRef(`central/${REF}`, known)).toThrow("is inherited");
    expect(() => resolveRef("migrate", known)).toThrow("names two controls");
    expect(() => resolveRef("no-force-puhs", known)).toThrow(
      expect.objectContaining({ hint: 'Did you mean "no-force-push"?' }),
    );
  });
});

describe("an edit", () => {
  test("of an enforced policy lands beside it, as a canary with a higher version", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER }));
    expect(main.text(POLICY)).toBe(LIVE);
    expect(main.text(NEXT)).toBe(
      WIDER.replace("1.0.0", "1.1.0").replace(
        "enforced # For everyone.",
        "canary # For everyone.\n  review_by: 2026-08-15\n  scope: {percent: 20}",
      ),
    );
  });

  test("of a next version stays there, and the live one may not change meanwhile", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER.replace("1.0.0", "2.0.0") }, { percent: 50 }));
    expect(() => edit(main, { [POLICY]: WIDER })).toThrow("has a next version on trial");
    await merge(main, edit(main, { [NEXT]: main.text(NEXT).replace("Push without", "Leave out") }));
    expect(control(main, `${REF}.next`).record).toMatchObject({
      version: "2.1.0",
      rollout: { scope: { percent: 50 } },
    });
  });

  test("that leaves behaviour alone lands in place", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    expect(edit(main, {})).toBeUndefined();
    await merge(main, edit(main, { [POLICY]: `${LIVE}    - git fetch\n` }));
    expect([...main.snapshot.controls.keys()]).toEqual([REF]);
    expect(control(main).record.version).toBe("1.0.0");
    expect(() => edit(main, {}, { percent: 50 })).toThrow("only a canary has a cohort");
  });

  test("of a canary lands in place", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, edit(main, {}, { percent: 60 }));
    await merge(main, edit(main, { [POLICY]: main.text(POLICY).replace("Push without", "Leave out") }));
    expect(control(main).record).toMatchObject({
      version: "1.1.0",
      rollout: { stage: "canary", review_by: "2026-08-15", scope: { percent: 60 } },
    });
    expect(control(main).record.rollout.scope.until).toBeUndefined();
  });

  test("that waives the canary lands in place, and the next one does not", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    const waived = WIDER.replace("# For everyone.", "\n  waive_canary: It is being exploited.");
    await merge(main, edit(main, { [POLICY]: waived }));
    expect([...main.snapshot.controls.keys()]).toEqual([REF]);
    expect(control(main).record).toMatchObject({ version: "1.1.0", rollout: { stage: "enforced" } });
    await merge(main, edit(main, { [POLICY]: `${main.text(POLICY)}context: Never force.\n` }));
    expect(control(main, `${REF}.next`).record.rollout.waive_canary).toBeUndefined();
  });

  test("that enforces a canary by a waiver resolves its incident", async () => {
    const main = await mainOf(FIX);
    expect(main.statusOf("inc-1")).toBe("mitigated");
    const rollout = { stage: "enforced", waive_canary: "It is being exploited." };
    await merge(main, edit(main, { [POLICY]: { ...FIX[POLICY], rollout } }));
    expect(main.statusOf("inc-1")).toBe("resolved");
  });

  test("in solo mode takes every session, and waits for an upgrade where 0.1 is still admitted", async () => {
    const solo = await mainOf({ [POLICY]: LIVE, [CONFIG]: aConfig({ approvals: { solo: true } }) });
    await merge(solo, edit(solo, { [POLICY]: WIDER }));
    expect(control(solo, `${REF}.next`).record.rollout.scope).toEqual({ percent: 100 });
    const old = await mainOf({ [POLICY]: LIVE, [CONFIG]: aConfig({ min_version: "0.1.0" }) });
    expect(() => edit(old, { [POLICY]: WIDER })).toThrow("still admits thymus 0.1.0");
  });

  test("may drop a rule with its test, which counts as loosening", async () => {
    const [forced] = aPolicy().rules;
    const tests = { stop: ["git push --mirror", "git push -f"] };
    const mirror = aRule("mirror", { run: "git push", flags: ["--mirror"] });
    const main = await mainOf({ [POLICY]: aPolicy({ rules: [forced, mirror], tests }) });
    const fewer = aPolicy({ context: "Keep history.", tests: { stop: ["git push -f"] } });
    const gate = await merge(main, edit(main, { [POLICY]: fewer }));
    expect(gate.loosens.join()).toContain('"git push --mirror" is removed');
    prove(main, `${REF}.next`);
    await merge(main, planPromotion(main.snapshot, REF, main.now));
  });

  test("keeps apart two values that differ only in their spaces", async () => {
    const tests = "    - echo a b\n    - echo a  b\n";
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER + tests }));
    expect(control(main, `${REF}.next`).record.tests.pass.slice(1)).toEqual(["echo a b", "echo a  b"]);
  });

  test("names the line of an invalid draft", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    expect(() => edit(main, { [POLICY]: LIVE.replace("deny", "block") })).toThrow(
      expect.objectContaining({ diagnostics: [expect.objectContaining({ file: POLICY, line: 8 })] }),
    );
  });

  test("can begin from a next version that changes nothing", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, planScaffold(main.snapshot, REF, main.now));
    expect(control(main, `${REF}.next`)).toMatchObject({
      hash: control(main).hash,
      record: { version: "1.1.0" },
    });
  });
});

describe("a promotion", () => {
  test("climbs one stage at a time, needs evidence for the last, and resolves the incident", async () => {
    const main = await mainOf({ ...FIX, [POLICY]: { ...FIX[POLICY], rollout: { stage: "disabled" } } });
    for (const stage of ["shadow", "canary"]) {
      await merge(main, planPromotion(main.snapshot, REF, main.now));
      expect([control(main).record.rollout.stage, main.statusOf("inc-1")]).toEqual([stage, "mitigated"]);
    }
    const plan = planPromotion(main.snapshot, REF, main.now);
    expect((await main.judge(plan)).status).toBe("inconclusive");
    prove(main);
    await merge(main, plan);
    expect([control(main).record.rollout, main.statusOf("inc-1")]).toEqual([
      { stage: "enforced" },
      "resolved",
    ]);
    expect(() => planPromotion(main.snapshot, REF, main.now)).toThrow("already enforced");
  });

  test("moves next over live, with the tests and comments of both", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER }));
    await merge(main, edit(main, { [POLICY]: `${LIVE}    # Added later.\n    - git fetch -f # No push.\n` }));
    prove(main, `${REF}.next`);
    await merge(main, planPromotion(main.snapshot, REF, main.now));
    expect(main.snapshot.files.has(NEXT)).toBe(false);
    expect(control(main).record).toMatchObject({
      version: "1.1.0",
      tests: {
        stop: ["git push -f origin main", "git push --mirror"],
        pass: ["git push origin main", "git fetch -f"],
      },
    });
    expect(main.text(POLICY).match(/# .*/g)).toEqual([
      ...LIVE.match(/# .*/g),
      "# Added later.",
      "# No push.",
    ]);
  });

  test("keeps whom a first canary names, and gives a successor all who had the live version", async () => {
    const rollout = { ...CANARY, scope: { ...CANARY.scope, agents: ["codex"] } };
    const next = aCanary({ version: "1.1.0", context: "Never force.", rollout });
    for (const [files, expected] of [
      [{ [POLICY]: next }, { stage: "enforced", scope: { agents: ["codex"] } }],
      [{ [POLICY]: aPolicy(), [NEXT]: next }, { stage: "enforced" }],
    ]) {
      const main = await mainOf(files);
      await main.merge(planPromotion(main.snapshot, REF, main.now));
      expect(control(main).record.rollout).toEqual(expected);
    }
  });
});

describe("a rollback", () => {
  test("removes a new control after later changes, and keeps its incident and trace", async () => {
    const other = {
      ".thymus/policies/other.yaml": aCanary({ policy_id: "other", rules: [], context: "Be brief." }),
    };
    const main = await mainOf({}, FIX, other, { [POLICY]: { ...FIX[POLICY], description: "Later." } });
    await merge(main, planRollback(main, REF), "rollback");
    expect([...main.snapshot.controls.keys()]).toEqual(["policies/other"]);
    expect([main.statusOf("inc-1"), main.snapshot.files.has(TRACE)]).toEqual(["reopened", true]);
    expect(() => planRollback(main, REF)).toThrow("was a rollback");
  });

  test("of a promotion restores live and next byte for byte", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER }));
    const before = [main.text(POLICY), main.text(NEXT)];
    prove(main, `${REF}.next`);
    await merge(main, planPromotion(main.snapshot, REF, main.now));
    await merge(main, planRollback(main, REF), "rollback");
    expect([main.text(POLICY), main.text(NEXT)]).toEqual(before);
    expect(main.events.at(-1).text).toMatch(
      /1\.0\.0 is back in place of 1\.1\.0.* 1\.1\.0 goes beside 1\.0\.0/,
    );
  });

  test("of a wider cohort leaves the incident mitigated", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, edit(main, {}, { percent: 60 }));
    await merge(main, planRollback(main, REF), "rollback");
    expect([control(main).record.rollout, main.statusOf("inc-1")]).toEqual([CANARY, "mitigated"]);
  });

  test.each(["canary", "shadow", "disabled"])("may only lower the stage, to %s", async (stage) => {
    const resolved = { [INCIDENT]: { ...FIX[INCIDENT], status: "resolved" } };
    const main = await mainOf({}, FIX, { [POLICY]: { ...FIX[POLICY], ...ENFORCED }, ...resolved });
    await merge(main, planLowering(main, REF, stage), "rollback");
    expect([control(main).record.rollout.stage, main.statusOf("inc-1")]).toEqual([stage, "reopened"]);
  });

  test("after the window can only lower, and is then judged as a proposal", async () => {
    const main = await mainOf(FIX);
    expect(() => planRollback(main, REF)).toThrow("has not changed in the last 30 days");
    await merge(main, planLowering(main, REF, "disabled"));
  });

  test("of what is removed already does not advise a lower stage", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, planRollback(main, REF), "rollback");
    expect(() => planRollback(main, REF)).toThrow(
      expect.objectContaining({ hint: expect.stringContaining("propose it anew") }),
    );
  });

  test("brings back a control that was retired", async () => {
    const main = await mainOf(FIX);
    const before = main.text(POLICY);
    await merge(main, planRetirement(main.snapshot, control(main)));
    expect([control(main), main.statusOf("inc-1")]).toEqual([undefined, "reopened"]);
    await merge(main, planRollback(main, REF), "rollback");
    expect(main.text(POLICY)).toBe(before);
  });
});

test("a skill is edited, resealed, promoted and rolled back in the same way", async () => {
  const main = await mainOf(skillFiles(ENFORCED));
  const changed = `${main.text(SKILL_MD)}Keep the version.\n`;
  await merge(main, edit(main, { [SKILL_MD]: changed }, { ref: SKILL }));
  const next = control(main, `${SKILL}.next`);
  expect(next.record).toMatchObject({ version: "1.1.0", rollback_to: "1.0.0", content_hash: next.hash });
  const before = main.snapshot.files;

  prove(main, `${SKILL}.next`);
  await merge(main, planPromotion(main.snapshot, SKILL, main.now));
  expect([[...main.snapshot.controls.keys()], main.text(SKILL_MD)]).toEqual([[SKILL], changed]);

  await merge(main, planRollback(main, SKILL), "rollback");
  const ids = (files) => new Map([...files].map(([path, { oid }]) => [path, oid]));
  expect(ids(main.snapshot.files)).toEqual(ids(before));
});

describe("the monitor's decisions", () => {
  const actions = (main) => evaluateRollouts(main).map(({ action }) => action);
  const planOf = (main) => evaluateRollouts(main).find(({ plan }) => plan).plan;
  const on = (main, day) => void (main.now = Date.parse(`${day}T12:00:00Z`));

  test("warn of a canary's written end, and name the command that keeps it in force", async () => {
    const main = await mainOf({}, FIX);
    on(main, "2026-08-06");
    expect(actions(main)).toEqual(["wait"]);
    on(main, "2026-08-07");
    expect(evaluateRollouts(main)).toMatchObject([
      { action: "review", reason: expect.stringContaining(`thymus edit ${REF} --review-by 2026-08-21`) },
    ]);
    on(main, "2026-08-12");
    prove(main);
    expect(evaluateRollouts(main)).toMatchObject([
      { action: "review", reason: expect.stringContaining("only logs") },
    ]);
    await merge(main, edit(main, {}, { reviewBy: "2026-08-26" }));
    expect(actions(main)).toEqual(["promote"]);
  });

  test("call a canary overdue after its day for review, while it stays in force", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, edit(main, {}, { reviewBy: "2026-08-10", percent: 100 }));
    on(main, "2026-08-10");
    expect(actions(main)).toEqual(["wait"]);
    on(main, "2026-08-11");
    expect(evaluateRollouts(main)).toMatchObject([
      { action: "review", reason: expect.stringContaining("overdue") },
    ]);
    const staged = { ref: REF, rollout: compileRollout(control(main).record) };
    expect(modeOf(staged, { now: main.now + 400 * DAY_MS })).toBe("enforced");
    prove(main);
    expect(actions(main)).toEqual(["promote"]);
  });

  test("take an over-broad canary out of force, though its latest change only widened it", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, edit(main, {}, { percent: 50 }));
    prove(main, REF, { disputed: 30 });
    await merge(main, planOf(main), "rollback");
    expect([control(main).record.rollout.stage, main.statusOf("inc-1")]).toEqual(["disabled", "reopened"]);
    expect(actions(main)).toEqual([]);
  });

  test("never promote again what a person rolled back", async () => {
    const main = await mainOf({}, FIX);
    prove(main);
    await merge(main, planOf(main));
    await merge(main, planRollback(main, REF), "rollback");
    expect(actions(main)).toEqual(["review"]);
  });

  test("nor what a person lowered after the window", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    prove(main);
    await merge(main, planLowering(main, REF, "canary"));
    expect(actions(main)).toEqual(["review"]);
  });

  test("nor what was rolled back before the history that they are given", async () => {
    const main = await mainOf({}, FIX);
    await merge(main, edit(main, {}, { reviewBy: "2026-08-10" }));
    prove(main);
    await merge(main, planOf(main));
    await merge(main, planRollback(main, REF), "rollback");
    expect(actions({ ...main, now: main.now + 70 * DAY_MS, revisions: [], events: [] })).toEqual(["review"]);
  });

  test("name a command that does the same by hand", async () => {
    const main = await mainOf({}, FIX);
    const commandOf = () => evaluateRollouts(main).find(({ plan }) => plan).command;
    prove(main, REF, { disputed: 30 });
    expect(commandOf()).toBe(`thymus rollback ${REF}`);
    await merge(main, edit(main, {}, { percent: 50 }));
    expect(commandOf()).toBe(`thymus rollback ${REF} --to disabled`);
  });

  test("hold only labelled or disputed stops against what is enforced", async () => {
    const main = await mainOf({}, FIX, { [POLICY]: { ...FIX[POLICY], ...ENFORCED } });
    prove(main, REF, { unlabelled: 30 });
    expect(actions(main)).toEqual([]);
    prove(main, REF, { wrong: 30 });
    expect((await main.judge(planOf(main))).kind).toBe("rollback");
    main.now += 40 * DAY_MS;
    expect(actions(main)).toEqual(["review"]);
  });

  test("take back a promoted next version without leaving it on trial", async () => {
    const main = await mainOf({ [POLICY]: LIVE });
    await merge(main, edit(main, { [POLICY]: WIDER }));
    prove(main, `${REF}.next`);
    await merge(main, planOf(main));
    prove(main, REF, { wrong: 30 });
    await merge(main, planOf(main), "rollback");
    expect([main.text(POLICY), control(main, `${REF}.next`).record.rollout.stage]).toEqual([
      LIVE,
      "disabled",
    ]);
  });

  test("retire a skill that credibly fails, and leave a repeated failure to its author", async () => {
    const main = await mainOf(skillFiles(ENFORCED));
    const { hash } = control(main, SKILL);
    const after = (...outcomes) => {
      prove(main, SKILL, { skills: [{ ref: SKILL, hash, version: "1.0.0", uses: 10, outcomes }] });
      return actions(main);
    };
    expect(after({ tasks: 10, success: true })).toEqual(["wait"]);
    expect(evaluateRollouts(main)[0].reason).toContain("compress");
    expect(
      after({ tasks: 9, success: true }, { tasks: 1, success: false, failureMode: "lost-version" }),
    ).toEqual(["review"]);
    expect(after({ tasks: 10, success: false })).toEqual(["retire"]);
    await merge(main, planOf(main));
  });

  test("renew an expiry before it comes, retire after it, and let a task's control end", async () => {
    const main = await mainOf(skillFiles({ ...ENFORCED, expires_at: "2026-08-10" }));
    expect(planOf(main).subject).toBe(`Extend ${SKILL} 1.0.0 to 2026-11-08`);
    expect(refusals(await main.judge(planOf(main)))).toEqual([]);
    on(main, "2026-08-11");
    await merge(main, planOf(main));
    expect(main.snapshot.controls.size).toBe(0);

    const task = aPolicy({ reach: "task", owner: "maintainer", expires_at: "2026-08-02" });
    expect(actions(await mainOf({ [POLICY]: task }))).toEqual([]);
  });

  test("retire a disabled next version once nobody works on it", async () => {
    const next = aPolicy({ version: "1.1.0", context: "Never force.", rollout: { stage: "disabled" } });
    const main = await mainOf({ [POLICY]: LIVE }, { [NEXT]: next });
    expect(actions(main)).toEqual([]);
    main.now += 31 * DAY_MS;
    await merge(main, planOf(main));
    expect([...main.snapshot.controls.keys()]).toEqual([REF]);
  });
});
