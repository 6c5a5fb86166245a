import { ACTIONS_APP } from "./checks.ts";
import { PAGE_SIZE, type Api } from "./client.ts";
import { ask, GitHubError } from "./errors.ts";
import { listStatuses } from "./statuses.ts";

/** What a branch's active rulesets demand, and the checks that classic branch protection requires. */
export interface BranchRules {
  /** `appId` is undefined when a check may come from any source. */
  checks: { name: string; appId: number | undefined }[];
  /** A change is checked against the branch's tip: it must be up to date, or go through a merge queue. */
  upToDate: boolean;
  codeOwnerReview: boolean;
  /** Classic protection is on. It may demand either of the two above, but only administrators can read that. */
  classic: boolean;
  /** The repository's plan has no rulesets or branch protection: it is private, and the plan is free. */
  unavailable: boolean;
}

export async function loadBranchRules({ octokit, name }: Api, branch: string): Promise<BranchRules> {
  const rules = await ask(`read the rules of ${branch}`, "metadata: read", () =>
    octokit.paginate(octokit.rest.repos.getBranchRules, { ...name, branch, per_page: PAGE_SIZE }),
  ).catch((thrown: unknown) => {
    if (thrown instanceof GitHubError && thrown.status === 403 && /\bupgrade\b/i.test(thrown.message))
      return undefined;
    throw thrown;
  });
  if (!rules)
    return { checks: [], upToDate: false, codeOwnerReview: false, classic: false, unavailable: true };
  const required = rules.flatMap((rule) => (rule.type === "required_status_checks" && rule.parameters) || []);
  const { data } = await ask(`read the protection of ${branch}`, "contents: read", () =>
    octokit.rest.repos.getBranch({ ...name, branch }),
  );
  const classic = data.protection.enabled === true;
  const demanded = classic ? data.protection.required_status_checks : undefined;
  const classicChecks = demanded?.enforcement_level === "off" ? [] : (demanded?.checks ?? []);
  return {
    checks: [
      ...required
        .flatMap((each) => each.required_status_checks)
        .map((check) => ({ name: check.context, appId: check.integration_id ?? undefined })),
      // Any source is written as null or as -1.
      ...classicChecks.map(({ context, app_id: id }) => ({
        name: context,
        appId: id && id > 0 ? id : undefined,
      })),
    ],
    classic,
    unavailable: false,
    upToDate:
      required.some((each) => each.strict_required_status_checks_policy) ||
      rules.some(({ type }) => type === "merge_queue"),
    codeOwnerReview: rules.some(
      (rule) => rule.type === "pull_request" && rule.parameters?.require_code_owner_review,
    ),
  };
}

/** Lists the Apps that posted a check of this name on the newest pull request into `base`. */
export async function loadCheckSources(
  api: Api,
  base: string,
  check: string,
): Promise<{ id: number; name: string }[]> {
  const { octokit, name } = api;
  const pulls = await ask("list pull requests", "pull-requests: read", () =>
    octokit.rest.pulls.list({ ...name, base, state: "all", per_page: 1 }),
  );
  const ref = pulls.data[0]?.head.sha;
  if (ref === undefined) return [];
  const runs = await ask("list check runs", "checks: read", () =>
    octokit.paginate(octokit.rest.checks.listForRef, {
      ...name,
      ref,
      per_page: PAGE_SIZE,
    }),
  );
  const apps = runs.flatMap((run) => (run.name === check && run.app) || []);

  // A status names only its App's bot. The App's id shows on any check run of its own, such as a workflow's job.
  const known = [...runs.flatMap(({ app }) => app ?? []), ACTIONS_APP];
  const bots = (await listStatuses(api, ref)).flatMap(({ context, creator }) =>
    context.toLowerCase() === check.toLowerCase() ? (creator?.login ?? []) : [],
  );
  const byStatus = bots.flatMap((login) => known.find(({ slug }) => `${slug}[bot]` === login) ?? []);
  return [...apps, ...byStatus].map(({ id, name }) => ({ id, name }));
}
