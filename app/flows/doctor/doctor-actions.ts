/** Whether GitHub lets the workflows do their work, where they are the gate. */
import { result, type Result } from "../../core/base/result.ts";
import { series } from "../../core/base/words.ts";
import { GATE_WORKFLOW, isGoverned } from "../../core/records/layout.ts";
import { type ActionsSetup, loadActionsSetup } from "../../github/actions-setup.ts";
import type { Api } from "../../github/client.ts";
import { ALLOW_PULL_REQUESTS } from "../../github/errors.ts";

export async function checkActions(api: Api): Promise<Result[]> {
  const { disabled, mayOpenPullRequests } = await loadActionsSetup(api);
  return [checkWorkflows(disabled), checkPullRequests(mayOpenPullRequests)];
}

function checkWorkflows(disabled: ActionsSetup["disabled"]): Result {
  if (!disabled)
    return result("workflows", "skipped", "This token cannot see whether the workflows are enabled.");
  const ours = disabled.filter(({ path }) => isGoverned(path));
  if (ours.length === 0) return result("workflows", "pass", "No workflow of thymus is disabled.");
  const why = ours.some(({ idle }) => idle)
    ? " GitHub disables a scheduled workflow after 60 quiet days."
    : "";
  const reason = `Disabled: ${series(ours.map(({ path }) => path))}.${why}`;
  const hint = "On the Actions tab, choose each workflow and enable it.";
  return ours.some(({ path }) => path === GATE_WORKFLOW)
    ? result("workflows", "fail", `${reason} No pull request gets its verdict.`, { hint })
    : result("workflows", "pass", reason, { hint, warning: true });
}

function checkPullRequests(allowed: boolean | undefined): Result {
  if (allowed === undefined) {
    return result(
      "pull-requests",
      "skipped",
      "Only an administrator can see whether workflows may open pull requests.",
    );
  }
  if (allowed) return result("pull-requests", "pass", "Workflows may open pull requests.");
  return result(
    "pull-requests",
    "pass",
    "Workflows may not open pull requests, so the monitor can propose no rollback.",
    {
      warning: true,
      hint: ALLOW_PULL_REQUESTS,
    },
  );
}
