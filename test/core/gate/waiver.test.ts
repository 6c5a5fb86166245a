import { describe, expect, it } from "vitest";
import { planLowering } from "../../../app/core/rollout/rollback.ts";
import { daysOf, evidenceOf } from "../../support/evidence.ts";
import {
  aCanary,
  aConfig,
  aRule,
  checkOf,
  CONFIG,
  gate,
  NEXT,
  POLICY,
  refusals,
  warnings,
} from "../../support/gate.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";
import { mainOf, REF } from "../../support/rollout.ts";

const waived = (reason, fields = {}) =>
  aPolicy({ rollout: { stage: "enforced", waive_canary: reason }, ...fields });
const wider = {
  version: "1.1.0",
  rules: [...aPolicy().rules, aRule("mirror", { run: "git push", flags: ["--mirror"] })],
};
const roles = { [CONFIG]: aConfig() };
const canaryFindings = (result) => refusals(result).filter((id) => id.startsWith("canary/"));

describe("waive_canary", () => {
  it.each([
    ["a new policy", {}, waived("Outage.")],
    ["a change in place", { [POLICY]: aPolicy() }, waived("Outage.", wider)],
    ["a change that rewrites the reason", { [POLICY]: waived("Earlier.") }, waived("Outage.", wider)],
    ["a canary with no evidence", { [POLICY]: aCanary() }, waived("Outage.")],
  ])("enforces %s at once, for a maintainer and a security owner", (_, base, policy) => {
    const result = gate({ ...roles, ...base }, { [POLICY]: policy });
    expect(canaryFindings(result)).toEqual([]);
    expect(checkOf(result, "canary").children).toMatchObject([{ id: "waived", quote: "Outage." }]);
    expect(checkOf(result, "approvals").reason).toMatch(/maintainer.*security owner/);
  });

  it.each([
    ["a later change", { [POLICY]: waived("Outage.") }, { [POLICY]: waived("Outage.", wider) }, "in-place"],
    [
      "a promotion after it was written",
      { [POLICY]: aPolicy({ rollout: { stage: "shadow", waive_canary: "Outage." } }) },
      { [POLICY]: waived("Outage.") },
      "promotion",
    ],
    ["a next version", { [POLICY]: aPolicy() }, { [NEXT]: waived("Outage.", wider) }, "next-enforced"],
  ])("does not cover %s", (_, base, edits, code) => {
    expect(canaryFindings(gate(base, edits))).toEqual([`canary/${code}`]);
  });

  it("tells the approvers when the evidence is against it", () => {
    const base = { [POLICY]: aCanary() };
    const evidence = evidenceOf(daysOf(snapshotOf(base).controls.get(REF), { wrong: 30 }));
    const result = gate(base, { [POLICY]: waived("Outage.") }, { evidence });
    expect(checkOf(result, "canary").reason).toContain("The evidence is against it");
  });

  it("puts a rule that was lowered by mistake back in force", async () => {
    const main = await mainOf({}, { [POLICY]: aPolicy() });
    const enforced = main.text(POLICY);
    await main.merge(planLowering(main, REF, "shadow"));
    const refused = await main.judge({ edits: new Map([[POLICY, enforced]]) });
    expect(checkOf(refused, "canary").children[0].hint).toContain("waive_canary: REASON");
    const edits = new Map([[POLICY, JSON.stringify(waived("Lowered by mistake."))]]);
    expect(refusals(await main.judge({ edits }))).toEqual([]);
  });
});

describe("review_by", () => {
  const due = (day) => ({
    [POLICY]: aPolicy({ rollout: { stage: "canary", review_by: day, scope: { percent: 20 } } }),
  });

  it("does for a canary's end, and is noted once past", () => {
    const [timely, late] = ["2026-08-10", "2026-07-31"].map((day) => gate({}, due(day)));
    expect([canaryFindings(timely), canaryFindings(late)]).toEqual([[], []]);
    expect([timely, late].map((each) => warnings(each).includes("canary/overdue"))).toEqual([false, true]);
  });

  it("is refused while machines that cannot read it are admitted", () => {
    const base = { [CONFIG]: aConfig({ min_version: "0.1.0" }) };
    expect(canaryFindings(gate(base, due("2026-08-10")))).toEqual(["canary/upgrade-first"]);
    expect(
      canaryFindings(gate(base, { ...due("2026-08-10"), [CONFIG]: aConfig({ min_version: "0.2.0" }) })),
    ).toEqual([]);
  });
});
