/** Whether GitHub really keeps an unjudged change off the default branch, and how to fix what does not. */
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { result, worstStatus, type Result } from "../../core/base/result.ts";
import { count, series } from "../../core/base/words.ts";
import { isLockedOut } from "../../core/gate/approvals/lockout.ts";
import { codeownersOf, ownersOf } from "../../core/gate/codeowners.ts";
import { ROOT, type Files } from "../../core/records/files.ts";
import { AGENT_CONTENT_FOLDERS, AGENT_SETTINGS_FILES } from "../../core/records/agent-files.ts";
import {
  ACTIONS_FOLDER,
  CODEOWNERS_PATHS,
  CONFIG_PATH,
  isGoverned,
  RULESET_PATH,
} from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { BLOCKING_BRANCH, blockedByBranch } from "../../git/blocking-branch.ts";
import { findRemote } from "../../git/remote.ts";
import { loadBranchRules, loadCheckSources, type BranchRules } from "../../github/branch-rules.ts";
import { ACTIONS_APP_ID, checkName } from "../../github/checks.ts";
import { connectToRemote, type Connection } from "../../github/connect.ts";
import { checkActions } from "./doctor-actions.ts";

/** A governed file must have an owner before it exists, so these stand for the ones to come. */
const FUTURE_FILES = [
  CONFIG_PATH,
  ...["constraints", "incidents", "policies"].map((folder) => `${ROOT}/${folder}/new.yaml`),
  `${ROOT}/skills/new/SKILL.md`,
  `${ROOT}/traces/new.json`,
  `${ROOT}/corpus/new.json`,
  `${ACTIONS_FOLDER}/new.mjs`,
  ".github/workflows/thymus-new.yml",
  RULESET_PATH,
  ...AGENT_CONTENT_FOLDERS.map((folder) => `${folder}/new`),
  ...AGENT_SETTINGS_FILES,
];

export async function doctorGitHub({ cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }): Promise<Result> {
  try {
    const remote = await findRemote(cwd);
    if (!remote) throw new ThymusError("This repository has no remote.", "Push it to GitHub first.");
    const children = await checkSetup(await connectToRemote(cwd, remote.url, env));
    const status = worstStatus(children);
    const reason = status === "pass" ? "GitHub enforces the gate." : "GitHub's set-up needs fixing.";
    return result("github", status, reason, { children });
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return result("github", "error", thrown.message, { hint: thrown.hint });
  }
}

async function checkSetup(connection: Connection): Promise<Result[]> {
  const { forge, repository } = connection;
  const branch = await forge.defaultBranch();
  const tip = await forge.branchTip(branch);
  if (tip === undefined) throw new ThymusError(`GitHub has no branch ${branch}.`, "Push it first.");
  const files = await repository.readFiles(tip, [ROOT, ...CODEOWNERS_PATHS]);
  const rules = await loadBranchRules(connection, branch);

  const name = checkName(branch);
  const required = rules.checks.filter((check) => check.name === name);
  const inGit = [checkCodeowners(files, branch), checkRoles(files), ...(await checkBranches(connection))];
  if (required.length === 0) return [notRequired(name, rules), ...inGit, ...(await checkActions(connection))];

  const pinned = unique(required.flatMap(({ appId }) => appId ?? []));
  const sources = await loadCheckSources(connection, branch, name);
  const isWorkflow = (id: number): boolean =>
    id === ACTIONS_APP_ID || sources.some((app) => app.id === id && app.name === "GitHub Actions");
  const byActions = pinned.length > 0 && pinned.every(isWorkflow);
  return [
    result("required", "pass", `"${name}" is required on ${branch}.`),
    checkSource(pinned, sources),
    ...(byActions ? [checkNativeReview(rules, files)] : []),
    checkUpToDate(rules),
    ...inGit,
    ...(byActions ? await checkActions(connection) : []),
  ];
}

function notRequired(name: string, { unavailable }: BranchRules): Result {
  if (!unavailable) {
    const hint = `Import ${RULESET_PATH} under Settings, Rules, Rulesets.`;
    return result("required", "fail", `Nothing requires "${name}", so a refused change can merge.`, { hint });
  }
  const reason =
    "On GitHub's free plan a private repository has no rulesets, so the gate only advises: a refused change can merge.";
  const hint = `Merge only when "${name}" is green. To have GitHub enforce that, make the repository public or change to a paid plan.`;
  return result("required", "fail", reason, { hint });
}

