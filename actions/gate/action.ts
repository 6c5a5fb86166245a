import { getInput } from "@actions/core";
import { ThymusError } from "../../app/core/base/errors.ts";
import { result, worstStatus } from "../../app/core/base/result.ts";
import { checkMergeGroup, checkPullRequest } from "../../app/flows/gate/check-pull-request.ts";
import { loadHeldOutFolder } from "../../app/flows/gate/held-out.ts";
import { judgePullRequest, type GateSources } from "../../app/flows/gate/judge-pull-request.ts";
import { loadBranchRules } from "../../app/github/branch-rules.ts";
import { ACTIONS_APP_ID, checkName } from "../../app/github/checks.ts";
import type { Api } from "../../app/github/client.ts";
import { isGitHubFailure } from "../../app/github/errors.ts";
import type { Forge } from "../../app/github/forge.ts";
import { loadTeam } from "../../app/github/pull-request-facts.ts";
import { reportCheck } from "../post-check.ts";
import { runAction, type ActionOutcome } from "../run-action.ts";
import {
  connectAcross,
  connectWith,
  loadEvent,
  pathInput,
  variable,
  type WorkflowEvent,
} from "../workflow-run.ts";
import { sweep } from "./sweep.ts";

export function gate(): Promise<void> {
  return runAction("gate", async () => {
    const sources = openSources();
    const { merge_group: group, pull_request: pull, issue } = loadEvent();
    if (group) {
      const base = group.base_ref.replace(/^refs\/heads\//, "");
      return reportCheck(
        await checkMergeGroup(sources, { head: group.head_sha, base, baseSha: group.base_sha }),
      );
    }
    if (pull) return checkWherePossible(sources, pull);
    if (issue?.pull_request) return reportCheck(await checkPullRequest(sources, issue.number));
    return sweep(sources);
  });
}

function openSources(): GateSources {
  const { repository, forge } = connectAcross();
  const teamsToken = getInput("teams-token");
  return {
    repository,
    forge: teamsToken ? withTeamsFrom(connectWith(teamsToken), forge) : forge,
    now: Date.now(),
    heldOut: () => (getInput("held-out") ? loadHeldOutFolder(pathInput("held-out")) : undefined),
  };
}

/** A workflow's token cannot see teams, and a person's status does not count as the Actions', so it takes both. */
function withTeamsFrom(api: Api, forge: Forge): Forge {
  return {
    ...forge,
    async facts(pull, wanted) {
      const facts = await forge.facts(pull, { ...wanted, teams: [] });
      for (const team of wanted.teams) facts.teams[team] = await loadTeam(api, team);
      return facts;
    },
  };
}

/** Where GitHub withholds write access, the verdict can still be shown, though it counts for nothing. */
async function checkWherePossible(
  sources: GateSources,
  { number, head }: NonNullable<WorkflowEvent["pull_request"]>,
): Promise<ActionOutcome> {
  try {
    return reportCheck(await checkPullRequest(sources, number));
  } catch (thrown) {
    const forbidden = isGitHubFailure(thrown) && thrown.status === 403;
    if (!forbidden || head.repo?.full_name === variable("GITHUB_REPOSITORY")) throw thrown;
  }
  const pull = await sources.forge.pullRequest(number);
  const askAgain = 'Comment "/thymus check" on it, after each push or review.';
  if (await isLeftToApp(pull.base)) {
    const hint = `If no App posts it: ${askAgain}`;
    return { result: result("gate", "skipped", "The ruleset takes the verdict from an App.", { hint }) };
  }
  const baseSha = await sources.forge.branchTip(pull.base);
  if (baseSha === undefined)
    throw new ThymusError(`The base branch ${pull.base} is gone.`, "Choose another base.");
  const verdict = await judgePullRequest(sources, pull, baseSha);
  const status = worstStatus([verdict, { status: "inconclusive" }]);
  const reason = "This pull request is from a fork, so the workflow's token may not post the verdict.";
  const hint = `${askAgain} The thymus App needs no such step.`;
  return { result: result("gate", status, reason, { hint, children: [verdict] }) };
}

/** GitHub hides the repository's variables from a fork's run, so `THYMUS_GATE` cannot have stopped it. */
async function isLeftToApp(base: string): Promise<boolean> {
  const { checks } = await loadBranchRules(connectWith(getInput("token")), base);
  return checks.some(
    ({ name, appId = ACTIONS_APP_ID }) => name === checkName(base) && appId !== ACTIONS_APP_ID,
  );
}
