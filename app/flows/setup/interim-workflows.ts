/**
 * The workflows of an upgrade's first pull request, while a thymus that posts check runs still judges it.
 *
 * GitHub puts a workflow's check run into the commit's oldest suite, and ignores a suite once its workflow has run on that
 * commit again. So the events that repeat on one commit, such as reviews, move to a workflow of their own.
 */
import lt from "semver/functions/lt.js";
import { parseDocument } from "yaml";
import type { Edits } from "../../core/records/files.ts";
import { GATE_WORKFLOW } from "../../core/records/layout.ts";
import { renderWorkflow } from "./workflow-choices.ts";

/** The first release whose Actions post a commit status. */
const STATUSES_SINCE = "0.2.0";
const INTERIM_WORKFLOW = ".github/workflows/thymus-upgrade.yml";
const ONCE_A_COMMIT = ["opened", "synchronize"];

/** Returns an upgrade's copies, changed so that the Actions of the version `judgedBy` can post a verdict that counts. */
export function forJudge(copies: Edits, judgedBy: string | undefined): Edits {
  const text = copies.get(GATE_WORKFLOW);
  if (typeof text !== "string" || judgedBy === undefined || !lt(judgedBy, STATUSES_SINCE)) {
    return new Map([...copies, [INTERIM_WORKFLOW, null]]);
  }
  const gate = parseDocument(text);
  gate.setIn(["jobs", "judge", "permissions", "checks"], "write");
  const { on } = gate.toJS() as { on: { pull_request: { types: string[] }; pull_request_review: object } };
  const repeats = gate.clone();
  const types = on.pull_request.types.filter((type) => !ONCE_A_COMMIT.includes(type));
  repeats.set("name", "thymus upgrade");
  repeats.set("on", { pull_request: { types }, pull_request_review: on.pull_request_review });
  repeats.commentBefore = " The upgrade's second pull request deletes this workflow.";
  gate.setIn(["on", "pull_request", "types"], gate.createNode(ONCE_A_COMMIT, { flow: true }));
  gate.deleteIn(["on", "pull_request_review"]);
  return new Map([
    ...copies,
    [GATE_WORKFLOW, renderWorkflow(gate)],
    [INTERIM_WORKFLOW, renderWorkflow(repeats)],
  ]);
}