function checkRoles(files: Files): Result {
  if (!isLockedOut(parseSnapshot(files)))
    return result("roles", "pass", "The roles can approve a change to config.");
  const reason =
    "No change to config could be approved: that takes a maintainer and a different security owner.";
  const hint = `In ${CONFIG_PATH}, name both under "roles" or set approvals.solo to true. If the ruleset is in force, an administrator must disable it for that one merge.`;
  return result("roles", "fail", reason, { hint });
}

async function checkBranches({ forge }: Connection): Promise<Result[]> {
  if ((await forge.branchTip(BLOCKING_BRANCH)) === undefined) return [];
  const { message, hint } = blockedByBranch();
  return [result("branches", "fail", message, { hint })];
}

function checkSource(pinned: number[], sources: { id: number; name: string }[]): Result {
  const hint =
    "In the ruleset, choose the thymus App as the check's source, or GitHub Actions if there is no App.";
  if (pinned.length === 0) {
    return result(
      "source",
      "fail",
      "The check may come from any source, so anyone who can push can pass it.",
      { hint },
    );
  }
  const apps = series(pinned.map((id) => sources.find((app) => app.id === id)?.name ?? `App ${id}`));
  if (sources.length === 0) {
    const reason = `The check is pinned to ${apps}, which has yet to post it on the newest pull request.`;
    return result("source", "pass", reason, {
      warning: true,
      hint: "Open a pull request, and run this again.",
    });
  }
  if (pinned.every((id) => sources.some((app) => app.id === id))) {
    return result("source", "pass", `The check is pinned to ${apps}, which posts it.`);
  }
  const posters = series(unique(sources.map((app) => app.name)));
  return result("source", "fail", `The check is pinned to ${apps}, but ${posters} posts it.`, { hint });
}

function checkNativeReview({ codeOwnerReview, classic }: BranchRules, files: Files): Result {
  const risk = "A pull request can edit the workflow that judges it";
  if (codeOwnerReview)
    return result("review", "pass", `${risk}, so GitHub also requires a code owner's review.`);
  if (parseSnapshot(files).config.approvals.solo) {
    const hint = "Read every change to .github/ before you merge it, or run the App.";
    return result("review", "pass", `${risk}.`, { warning: true, hint });
  }
  const hint = 'Turn on "Require review from Code Owners" in the ruleset, or run the App.';
  if (classic) {
    const reason = `${risk}, and classic branch protection does not show whether a code owner must review.`;
    return result("review", "inconclusive", reason, { hint });
  }
  return result("review", "fail", `${risk}, and GitHub requires no code owner's review.`, { hint });
}

function checkUpToDate({ upToDate, classic }: BranchRules): Result {
  if (upToDate) return result("up-to-date", "pass", "Each change is judged against the branch's tip.");
  return result(
    "up-to-date",
    "pass",
    `Two changes that pass alone could merge before either is judged again${classic ? ", unless classic branch protection prevents it" : ""}.`,
    {
      warning: true,
      hint: "In the ruleset, require branches to be up to date, or a merge queue.",
    },
  );
}

function checkCodeowners(files: Files, branch: string): Result {
  const codeowners = codeownersOf(files);
  if (codeowners.path === undefined) {
    const hint = 'Run "thymus init", and merge the lines that it writes.';
    return result("codeowners", "fail", `${branch} has no CODEOWNERS file.`, { hint });
  }
  // A file in an earlier place would take over from this one, so those places need an owner too.
  const places = CODEOWNERS_PATHS.slice(0, CODEOWNERS_PATHS.indexOf(codeowners.path) + 1);
  const unowned = unique([
    ...places,
    ...FUTURE_FILES,
    ...[...files.keys()].filter((path) => path.startsWith(ROOT)),
  ])
    .filter(isGoverned)
    .filter((path) => ownersOf(codeowners, path).length === 0);
  const skipped = codeowners.invalid.map(({ line, reason }) =>
    result("line", "pass", `GitHub skips line ${line}: ${reason}.`, { warning: true }),
  );
  if (unowned.length === 0) {
    return result("codeowners", "pass", `${codeowners.path} covers the governed files.`, {
      children: skipped,
    });
  }
  return result(
    "codeowners",
    "fail",
    `${codeowners.path} leaves ${count(unowned.length, "governed path")} unowned.`,
    {
      hint: "Add lines for them at the end of the file: the last line that matches decides.",
      children: [...unowned.map((path) => result("path", "fail", "No owner.", { quote: path })), ...skipped],
    },
  );
}
