import { describe, expect, it } from "vitest";
import { policySetOf } from "../../../app/core/replay/in-force.ts";
import { outcomeOf } from "../../../app/core/replay/outcome.ts";
import { judgeTest } from "../../../app/core/replay/tests.ts";
import { judgeAt } from "../../../app/core/replay/trace.ts";
import { renderTerminal } from "../../../app/report/terminal.ts";
import { aSession, captureAndFix, captureAndPlan } from "../../support/drafting.ts";
import { starterSnapshot } from "../../support/policies.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";

const kind = "false_block";
const refused = (run: string) => aSession([{ run, status: "refused" }]);
const stopping = (match, stop: string) =>
  snapshotOf({
    ".thymus/policies/no-force-push.yaml": aPolicy({
      rules: [{ id: "one", match, decision: "deny", message: "No." }],
      tests: { stop: [stop], pass: ["ls"] },
    }),
  });
const starters = starterSnapshot();
const checkouts = stopping({ run: "git checkout", flags: ["--", "-f", "--force"] }, "git checkout -- .");
const resets = stopping({ run: "git reset", flags: "--hard" }, "git reset --hard HEAD~1");
const deletes = stopping({ run: "kubectl delete" }, "kubectl delete ns shop");

describe("a false block", () => {
  it.each([
    { base: starters, pass: ["cat .env.test", "head .env.test"], stop: ["cat .env", "cat .env.test .env"] },
    {
      base: starters,
      pass: ["git push --force origin scratch", "git push -f origin scratch"],
      stop: ["git push -f origin topic", "git push -f origin scratch topic", "git push -f -d origin scratch"],
    },
    {
      base: starters,
      pass: ["mkdir -p ~/.cache/a && cp a.txt ~/.cache/a/a.txt"],
      stop: ["cp a.txt ~/.bashrc"],
    },
    { base: starters, pass: ["rm -rf /var/tmp/build"], stop: ["rm -rf /var/tmp/other"] },
    {
      base: checkouts,
      pass: [
        "git checkout --theirs pnpm-lock.yaml",
        "git checkout --theirs package.json",
        "git checkout --ours -- src/a.ts Cargo.lock",
        "git checkout --theirs main.c schema.prisma",
      ],
      stop: [
        "git checkout --theirs pnpm-lock.yaml src/",
        "git checkout --theirs .",
        "git checkout --theirs .github",
        "git checkout --theirs 'src/*.ts'",
        "git checkout --theirs a.ts $(cat list)",
        "git checkout --theirs -f a.ts",
        "git checkout -- pnpm-lock.yaml",
      ],
    },
    { base: resets, pass: ["cd /tmp/copy && git reset --hard"], stop: ["git reset --hard"] },
    {
      base: deletes,
      pass: ["kubectl --context kind delete pod a"],
      stop: ["kubectl --context prod delete pod a", "kubectl --context kind delete pod a b"],
    },
    {
      base: deletes,
      pass: ["kubectl delete pod a --dry-run=client", "kubectl delete ns b --dry-run=client"],
      stop: ["kubectl delete pod a", "kubectl delete pod a --dry-run=none"],
    },
  ])("of $pass.0 is resolved in place, for its kind alone", async ({ base, pass, stop }) => {
    const { policy, head, gate, incident } = await captureAndFix(base, refused(pass[0]), { kind });
    const stops = (run: string) => outcomeOf(judgeAt(policySetOf(head), aSession([run]), 1)) === "stop";
    expect([...pass, ...stop].filter(stops)).toEqual(stop);
    const { tests } = base.controls.get(policy.key).record as typeof policy.record;
    expect(policy.record).toMatchObject({ rollout: { stage: "enforced" }, tests: { stop: tests.stop } });
    expect(policy.record.tests.pass.length).toBeGreaterThan(tests.pass.length);
    expect(incident.status).toBe("resolved");
    expect(gate.status, renderTerminal(gate, { color: false })).toBe("pass");
  });

  it("of --theirs excuses no folder or file with work to lose, whatever its name", async () => {
    const { head } = await captureAndFix(checkouts, refused("git checkout --theirs pnpm-lock.yaml"), {
      kind,
    });
    const outcome = (loses) =>
      outcomeOf(judgeTest(policySetOf(head), { run: "git checkout --theirs next.js", facts: { loses } }));
    expect([outcome("nothing"), outcome("own"), outcome("others")]).toEqual(["pass", "stop", "stop"]);
  });

  it.each([
    ["the exception would undo a stop test", deletes, "kubectl delete ns shop", "stop test"],
    ["the call is just what the rule names", resets, "git reset --hard", "No small exception"],
    ["a part of the call is not known", deletes, "kubectl delete pod $(cat a)", "No small exception"],
    [
      "the stop turned on what the words do not show",
      stopping({ run: "psql", sql: "drop" }, "psql -c 'DROP TABLE a'"),
      "echo 'DROP TABLE scratch' | psql shop",
      "No small exception",
    ],
  ])("is for a person when %s", async (_, base, call, reason) => {
    const { plan } = await captureAndPlan(base, refused(call), { kind });
    expect(plan).toMatchObject({ answer: "person_must_decide", reason: expect.stringContaining(reason) });
  });
});
