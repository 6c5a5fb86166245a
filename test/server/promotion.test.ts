import { expect, it } from "vitest";
import { EVIDENCE_BRANCH } from "../../app/core/evidence/evidence.ts";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import { aPolicy, snapshotOf, textsOf } from "../support/records.ts";
import { canary, PASSED, POLICY, useGovernedRepo, WAITING } from "./governed-repo.ts";

it("promotes on the base repository's evidence branch, and on nothing that the pull request brings", async () => {
  const { github, repo, app, checkOf, verdictOn, summaryOf } = await useGovernedRepo(canary(), {
    time: "2026-07-27T09:00:00Z",
  });
  const rows = daysOf(snapshotOf(canary()).controls.get("policies/no-force-push"));
  const fork = repo.fork("contributor");
  fork.push(EVIDENCE_BRANCH, { ...textsOf({ [POLICY]: aPolicy() }), ...evidenceFiles(rows) });
  const pull = repo.openPull({ head: EVIDENCE_BRANCH, headRepo: fork });
  pull.review("maintainer");
  expect(await verdictOn(pull)).toBe(WAITING);
  expect(await summaryOf(pull)).toContain("There is no evidence yet");

  repo.push(EVIDENCE_BRANCH, { ...evidenceFiles(rows), "counts/2026-07/ffffffffffffffff.json": "{" });
  const check = await checkOf(pull);
  github.requests.length = 0;
  repo.rerequest(check, "maintainer");
  await app.settled();
  // The manual's budget for a repeated evaluation, which includes reading the facts again around a pass.
  expect(github.requests.length).toBeLessThanOrEqual(24);
  expect(await verdictOn(pull)).toBe(PASSED);
  expect(await summaryOf(pull)).toContain("ffffffffffffffff.json is skipped");
});
